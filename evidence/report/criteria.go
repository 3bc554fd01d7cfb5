package report

import (
	"cmp"
	"slices"
	"strings"

	"assay/evidence/grounds"
	"assay/evidence/report/style"
	"assay/internal/verdict"
)

// framework is a standard with what the run has to say about each of its criteria.
type framework struct {
	Title    string
	Scope    string // in or out of it as a whole, or empty where no scope is stated
	Criteria []criterion
}

type criterion struct {
	verdict.Criterion
	InScope       string // yes, no, or empty where no scope is stated
	LeftOut       bool   // of a framework that is in scope
	Justification string // for that
	Applicability string
	Controls      []*verdict.Control // those that support it and apply
	Idle          []string           // the ids of those that would, but had nothing to test
	Worst         verdict.Status
	restsOn       grounds.Kind
}

func (c *criterion) add(control *verdict.Control, restsOn grounds.Kind) {
	if control.Status == verdict.NotApplicable {
		c.Idle = append(c.Idle, control.ID)
		return
	}
	c.Controls = append(c.Controls, control)
	c.Worst, c.restsOn = verdict.Worst(c.Worst, control.Status), c.restsOn.And(restsOn)
}

// Result is the worst status in words.
func (c criterion) Result() string { return style.Result(c.Worst, c.restsOn) }

func (r Run) frameworks() []framework {
	supporters := map[[2]string][]*verdict.Control{}
	restsOn := map[*verdict.Control]grounds.Kind{}
	for control := range controls(r.Results) {
		restsOn[control] = grounds.OfSteps(control.Steps...)
		for _, mapping := range control.Mappings {
			key := [2]string{mapping.Framework, mapping.Criterion}
			supporters[key] = append(supporters[key], control)
		}
	}
	scopes := r.config().System().Scopes
	var all []framework
	for _, listed := range r.orderedFrameworks() {
		f := framework{Title: listed.Title}
		if scopes[listed.ID] != nil {
			f.Scope = "In scope"
		} else if len(scopes) > 0 {
			f.Scope = "Out of scope"
		}
		for _, c := range listed.Criteria {
			row := criterion{Criterion: c, Worst: verdict.NotApplicable}
			for _, control := range supporters[[2]string{listed.ID, c.ID}] {
				row.add(control, restsOn[control])
			}
			if len(scopes) > 0 {
				row.applyScope(scopes[listed.ID])
			}
			f.Criteria = append(f.Criteria, row)
		}
		all = append(all, f)
	}
	return all
}

// orderedFrameworks puts first the two that are listed in full.
func (r Run) orderedFrameworks() []verdict.Framework {
	rank := func(f verdict.Framework) int { return -slices.Index([]string{"iso27001", "soc2"}, f.ID) }
	return slices.SortedStableFunc(slices.Values(r.Results.Frameworks), func(a, b verdict.Framework) int { return rank(a) - rank(b) })
}

// Supported is the criteria that have automated evidence, and Unsupported the rest.
func (f framework) Supported() []criterion {
	return slices.DeleteFunc(slices.Clone(f.Criteria), func(c criterion) bool { return len(c.Controls) == 0 })
}

func (f framework) Unsupported() []criterion {
	return slices.DeleteFunc(slices.Clone(f.Criteria), func(c criterion) bool { return len(c.Controls) > 0 })
}

// support is one mapping as a reader sees it.
type support struct{ Framework, Criterion, Reason string }

func (r Run) supports(control *verdict.Control) []support {
	var all []support
	for _, f := range r.orderedFrameworks() {
		for _, mapping := range control.Mappings {
			if mapping.Framework == f.ID {
				all = append(all, support{cmp.Or(f.Title, f.ID), mapping.Criterion, mapping.Reason})
			}
		}
	}
	return all
}

// supportLine is "SOC 2: C1.1, C1.2; GDPR: 17(1)".
func supportLine(all []support) string {
	var line strings.Builder
	for i, s := range all {
		if i > 0 && s.Framework == all[i-1].Framework {
			line.WriteString(", " + s.Criterion)
		} else {
			line.WriteString("; " + s.Framework + ": " + s.Criterion)
		}
	}
	return strings.TrimPrefix(line.String(), "; ")
}
