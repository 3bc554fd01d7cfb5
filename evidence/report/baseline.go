package report

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"assay/evidence/bundle"
	"assay/internal/verdict"
)

// fate is what became of a deviation that the baseline has and this run lacks.
type fate string

const (
	fixed       fate = "Fixed"
	ruleChanged fate = "Passes now, but under a changed setting or step"
	notExamined fate = "No longer examined: removed, excluded or not read"
)

// comparison is a run against its baseline.
type comparison struct {
	before map[string]*verdict.Finding // the baseline's deviations, by id; nil without a baseline
	gone   []departure
}

type departure struct {
	entry
	fate fate
}

// compare leaves out the controls that this run did not select, about which it knows nothing.
func (r Run) compare() comparison {
	if r.Baseline == nil {
		return comparison{}
	}
	c := comparison{before: map[string]*verdict.Finding{}}
	current := map[string]*verdict.Control{}
	for control := range controls(r.Results) {
		current[control.ID] = control
	}
	for before := range controls(r.Baseline) {
		for _, e := range deviations(before) {
			c.before[e.ID] = e.Finding
		}
		if now := current[before.ID]; now != nil {
			c.gone = append(c.gone, departures(before, now)...)
		} else if len(r.Results.Only) == 0 {
			c.gone = append(c.gone, departures(before, &verdict.Control{})...)
		}
	}
	if r.BaselineSetup != nil {
		setup := r.setup()
		for i, gone := range c.gone {
			if gone.fate == fixed && !reflect.DeepEqual(settingsOf(gone.entry, r.BaselineSetup), settingsOf(gone.entry, setup)) {
				c.gone[i].fate = ruleChanged
			}
		}
	}
	return c
}

// setup is empty if it cannot be had, so that every setting counts as changed.
func (r Run) setup() *bundle.Setup {
	text, _ := json.Marshal(r.Snapshot) // nothing, on failure, which does not parse
	if setup, err := bundle.ParseSetup(text); err == nil {
		return setup
	}
	return &bundle.Setup{}
}

// settingsOf is the class that a finding was held to, and its table's settings. A finding with no class has none:
// declaring a class, or a vendor, is its remedy.
func settingsOf(e entry, setup *bundle.Setup) []any {
	class := e.Labels["class"]
	if class == "" {
		return nil
	}
	classes, _ := setup.Config["classes"].(map[string]any)
	source, relation := splitSubject(e.Subject)
	return []any{classes[class], setup.Tables[source][relation]}
}

// state is SARIF's word for a deviation of this run: new, updated or unchanged, or empty without a baseline.
func (c comparison) state(e entry) string {
	switch before := c.before[e.ID]; {
	case c.before == nil:
		return ""
	case before == nil:
		return "new"
	case before.Effective() != e.Effective():
		return "updated"
	default:
		return "unchanged"
	}
}

// departures calls a deviation fixed only if its subject now passes the same rule, held to the same terms.
// That a finding is missing proves nothing: its source may be down.
func departures(before, now *verdict.Control) []departure {
	type target struct{ rule, subject string }
	stays, undecided, passes := map[string]bool{}, map[target]bool{}, map[target]*verdict.Finding{}
	for _, e := range deviations(now) {
		stays[e.ID] = true
		if e.Status != verdict.Fail {
			undecided[target{e.Rule, e.Subject}] = true
		}
	}
	for _, e := range examined(now) {
		if key := (target{e.Rule, e.Subject}); e.Status == verdict.Pass {
			passes[key], passes[target{e.ID, ""}] = e.Finding, e.Finding
		}
	}
	var gone []departure
	for _, e := range deviations(before) {
		if stays[e.ID] {
			continue
		}
		pass := passes[target{e.ID, ""}]
		for subject := e.Subject; pass == nil && subject != "" && !undecided[target{e.Rule, subject}]; subject = parent(subject) {
			pass = passes[target{e.Rule, subject}]
		}
		switch {
		case pass == nil:
			gone = append(gone, departure{e, notExamined})
		case !sameLimits(e.Finding, pass) || !slices.Equal(stepsOf(before, e.Rule), stepsOf(now, e.Rule)):
			gone = append(gone, departure{e, ruleChanged})
		default:
			gone = append(gone, departure{e, fixed})
		}
	}
	return gone
}

// parent is the subject that this one is a part of: a fault in SUBJECT/PART gives way to a pass of SUBJECT.
func parent(subject string) string { return subject[:max(strings.LastIndex(subject, "/"), 0)] }

// sameLimits errs towards a change: a limit in months differs by a day or two as the calendar moves.
func sameLimits(before, now *verdict.Finding) bool {
	for key, limit := range before.Figures {
		isLimit := strings.Contains(key, "limit") || strings.Contains(key, "ceiling") || strings.Contains(key, "floor")
		if figure, given := now.Figures[key]; isLimit && (!given || figure != limit) {
			return false
		}
	}
	return before.Labels["class"] == "" || before.Labels["class"] == now.Labels["class"]
}

func stepsOf(control *verdict.Control, rule string) []string {
	var steps []string
	for _, step := range control.Steps {
		if step.Rule == rule {
			steps = append(steps, step.Text, step.Argument)
		}
	}
	return steps
}
