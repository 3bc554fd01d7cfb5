package change

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"assay/evidence/bundle"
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

// Deviation is one stretch of runs in which a finding failed, or was unknown.
type Deviation struct {
	ID       string         `json:"id"`
	Control  string         `json:"control"`
	Subject  string         `json:"subject"`
	Status   verdict.Status `json:"status"`
	Message  string         `json:"message"` // as first seen, like the next two
	Expected string         `json:"expected,omitempty"`
	Seen     string         `json:"seen,omitempty"`
	Waiver   string         `json:"waiver,omitempty"` // the last that covered it

	FirstSeen time.Time `json:"first_seen"`
	LastSeen  time.Time `json:"last_seen"`
	Ended     time.Time `json:"ended,omitzero"`
	Runs      int       `json:"runs"`
	DaysOpen  float64   `json:"days_open"`
	DaysToFix *float64  `json:"days_to_fix,omitempty"`
	Outcome   Outcome   `json:"outcome"`
	Note      string    `json:"note,omitempty"`

	rule, class string
	changes     int  // how many the history had when it was first seen
	reported    bool // by the last run; one that a run could not decide stays open all the same
}

func (d *Deviation) age(now time.Time) {
	d.DaysOpen = math.Round(now.Sub(d.FirstSeen).Hours()/24*100) / 100
	if d.reported {
		d.LastSeen = now
		d.Runs++
	}
}

type findingKey struct {
	control, id string
	status      verdict.Status
}

// addFindings opens and ends deviations. The changes from index recent on came with this run.
func (h *History) addFindings(run *bundle.Run, results *verdict.Results, recent int) {
	open := map[findingKey]*Deviation{}
	for _, d := range h.open {
		open[findingKey{d.Control, d.ID, d.Status}], d.reported = d, false
	}
	views := map[string]*controlView{}
	for _, control := range results.Controls {
		views[control.ID] = viewOf(&control)
		for _, f := range control.Findings {
			d := open[findingKey{control.ID, f.ID, f.Status}]
			if d == nil {
				d = &Deviation{
					ID: f.ID, Control: control.ID, Subject: f.Subject, Status: f.Status, Message: f.Message, Expected: f.Expected,
					Seen: f.Seen, FirstSeen: run.Time, Outcome: Open, rule: f.Rule, class: f.Labels["class"], changes: len(h.Changes),
				}
				h.open, h.Deviations = append(h.open, d), append(h.Deviations, d)
			}
			if d.reported = true; f.Waiver != "" {
				d.Waiver = f.Waiver
			}
		}
	}
	h.open = slices.DeleteFunc(h.open, func(d *Deviation) bool {
		if !d.reported {
			d.Outcome, d.Note = h.outcome(d, views[d.Control], recent)
		}
		if d.Outcome == Open {
			return false
		}
		d.age(run.Time)
		if d.Ended = run.Time; d.Outcome == Fixed {
			d.DaysToFix = &d.DaysOpen
		}
		return true
	})
}

// outcome says why a run no longer reports a deviation.
func (h *History) outcome(d *Deviation, control *controlView, recent int) (Outcome, string) {
	if control == nil {
		return Untested, "the control was disabled, left out or no longer applies"
	}
	answer := control.answer(d.rule, d.Subject)
	switch suspects := h.suspects(d, recent); {
	case answer != nil && answer.Status == verdict.Excluded:
		return Untested, answer.Message
	case d.Status == verdict.Fail && (answer == nil && control.undecided || answer != nil && answer.Status != verdict.Pass):
		return Open, ""
	case suspects != "":
		return TestChanged, suspects
	case d.Status != verdict.Fail:
		return Decided, ""
	case answer == nil:
		return Removed, ""
	case d.class != "" && answer.Labels["class"] != "" && answer.Labels["class"] != d.class:
		return TestChanged, fmt.Sprintf("its class: %s → %s", d.class, answer.Labels["class"])
	}
	return Fixed, ""
}

// suspects names what may have ended a deviation in place of a fix: a loosening or another source at any time
// since it was first seen, and any change of unclear effect since it was last seen.
func (h *History) suspects(d *Deviation, recent int) string {
	const named = 3
	var names []string
	for i := d.changes; i < len(h.Changes); i++ {
		c := h.Changes[i]
		if c.altersVerdicts() && (c.Direction == Loosened || c.Kind == Source || i >= recent || c.Time.After(d.LastSeen)) {
			names = append(names, c.String())
		}
	}
	if len(names) > named {
		names = append(names[:named], fmt.Sprintf("and %d more", len(names)-named))
	}
	return strings.Join(names, "; ")
}

// controlView is what one run's control said about each subject.
type controlView struct {
	answers   map[[2]string]*verdict.Finding // by rule and subject
	undecided bool                           // something was unknown, so a subject may be missing unseen
}

// viewOf is nil for a control that was not tested.
func viewOf(control *verdict.Control) *controlView {
	if control.Disabled != "" || control.Status == verdict.NotApplicable {
		return nil
	}
	view := &controlView{answers: map[[2]string]*verdict.Finding{}}
	for _, step := range control.Steps {
		view.add(step.Examined)
	}
	view.add(control.Findings)
	return view
}

// add keeps one answer about a subject: an unknown before any other, and else the gravest.
func (v *controlView) add(findings []verdict.Finding) {
	for i, f := range findings {
		key := [2]string{f.Rule, f.Subject}
		kept := v.answers[key]
		if kept == nil || f.Status == verdict.Unknown || kept.Status != verdict.Unknown && verdict.Worst(kept.Status, f.Status) == f.Status {
			v.answers[key] = &findings[i]
		}
		v.undecided = v.undecided || f.Status == verdict.Unknown
	}
}

// answer is about the subject, or about the whole of which it is a part.
func (v *controlView) answer(rule, subject string) *verdict.Finding {
	for {
		if f := v.answers[[2]string{rule, subject}]; f != nil || strings.Count(subject, "/") < 2 {
			return f
		}
		subject = subject[:strings.LastIndex(subject, "/")]
	}
}
