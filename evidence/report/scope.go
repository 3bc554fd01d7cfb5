package report

import (
	"slices"
	"strings"

	"assay/internal/config"
	"assay/internal/verdict"
)

// applyScope takes the scope of the criterion's framework, which is nil if the audit leaves that out.
func (c *criterion) applyScope(scope *config.AuditScope) {
	c.InScope = "no"
	if scope == nil {
		return
	}
	justification, excluded := narrowest(scope.Excluded, c.ID)
	named := slices.ContainsFunc(scope.Criteria, func(name string) bool { return config.NamesCriterion(name, c.ID) })
	c.LeftOut = excluded || !named && scope.Criteria != nil
	if !c.LeftOut {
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
