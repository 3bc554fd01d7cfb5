package change

import (
	"fmt"
	"strings"
	"time"

	"assay/internal/verdict"
)

// Outcome is what became of a deviation.
type Outcome string

// Only Fixed says that the system got better under the same test.
const (
	Open        Outcome = "open"
	Fixed       Outcome = "fixed"
	Removed     Outcome = "subject removed"
	TestChanged Outcome = "test changed"
	Untested    Outcome = "no longer tested"
	Decided     Outcome = "decided" // an unknown finding ended, by a pass or a failure
)

// ending decides why a run no longer reports deviations.
type ending struct {
	results *verdict.Results
	changes []Change // all so far
	recent  int      // those from this index on came with the run

	answers  map[string]*answers // by control
	suspects map[exposure]string
}

// exposure is all that decides which changes may have ended a deviation. Many deviations share one.
type exposure struct {
	firstChange int
	lastSeen    time.Time
}

func newEnding(results *verdict.Results, changes []Change, recent int) *ending {
	return &ending{results: results, changes: changes, recent: recent, answers: map[string]*answers{}, suspects: map[exposure]string{}}
}

func (e *ending) answersOf(control string) *answers {
	if _, known := e.answers[control]; !known {
		e.answers[control] = answersOf(controlIn(e.results, control))
	}
	return e.answers[control]
}

func controlIn(results *verdict.Results, id string) *verdict.Control {
	for i := range results.Controls {
		if results.Controls[i].ID == id {
			return &results.Controls[i]
		}
	}
	return nil
}

func (e *ending) outcome(d *Deviation) (Outcome, string) {
	answers := e.answersOf(d.Control)
	if answers == nil {
		return Untested, "the control was disabled, left out or no longer applies"
	}
	answer, status := answers.to(d), verdict.NotApplicable
	if answer != nil {
		status = verdict.Worst(answer.Status)
	}
	switch suspects := e.suspectsOf(d); {
	case status == verdict.Excluded:
		return Untested, answer.Message
	case status == verdict.Unknown, d.Status == verdict.Fail && (status == verdict.Fail || answer == nil && answers.undecided):
		return Open, ""
	case suspects != "":
		return TestChanged, suspects
	case e.results.AsOf || e.results.Now.Before(d.judged):
		return TestChanged, "it was judged at an earlier time, or at one set by hand"
	case d.Status != verdict.Fail:
		return Decided, ""
	case answer == nil:
		return Removed, ""
	case d.class != "" && answer.Labels["class"] != "" && answer.Labels["class"] != d.class:
		return TestChanged, fmt.Sprintf("its class: %s → %s", d.class, answer.Labels["class"])
	}
	return Fixed, ""
}

// suspectsOf names what may have ended a deviation in place of a fix: a loosening or another source at any time
// since it was first seen, and any change of unclear effect since it was last seen.
func (e *ending) suspectsOf(d *Deviation) string {
	const named = 3
	key := exposure{d.changes, d.LastSeen}
	if text, known := e.suspects[key]; known {
		return text
	}
	var suspects []Change
	for i := d.changes; i < len(e.changes); i++ {
		c := e.changes[i]
		if c.altersVerdicts() && (c.Direction == Loosened || c.Kind == Source || i >= e.recent || c.Time.After(d.LastSeen)) {
			suspects = append(suspects, c)
		}
	}
	var names []string
	for _, c := range LoosenedFirst(suspects)[:min(len(suspects), named)] {
		names = append(names, c.String())
	}
	if len(suspects) > named {
		names = append(names, fmt.Sprintf("and %d more", len(suspects)-named))
	}
	e.suspects[key] = strings.Join(names, "; ")
	return e.suspects[key]
}
