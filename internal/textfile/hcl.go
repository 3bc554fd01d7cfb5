package textfile

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// ParseHCL parses native HCL syntax. The body is nil when there are errors.
func ParseHCL(text []byte, name string) (*hclsyntax.Body, hcl.Diagnostics) {
	if diags := checkNesting(text, name, hclsyntax.LexConfig); diags != nil {
		return nil, diags
	}
	file, diags := hclsyntax.ParseConfig(text, name, hcl.InitialPos)
	if diags.HasErrors() {
		return nil, diags
	}
	return file.Body.(*hclsyntax.Body), nil
}

// ParseTemplate parses the text of an HCL template.
func ParseTemplate(text []byte, name string, start hcl.Pos) (hclsyntax.Expression, hcl.Diagnostics) {
	if diags := checkNesting(text, name, hclsyntax.LexTemplate); diags != nil {
		return nil, diags
	}
	return hclsyntax.ParseTemplate(text, name, start)
}

// ParseExpression parses the text of one HCL expression.
func ParseExpression(text []byte, name string, start hcl.Pos) (hclsyntax.Expression, hcl.Diagnostics) {
	if diags := checkNesting(text, name, hclsyntax.LexExpression); diags != nil {
		return nil, diags
	}
	return hclsyntax.ParseExpression(text, name, start)
}
