package config

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	yaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"assay/internal/textfile"
)

const maxInstances = 10_000

// instanceKey keeps a connection string out of a name, which evidence shows.
var instanceKey = regexp.MustCompile(`^[\pL\pN_.-]+$`)

// scope holds the functions that an expression in assay.hcl may call.
func scope(cfg *Config) *hcl.EvalContext {
	return &hcl.EvalContext{Functions: map[string]function.Function{
		"env": textFunction(func(name string) (string, error) {
			if value := os.Getenv(name); value != "" {
				return value, nil
			}
			return "", unsetError(name)
		}),
		"file": textFunction(func(path string) (string, error) {
			text, err := textfile.Read(cfg.Path(path), maxFileSize)
			return string(text), err
		}),
		"format": stdlib.FormatFunc, "jsondecode": stdlib.JSONDecodeFunc, "lower": stdlib.LowerFunc, "range": stdlib.RangeFunc,
		"replace": stdlib.ReplaceFunc, "split": stdlib.SplitFunc, "trimspace": stdlib.TrimSpaceFunc, "upper": stdlib.UpperFunc,
		"yamldecode": yaml.YAMLDecodeFunc,
	}}
}

func textFunction(call func(string) (string, error)) function.Function {
	return function.New(&function.Spec{
		Params: []function.Parameter{{Name: "name", Type: cty.String}},
		Type:   function.StaticReturnType(cty.String),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			text, err := call(args[0].AsString())
			return cty.StringVal(text), err
		},
	})
}

type unsetError string

func (e unsetError) Error() string {
	return fmt.Sprintf("the environment variable %s is not set", string(e))
}

// unsetVariable returns the error of an env() call among the diagnostics, if there is one.
func unsetVariable(diags hcl.Diagnostics) error {
	for _, diag := range diags {
		if call, ok := hcl.DiagnosticExtra[hclsyntax.FunctionCallDiagExtra](diag); ok {
			if unset, ok := errors.AsType[unsetError](call.FunctionCallError()); ok {
				return unset
			}
		}
	}
	return nil
}

// instance is a block as written, or one of those that its for_each stands for.
type instance struct {
	name string
	body *hclsyntax.Body
	ctx  *hcl.EvalContext
}

// expand turns `postgres "tenant" { for_each = ["a", "b"] }` into tenant-a and tenant-b.
func (d *decoder) expand(block *hclsyntax.Block, ctx *hcl.EvalContext) []instance {
	attr := block.Body.Attributes["for_each"]
	if attr == nil {
		return []instance{{block.Labels[0], block.Body, ctx}}
	}
	d.secrets = append(d.secrets, attr.Expr.Range()) // its values are often connection strings
	all, diags := attr.Expr.Value(ctx)
	if diags.HasErrors() {
		d.mistakes = append(d.mistakes, diags...)
		return nil
	}
	// An empty list is refused: it would take every database out of the audit without a word.
	if all.IsNull() || !all.CanIterateElements() || all.LengthInt() == 0 || all.LengthInt() > maxInstances {
		d.mistakes.Add(attr.SrcRange, "Invalid for_each", "Give a list or map of 1 to %d entries.", maxInstances)
		return nil
	}
	body := *block.Body
	body.Attributes = maps.Clone(body.Attributes)
	delete(body.Attributes, "for_each")
	var instances []instance
	for key, value := range all.Elements() {
		if !isMapping(all) {
			key = value
		}
		key, err := convert.Convert(key, cty.String)
		if err != nil || key.IsNull() || !instanceKey.MatchString(key.AsString()) {
			d.mistakes.Add(attr.SrcRange, "Invalid for_each", "A list holds names of letters, digits, dots and dashes; put anything else into the values of a map.")
			return nil
		}
		child := ctx.NewChild()
		child.Variables = map[string]cty.Value{"each": cty.ObjectVal(map[string]cty.Value{"key": key, "value": value})}
		instances = append(instances, instance{block.Labels[0] + "-" + key.AsString(), &body, child})
	}
	return instances
}
