package textfile

import (
	"bytes"
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// MaxNesting bounds the brackets open at once in an HCL file. The parser recurses, and a stack overflow is fatal.
const MaxNesting = 1000

// ParseHCL parses native HCL syntax. The body is nil when there are errors.
func ParseHCL(text []byte, name string) (*hclsyntax.Body, hcl.Diagnostics) {
	if diags := checkNesting(text, name); diags != nil {
		return nil, diags
	}
	file, diags := hclsyntax.ParseConfig(text, name, hcl.InitialPos)
	if diags.HasErrors() {
		return nil, diags
	}
	return file.Body.(*hclsyntax.Body), nil
}

func checkNesting(text []byte, name string) hcl.Diagnostics {
	// Lexing is half of the cost of parsing, so it is spent only on a file with enough brackets to matter.
	if bytes.Count(text, []byte("("))+bytes.Count(text, []byte("["))+bytes.Count(text, []byte("{")) <= MaxNesting {
		return nil
	}
	tokens, _ := hclsyntax.LexConfig(text, name, hcl.InitialPos) // the parser reports the same errors
	depth := 0
	for _, token := range tokens {
		switch token.Type {
		case hclsyntax.TokenOParen, hclsyntax.TokenOBrack, hclsyntax.TokenOBrace, hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateControl:
			depth++
		case hclsyntax.TokenCParen, hclsyntax.TokenCBrack, hclsyntax.TokenCBrace, hclsyntax.TokenTemplateSeqEnd:
			depth = max(depth-1, 0)
		}
		if depth > MaxNesting {
			return hcl.Diagnostics{{
				Severity: hcl.DiagError, Subject: &token.Range, Summary: "Nested too deeply",
				Detail: fmt.Sprintf("At most %d brackets may be open at once.", MaxNesting),
			}}
		}
	}
	return nil
}
