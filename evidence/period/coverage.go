package period

import (
	"fmt"
	"math"
	"slices"
	"sort"
	"time"

	"assay/evidence/bundle"
	"assay/internal/verdict"
)

// A calendar has two states beside the statuses of a control.
const (
	Missed   verdict.Status = "missed"   // no full run tested it
	Disabled verdict.Status = "disabled" // it was switched off
)

// Coverage says how a control, or the runs as a whole, did against the schedule. The counts are of the schedule's
// intervals, each judged by its worst run: Expected is Ran + Missed + Disabled, and Ran the sum of the other four.
type Coverage struct {
	ID       string         `json:"id,omitempty"`
	Status   verdict.Status `json:"status"`
	Expected int            `json:"expected"`
	Ran      int            `json:"ran"`
	Missed   int            `json:"missed"`
	Disabled int            `json:"disabled"`
	Passed   int            `json:"passed"`
	Failed   int            `json:"failed"`
	Unknown  int            `json:"unknown"`
	Waived   int            `json:"waived"`

	LongestGap Gap       `json:"longest_gap"`
	Calendar   []Stretch `json:"calendar"`
}

// Gap is a time without a run. The ends of the period bound one too, so a removed tail shows.
type Gap struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
	Days float64   `json:"days"`
}

func (g Gap) String() string {
	if g.From.IsZero() {
		return "none"
	}
	return fmt.Sprintf("%g days, from %s to %s", g.Days, g.From.Format(minute), g.To.Format(minute))
}

// Stretch is a series of intervals with the same state. It ends just before To.
type Stretch struct {
	From   time.Time      `json:"from"`
	To     time.Time      `json:"to"`
	Status verdict.Status `json:"status"`
}

// schedule is the runs that count, in order of time, with the intervals that expect one.
type schedule struct {
	runs   []*bundle.Run
	bounds []time.Time
	now    time.Time
}

func (s *schedule) ofControl(id string) Coverage {
	coverage := s.cover(func(run *bundle.Run) verdict.Status {
		if slices.Contains(run.Disabled, id) {
			return Disabled
		}
		if status, present := run.Controls[id]; present {
			return verdict.Worst(status)
		}
		return verdict.NotApplicable
	})
	coverage.ID = id
	if coverage.Ran+coverage.Disabled == 0 {
		return Coverage{ID: id, Status: verdict.NotApplicable}
	}
	return coverage
}

func (s *schedule) ofRuns() Coverage {
	return s.cover(func(run *bundle.Run) verdict.Status {
		if run.Status == verdict.NotApplicable {
			return verdict.Unknown // it ran, and showed nothing
		}
		return verdict.Worst(run.Status)
	})
}

// gravity orders the states of one interval: a later run never makes it look better.
func gravity(status verdict.Status) int {
	return slices.Index([]verdict.Status{Missed, verdict.Pass, verdict.Waived, Disabled, verdict.Unknown, verdict.Fail}, status)
}

func (s *schedule) cover(statusOf func(*bundle.Run) verdict.Status) Coverage {
	var c Coverage
	states := slices.Repeat([]verdict.Status{Missed}, len(s.bounds)-1)
	last := s.bounds[0]
	for _, run := range s.runs {
		status := statusOf(run)
		slot := sort.Search(len(states), func(i int) bool { return run.Time.Before(s.bounds[i+1]) })
		if slot == len(states) || gravity(status) < 0 {
			continue
		}
		if gravity(status) > gravity(states[slot]) {
			states[slot] = status
		}
		if status != Disabled {
			c.LongestGap.widen(last, run.Time)
			last = run.Time
		}
	}
	c.LongestGap.widen(last, earlier(s.now, s.bounds[len(states)]))
	for i, state := range states {
		if state != Missed || !s.bounds[i+1].After(s.now) { // the interval under way may yet get its run
			c.count(state, s.bounds[i], s.bounds[i+1])
		}
	}
	c.Status = c.worst()
	return c
}

func (g *Gap) widen(from, to time.Time) {
	if to.Sub(from) > g.To.Sub(g.From) {
		*g = Gap{from, to, math.Round(to.Sub(from).Hours()/24*100) / 100}
	}
}

func (c *Coverage) count(state verdict.Status, from, to time.Time) {
	switch state {
	case Missed:
		c.Missed++
	case Disabled:
		c.Disabled++
	case verdict.Pass:
		c.Passed++
	case verdict.Waived:
		c.Waived++
	case verdict.Fail:
		c.Failed++
	default:
		c.Unknown++
	}
	c.Expected++
	c.Ran = c.Expected - c.Missed - c.Disabled
	if n := len(c.Calendar); n > 0 && c.Calendar[n-1].Status == state {
		c.Calendar[n-1].To = to
	} else {
		c.Calendar = append(c.Calendar, Stretch{from, to, state})
	}
}

func (c *Coverage) worst() verdict.Status {
	switch {
	case c.Failed > 0:
		return verdict.Fail
	case c.Unknown > 0, c.Missed > 0, c.Expected == 0:
		return verdict.Unknown
	case c.Waived > 0, c.Disabled > 0:
		return verdict.Waived
	}
	return verdict.Pass
}
