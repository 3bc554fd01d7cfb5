package change

import (
	"cmp"
	"math"
	"slices"
	"time"

	"assay/internal/verdict"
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

	FirstSeen  time.Time `json:"first_seen"`
	LastSeen   time.Time `json:"last_seen"`
	Ended      time.Time `json:"ended,omitzero"`
	Runs       int       `json:"runs"`
	RunsWaived int       `json:"runs_waived"`
	DaysOpen   float64   `json:"days_open"`
	DaysToFix  *float64  `json:"days_to_fix,omitempty"`
	Outcome    Outcome   `json:"outcome"`
	Note       string    `json:"note,omitempty"`

	rule, class string
	judged      time.Time // the clock of the run that reported it last
	changes     int       // how many the history had when it was first seen
	reported    bool      // by the last run; one that a run could not decide stays open all the same
	waived      bool      // in the same
}

// OpenFirst orders deviations for a list that may be cut short.
func OpenFirst(deviations []*Deviation) []*Deviation {
	return ahead(deviations, func(d *Deviation) bool { return d.Outcome == Open })
}

func (d *Deviation) age(now time.Time) {
	d.DaysOpen = math.Round(now.Sub(d.FirstSeen).Hours()/24*100) / 100
	if d.reported {
		d.LastSeen = now
		d.Runs++
		if d.waived {
			d.RunsWaived++
		}
	}
}

type findingKey struct {
	control, id string
	status      verdict.Status
}

// addFindings opens and ends deviations. The changes from index recent on came with this run.
func (h *History) addFindings(now time.Time, results *verdict.Results, recent int) {
	h.markReported(now, results)
	e := newEnding(results, h.Changes, recent)
	h.open = slices.DeleteFunc(h.open, func(d *Deviation) bool {
		if !d.reported {
			d.Outcome, d.Note = e.outcome(d)
		}
		if d.Outcome == Open {
			return false
		}
		d.age(now)
		d.Ended = now
		if d.Outcome == Fixed {
			d.DaysToFix = &d.DaysOpen
		}
		return true
	})
}

// markReported notes which of the open deviations the results report, and opens the new ones.
func (h *History) markReported(now time.Time, results *verdict.Results) {
	open := map[findingKey]*Deviation{}
	for _, d := range h.open {
		d.reported = false
		open[findingKey{d.Control, d.ID, d.Status}] = d
	}
	for _, control := range results.Controls {
		for _, f := range control.Findings {
			d := open[findingKey{control.ID, f.ID, f.Status}]
			if d == nil {
				d = &Deviation{
					ID: f.ID, Control: control.ID, Subject: f.Subject, Status: f.Status, Message: f.Message, Expected: f.Expected,
					Seen: f.Seen, FirstSeen: now, Outcome: Open, rule: f.Rule, class: f.Labels["class"], changes: len(h.Changes),
				}
				h.open, h.Deviations = append(h.open, d), append(h.Deviations, d)
			}
			d.reported, d.judged = true, results.Now
			d.waived, d.Waiver = f.Waiver != "", cmp.Or(f.Waiver, d.Waiver)
		}
	}
}
