package report

import (
	"cmp"
	"slices"
	"strings"

	"assay/internal/config"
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
	Worst         verdict.Status
}

func (r Run) frameworks() []framework {
	supporters := map[[2]string][]*verdict.Control{}
	for control := range controls(r.Results) {
		for _, mapping := range control.Mappings {
			if key := [2]string{mapping.Framework, mapping.Criterion}; control.Status != verdict.NotApplicable {
				supporters[key] = append(supporters[key], control)
			}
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
			row := criterion{Criterion: c, Controls: supporters[[2]string{listed.ID, c.ID}], Worst: verdict.NotApplicable}
			for _, control := range row.Controls {
				row.Worst = verdict.Worst(row.Worst, control.Status)
			}
			if len(scopes) > 0 {
				row.place(scopes[listed.ID])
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

// place applies the scope of the criterion's framework, which is nil if the audit leaves that out.
func (c *criterion) place(scope *config.AuditScope) {
	if c.InScope = "no"; scope == nil {
		return
	}
	justification, excluded := narrowest(scope.Excluded, c.ID)
	named := slices.ContainsFunc(scope.Criteria, func(name string) bool { return config.NamesCriterion(name, c.ID) })
	if c.LeftOut = excluded || !named && scope.Criteria != nil; !c.LeftOut {
		c.InScope = "yes"
	}
	c.Justification = justification
	c.Applicability, _ = narrowest(scope.Applicability, c.ID)
}

// narrowest is the value of the longest name that covers the criterion.
func narrowest(byName map[string]string, criterion string) (value string, found bool) {
	longest := 0
	for _, name := range sortedKeys(byName) {
		if config.NamesCriterion(name, criterion) && len(name) > longest {
			longest, value = len(name), byName[name]
		}
	}
	return value, longest > 0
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

// CheckScope finds the names in the system block that the packs do not have. A mistyped one would otherwise drop
// criteria from the scope, or an owner from a control, without a word.
func CheckScope(cfg *config.Config, frameworks []verdict.Framework, controlIDs []string) error {
	var mistakes config.Mistakes
	criteria, controls := map[string][]verdict.Criterion{}, map[string]bool{}
	for _, f := range frameworks {
		criteria[f.ID] = f.Criteria
	}
	for _, id := range controlIDs {
		controls[id] = true
	}
	for id, own := range cfg.System().Controls {
		if !controls[id] {
			mistakes.Add(own.At(""), "Unknown control "+id, "Name the block after one of assay's controls.%s", config.Suggest(id, controls))
		}
	}
	for id, scope := range cfg.System().Scopes {
		if criteria[id] == nil {
			mistakes.Add(scope.At(""), "Unknown framework "+id, "Write one of: %s.", strings.Join(sortedKeys(criteria), ", "))
			continue
		}
		for setting, names := range map[string][]string{
			"criteria": scope.Criteria, "excluded": sortedKeys(scope.Excluded), "applicability": sortedKeys(scope.Applicability),
		} {
			for _, name := range names {
				if !slices.ContainsFunc(criteria[id], func(c verdict.Criterion) bool { return config.NamesCriterion(name, c.ID) }) {
					mistakes.Add(scope.At(setting), "Unknown criterion "+name,
						"Write an id of %s in quotes, such as %q, or the start that a group shares.", id, criteria[id][0].ID)
				}
			}
		}
	}
	return mistakes.Err()
}
