package example

import (
	"context"
	"errors"
	"maps"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/tester"

	"assay/controls/pack"
)

// RunRego runs the Rego tests of the user's packs, and of the built-in one if asked. A skipped test fails.
func RunRego(ctx context.Context, p *pack.Pack, builtin bool) ([]Outcome, error) {
	modules, err := p.TestModules()
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(modules, func(name string, _ *ast.Module) bool {
		return !builtin && pack.IsBuiltin(name) && strings.HasSuffix(name, "_test.rego")
	})
	results, err := tester.NewRunner().SetCompiler(pack.NewCompiler()).SetStore(p.Data).SetModules(modules).RaiseBuiltinErrors(true).RunTests(ctx, nil)
	if err != nil {
		return nil, err
	}
	var outcomes []Outcome
	for result := range results {
		outcome := Outcome{strings.TrimPrefix(result.Package, "data.") + "." + result.Name, result.Error}
		if outcome.Err == nil && !result.Pass() {
			outcome.Err = errors.New(result.Location.String() + ": the test is false, undefined or skipped")
		}
		outcomes = append(outcomes, outcome)
	}
	return outcomes, nil
}
