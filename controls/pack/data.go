package pack

import (
	"path"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/storage/inmem"
	"go.yaml.in/yaml/v3"

	"assay/internal/config"
)

// loadData makes policies/X/Y.yaml into data.X.Y. A later pack's keys are merged into an earlier one's.
func (p *Pack) loadData(mistakes *config.Mistakes) {
	data := map[string]any{}
	for _, f := range filesOf(p.Folders, "policies", ".yaml") {
		var value any
		if err := yaml.Unmarshal(f.text, &value); err != nil {
			mistakes.Add(config.Line(f.shown, 1), "Invalid YAML", "%v", err)
			continue
		}
		for _, key := range slices.Backward(strings.Split(strings.TrimSuffix(f.name, path.Ext(f.name)), "/")[1:]) {
			value = map[string]any{key: value}
		}
		Merge(data, value)
	}
	value, err := ast.InterfaceToValue(data)
	if err != nil {
		mistakes.Add(config.Line("policies", 1), "Invalid data", "Quote every key that is not a text: %v", err)
		return
	}
	p.Data = inmem.NewFromASTObject(value.(ast.Object))
}

// Merge applies a JSON merge patch (RFC 7386), changing the target where it can, and returns the result.
func Merge(target, patch any) any {
	changes, ok := patch.(map[string]any)
	if !ok {
		return patch
	}
	object, ok := target.(map[string]any)
	if !ok {
		object = map[string]any{}
	}
	for key, change := range changes {
		if change == nil {
			delete(object, key)
		} else {
			object[key] = Merge(object[key], change)
		}
	}
	return object
}
