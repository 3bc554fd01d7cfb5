package report

import (
	"strings"

	"assay/evidence/report/style"
	"assay/internal/verdict"
)

// grounds is what a pass rests on. With neither, there was nothing to test.
type grounds uint8

const (
	tested   grounds = 1 << iota
	attested         // someone's word
)

// groundsOf is for a finding that passed. A rule that found nothing to test says so first.
func groundsOf(f *verdict.Finding) grounds {
	switch {
	case f.Attested:
		return attested
	case strings.HasPrefix(f.Seen, "no occurrences"):
		return 0
	}
	return tested
}

func groundsOfSteps(steps ...verdict.Step) (all grounds) {
	for _, step := range steps {
		for i := range step.Examined {
			if f := &step.Examined[i]; f.Status == verdict.Pass {
				all |= groundsOf(f)
			}
		}
	}
	return all
}

// word is a status as a reader sees it, in which only what was tested has simply passed.
func (g grounds) word(status verdict.Status) string {
	switch {
	case status != verdict.Pass || g == tested:
		return style.Word(status)
	case g == tested|attested:
		return "Partly attested"
	case g == attested:
		return "Attested"
	}
	return "No occurrences"
}

// Result is the finding's status in words, which do not hide what a waiver covers.
func (e entry) Result() string {
	if e.Waiver != "" {
		return style.Word(e.Status) + ", waived"
	}
	return groundsOf(e.Finding).word(e.Status)
}

func stepResult(step verdict.Step) string {
	if step.Status == verdict.NotApplicable {
		return "Does not apply"
	}
	return groundsOfSteps(step).word(step.Status)
}

// controlResult tells a control that was switched off from one whose findings are waived.
func controlResult(control *verdict.Control) string {
	if control.Disabled != "" {
		return "Switched off"
	}
	return groundsOfSteps(control.Steps...).word(control.Status)
}

// deviates is true of what failed, is unknown or is waived.
func deviates(status verdict.Status) bool { return verdict.Worst(status, verdict.Pass) != verdict.Pass }
