package period

import (
	"fmt"
	"math"
	"time"

	"assay/evidence/grounds"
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
	Grounds  grounds.Kind   `json:"grounds,omitempty"` // of its passes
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
	length := fmt.Sprintf("%g days", g.Days)
	if g.Days < 2 {
		length = fmt.Sprintf("%.1f hours", g.To.Sub(g.From).Hours())
	}
	return fmt.Sprintf("%s, from %s to %s", length, g.From.Format(minute), g.To.Format(minute))
}

// Stretch is a series of intervals with the same state. It ends just before To.
type Stretch struct {
	From    time.Time      `json:"from"`
	To      time.Time      `json:"to"`
	Status  verdict.Status `json:"status"`
	Grounds grounds.Kind   `json:"grounds,omitempty"`
}

func (g *Gap) widen(from, to time.Time) {
	if to.Sub(from) > g.To.Sub(g.From) {
		*g = Gap{from, to, math.Round(to.Sub(from).Hours()/24*100) / 100}
	}
}

// count adds the next interval.
func (c *Coverage) count(interval Stretch) {
	switch interval.Status {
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
	c.Grounds = c.Grounds.And(interval.Grounds)
	if n := len(c.Calendar); n > 0 && c.Calendar[n-1].Status == interval.Status {
		last := &c.Calendar[n-1]
		last.To, last.Grounds = interval.To, last.Grounds.And(interval.Grounds)
	} else {
		c.Calendar = append(c.Calendar, interval)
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
