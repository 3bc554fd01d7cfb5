package judge

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"assay/controls/pack"
	"assay/internal/config"
	"assay/internal/snapshot"
)

// Plan gathers what the steps want collected, so that judging needs no I/O.
func (j *Judge) Plan(ctx context.Context, cfg *config.Config, now time.Time) (snapshot.Plan, error) {
	return j.PlanFrom(ctx, &snapshot.Snapshot{Config: cfg, Now: now})
}

// PlanFrom is Plan when something has been collected already.
func (j *Judge) PlanFrom(ctx context.Context, snap *snapshot.Snapshot) (snapshot.Plan, error) {
	var plan snapshot.Plan
	input, err := NewInput(snap)
	if err != nil {
		return plan, err
	}
	agenda, err := j.newAgenda(ctx, input)
	if err != nil {
		return plan, err
	}
	// The rest compiles while the sources are read. Decide waits for it, and reports any error.
	go func() { _, _ = j.Pack.Compile(agenda.paths...) }()
	e, err := newEvaluator(j.Pack, input, agenda.asks)
	if err != nil {
		return plan, err
	}
	asked := map[string]bool{"": true} // many steps share one rule's asks, and some have none
	for _, control := range agenda.controls {
		for _, call := range control.Calls {
			if snap.Config.Disabled[control.ID] != nil || agenda.idle[call.Key()] {
				continue
			}
			plan.Needs = append(plan.Needs, call.Rule.Needs...)
			if needs := call.Rule.Needs; slices.Contains(needs, "terraform") && slices.Contains(needs, "postgres.answers") {
				plan.TerraformFirst = true
			}
			if asks := call.Rule.Asks; !asks.Function && asked[asks.Path] {
				continue
			}
			asked[call.Rule.Asks.Path] = true
			if err := e.addAsks(ctx, call, &plan); err != nil {
				return plan, fmt.Errorf("control %s, step %q: %s: %w", control.ID, call.Text, call.Rule.Asks.Path, err)
			}
		}
	}
	plan.Needs = slices.Compact(slices.Sorted(slices.Values(plan.Needs)))
	return plan, nil
}

func (e *evaluator) addAsks(ctx context.Context, call *pack.Call, plan *snapshot.Plan) error {
	result, err := e.eval(ctx, "x := "+call.Term(call.Rule.Asks))
	if errors.Is(err, errUndefined) {
		return nil // the step will miss its facts, and be unknown
	}
	var asks snapshot.Plan
	if err == nil {
		err = pack.DecodeStrictly(result, &asks)
	}
	plan.Queries = append(plan.Queries, asks.Queries...)
	plan.Resources = append(plan.Resources, asks.Resources...)
	plan.Files = append(plan.Files, asks.Files...)
	return err
}
