package report

import (
	"encoding/json"

	"assay/evidence/bundle"
	"assay/evidence/change"
	"assay/internal/verdict"
)

// fate is what became of a deviation that the baseline has and this run lacks.
type fate string

const (
	fixed       fate = "Fixed"
	ruleChanged fate = "Passes now, but under a changed setting or step"
	notExamined fate = "No longer examined: removed, excluded or not read"
)

func fateOf(d change.Departure) fate {
	switch {
	case !d.Passes:
		return notExamined
	case d.Changes != "":
		return ruleChanged
	}
	return fixed
}

// comparison is a run against its baseline.
type comparison struct {
	before map[string]verdict.Status // of the baseline's deviations, by id; nil without a baseline
	gone   []change.Departure
}

func (r Run) compare() (c comparison, err error) {
	if r.Baseline == nil {
		return c, nil
	}
	c.before = map[string]verdict.Status{}
	for control := range controls(r.Baseline) {
		for _, e := range entries(control, control.Findings) {
			c.before[e.ID] = e.Effective()
		}
	}
	setup, err := r.setup()
	if err == nil {
		baseline := change.Findings{Results: r.Baseline, Setup: r.BaselineSetup}
		c.gone = change.Departures(baseline, change.Findings{Results: r.Results, Setup: setup})
	}
	return c, err
}

func (r Run) setup() (*bundle.Setup, error) {
	text, err := json.Marshal(r.Snapshot)
	if err != nil {
		return nil, err
	}
	return bundle.ParseSetup(text)
}

// state is SARIF's word for a deviation of this run: new, updated or unchanged, or empty without a baseline.
func (c comparison) state(e entry) string {
	switch before, reported := c.before[e.ID]; {
	case c.before == nil:
		return ""
	case !reported:
		return "new"
	case before != e.Effective():
		return "updated"
	default:
		return "unchanged"
	}
}
