package config

import (
	"errors"
	"fmt"
	"os"
	"regexp"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	yaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"assay/internal/textfile"
)

const maxRanges = 2_000 // each gives at most 1,024 numbers

// hugeWidth matches a verb that would pad its text to a million characters or more.
var hugeWidth = regexp.MustCompile(`%[-+# 0.]*[\d.]*[1-9]\d{6}`)

// scope holds the functions that an expression in assay.hcl may call.
func scope(cfg *Config) *hcl.EvalContext {
	ranges := 0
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
		"format": guarded(stdlib.FormatFunc, func(args []cty.Value) error {
			if hugeWidth.MatchString(args[0].AsString()) {
				return errors.New("a width is at most 999999")
			}
			return nil
		}),
		"range": guarded(stdlib.RangeFunc, func([]cty.Value) error {
			if ranges++; ranges > maxRanges {
				return fmt.Errorf("it may be called %d times in all", maxRanges)
			}
			return nil
		}),
		"jsondecode": decoding(stdlib.JSONDecodeFunc, textfile.CheckJSON),
		"yamldecode": decoding(yaml.YAMLDecodeFunc, textfile.CheckYAML),
		"lower":      stdlib.LowerFunc, "upper": stdlib.UpperFunc, "trimspace": stdlib.TrimSpaceFunc,
		"replace": stdlib.ReplaceFunc, "split": stdlib.SplitFunc,
	}}
}

// guarded checks the arguments of a function that could make a few bytes into gigabytes.
func guarded(f function.Function, check func(args []cty.Value) error) function.Function {
	return function.New(&function.Spec{
		Params: f.Params(), VarParam: f.VarParam(), Type: function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			if err := check(args); err != nil {
				return cty.NilVal, err
			}
			return f.Call(args)
		},
	})
}

// decoding checks a text before it is decoded, and keeps it out of errors: such files hold connection strings.
func decoding(decode function.Function, check func(text string) error) function.Function {
	return function.New(&function.Spec{
		Params: decode.Params(), Type: function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			if err := check(args[0].AsString()); err != nil {
				return cty.NilVal, err
			}
			value, err := decode.Call(args)
			if err != nil {
				return cty.NilVal, textfile.Unquoted(err)
			}
			return value, nil
		},
	})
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
