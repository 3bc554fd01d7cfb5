package report

import (
	"assay/evidence/grounds"
	"assay/evidence/report/style"
	"assay/internal/verdict"
)

// Result is the finding's status in words, which do not hide what a waiver covers.
func (e entry) Result() string {
	if e.Waiver != "" {
		return style.Word(e.Status) + ", waived"
	}
	return style.Result(e.Status, grounds.Of(e.Finding))
}

func stepResult(step verdict.Step) string {
	if step.Status == verdict.NotApplicable {
		return "Does not apply"
	}
	return style.Result(step.Status, grounds.OfSteps(step))
}

// controlResult tells a control that was switched off from one whose findings are waived.
func controlResult(control *verdict.Control) string {
	if control.Disabled != "" {
		return "Switched off"
	}
	return style.Result(control.Status, grounds.OfSteps(control.Steps...))
}

// deviates is true of what failed, is unknown or is waived.
func deviates(status verdict.Status) bool { return verdict.Worst(status, verdict.Pass) != verdict.Pass }
