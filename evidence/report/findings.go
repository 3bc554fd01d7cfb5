package report

import (
	"cmp"
	"iter"
	"slices"
	"strconv"
	"strings"

	"assay/evidence/report/style"
	"assay/internal/verdict"
)

// entry is a finding with its control.
type entry struct {
	control *verdict.Control
	*verdict.Finding
}

// controls yields pointers, since a control is large.
func controls(results *verdict.Results) iter.Seq[*verdict.Control] {
	return func(yield func(*verdict.Control) bool) {
		for i := range results.Controls {
			if !yield(&results.Controls[i]) {
				return
			}
		}
	}
}

func entries(control *verdict.Control, findings []verdict.Finding) []entry {
	all := make([]entry, len(findings))
	for i := range findings {
		all[i] = entry{control, &findings[i]}
	}
	return all
}

// deviations is what failed or is unknown, waived or not, with the gravest first.
func deviations(control *verdict.Control) []entry {
	all := entries(control, control.Findings)
	slices.SortStableFunc(all, func(a, b entry) int { return graverFirst(a.Effective(), b.Effective()) })
	return all
}

// examined is what passed or was excluded.
func examined(control *verdict.Control) []entry {
	var all []entry
	for _, step := range control.Steps {
		all = append(all, entries(control, step.Examined)...)
	}
	return all
}

func gravestControlsFirst(results *verdict.Results) []*verdict.Control {
	return slices.SortedStableFunc(controls(results), func(a, b *verdict.Control) int { return graverFirst(a.Status, b.Status) })
}

func graverFirst(a, b verdict.Status) int {
	switch {
	case a == b:
		return 0
	case verdict.Worst(a, b) == a:
		return -1
	default:
		return 1
	}
}

// Observed is what the rule saw.
func (e entry) Observed() string { return cmp.Or(e.Seen, e.Message) }

// Advice is the finding's own remedy, or else its control's.
func (e entry) Advice() string { return cmp.Or(e.Remedy, e.control.Remedy) }

// Place is FILE:LINE, as far as those are known.
func (e entry) Place() string { return place(e.File, e.Line) }

func (e entry) sentence() string { return cmp.Or(e.Message, e.Seen) }

// splitSubject takes SOURCE/THING/PART apart.
func splitSubject(subject string) (source, thing string) {
	source, rest, _ := strings.Cut(subject, "/")
	thing, _, _ = strings.Cut(rest, "/")
	return source, thing
}

func place(file string, line int) string {
	if file == "" || line < 1 {
		return file
	}
	return file + ":" + strconv.Itoa(line)
}

// Result is the finding's status in words, which hide neither what a waiver covers nor that a pass is only attested.
func (e entry) Result() string {
	switch word := style.Word(e.Status); {
	case e.Waiver != "":
		return word + ", waived"
	case e.Attested && e.Status == verdict.Pass:
		return "Attested"
	default:
		return word
	}
}

func stepResult(step verdict.Step) string {
	switch step.Status {
	case verdict.Pass:
		return passResult(step)
	case verdict.NotApplicable:
		return "Does not apply"
	default:
		return style.Word(step.Status)
	}
}

// controlResult tells a control that was switched off from one whose findings are waived, and a pass that was
// tested from one that rests on nothing, or on someone's word.
func controlResult(control *verdict.Control) string {
	switch {
	case control.Disabled != "":
		return "Switched off"
	case control.Status == verdict.Pass:
		return passResult(control.Steps...)
	default:
		return style.Word(control.Status)
	}
}

func passResult(steps ...verdict.Step) string {
	result := "No occurrences"
	for _, step := range steps {
		for i := range step.Examined {
			if finding := &step.Examined[i]; finding.Status == verdict.Pass {
				if result = "Attested"; !finding.Attested {
					return style.Word(verdict.Pass)
				}
			}
		}
	}
	return result
}

// deviates is true of what failed, is unknown or is waived.
func deviates(status verdict.Status) bool { return verdict.Worst(status, verdict.Pass) != verdict.Pass }
