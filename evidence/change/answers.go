package change

import (
	"strings"

	"assay/internal/verdict"
)

// answers is what one run's control said about each subject.
type answers struct {
	bySubject map[question]*verdict.Finding
	passed    map[string]*verdict.Finding // by id
	undecided bool                        // something was unknown, so a subject may be missing unseen
}

type question struct{ rule, subject string }

// answersOf is nil for a control that was not tested.
func answersOf(control *verdict.Control) *answers {
	if control == nil || control.Disabled != "" || control.Status == verdict.NotApplicable {
		return nil
	}
	a := &answers{bySubject: map[question]*verdict.Finding{}, passed: map[string]*verdict.Finding{}}
	for _, step := range control.Steps {
		a.add(step.Examined)
	}
	a.add(control.Findings)
	return a
}

// outweighs says which of two answers about a subject is kept: an unknown before any other, and else the graver.
func outweighs(status, kept verdict.Status) bool {
	return status == verdict.Unknown || kept != verdict.Unknown && verdict.Worst(kept, status) == status
}

func (a *answers) add(findings []verdict.Finding) {
	for i := range findings {
		f := &findings[i]
		key := question{f.Rule, f.Subject}
		if kept := a.bySubject[key]; kept == nil || outweighs(f.Status, kept.Status) {
			a.bySubject[key] = f
		}
		if f.Status == verdict.Pass {
			a.passed[f.ID] = f
		}
		a.undecided = a.undecided || f.Status == verdict.Unknown
	}
}

// to finds what became of an earlier finding: its own pass, or the answer about its subject, or about the whole of
// which that is a part. An answer about the source or the control alone counts only if it is unknown.
func (a *answers) to(d *Deviation) *verdict.Finding {
	if f := a.passed[d.ID]; f != nil {
		return f
	}
	subject := d.Subject
	for a.bySubject[question{d.rule, subject}] == nil && strings.Count(subject, "/") >= 2 {
		subject = subject[:strings.LastIndex(subject, "/")]
	}
	if f := a.bySubject[question{d.rule, subject}]; f != nil {
		return f
	}
	source, _, _ := strings.Cut(subject, "/")
	for _, whole := range []string{source, d.Control} {
		if f := a.bySubject[question{d.rule, whole}]; f != nil && f.Status == verdict.Unknown {
			return f
		}
	}
	return nil
}
