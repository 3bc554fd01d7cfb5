package judge

import (
	"context"
	"slices"

	"assay/controls/pack"
)

// agenda is the selected controls, and the Rego that has to be compiled for them.
type agenda struct {
	controls []*pack.Control
	idle     map[string]bool // the calls that are known not to apply, by key
	paths    []string        // of all the others
	asks     []string        // the part of those that planning needs
}

// newAgenda asks the steps that have no source whether they apply all the same. Few do, and so a run on Terraform
// alone does not compile what is about databases.
func (j *Judge) newAgenda(ctx context.Context, input *Input) (*agenda, error) {
	controls, err := j.Pack.Select(j.Only)
	if err != nil {
		return nil, err
	}
	a := &agenda{controls: controls, idle: map[string]bool{}}
	var calls, doubtful []*pack.Call
	var conditions []string
	for _, control := range controls {
		calls = append(calls, control.Calls...)
	}
	for _, call := range calls {
		kinds := call.Kinds()
		if len(j.Kinds) > 0 && slices.ContainsFunc(kinds, func(kind string) bool { return !slices.Contains(j.Kinds, kind) }) {
			a.idle[call.Key()] = true
		} else if call.Rule.Applies.Path != "" && !slices.ContainsFunc(kinds, func(kind string) bool { return len(input.Configured(kind)) > 0 }) {
			doubtful, conditions = append(doubtful, call), append(conditions, call.Rule.Applies.Path)
		}
	}
	e, err := newEvaluator(j.Pack, input, conditions)
	if err != nil {
		return nil, err
	}
	for _, call := range doubtful {
		a.idle[call.Key()] = !e.applies(ctx, call)
	}
	for _, call := range calls {
		if !a.idle[call.Key()] {
			a.paths = append(a.paths, call.Rule.Paths()...)
			if call.Rule.Asks.Path != "" {
				a.asks = append(a.asks, call.Rule.Asks.Path)
			}
		}
	}
	return a, nil
}
