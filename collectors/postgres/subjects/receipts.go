package subjects

import (
	"math"
	"slices"
	"time"

	"assay/internal/config"
	"assay/internal/snapshot"
)

// convergence measures how long each copy took over each request. Times are Unix microseconds.
type convergence struct {
	copies      []string
	missing     []int64
	hours       []float32
	now, since  int64
	patienceEnd int64 // a request from before it is late in any copy that is not done
}

func newConvergence(subject *config.Subject, now time.Time) convergence {
	window, patience := subject.ConvergeWindow, subject.ConvergeP99
	if window.IsZero() {
		window = config.Duration{Months: 12}
	}
	for _, fallback := range []config.Duration{subject.ConvergeWorst, subject.Deadline} {
		if patience.IsZero() {
			patience = fallback
		}
	}
	return convergence{
		copies: subject.Copies, missing: make([]int64, len(subject.Copies)),
		now: now.UnixMicro(), since: window.Before(now).UnixMicro(), patienceEnd: patience.Before(now).UnixMicro(),
	}
}

// add counts an open copy at its age once that is too long: left out, the slowest would never show, and counted
// from the start, young requests would flatter the figures. The time runs from the end of the last hold.
func (c *convergence) add(r *ledgerRow, due bool) {
	if !r.requested.Valid {
		return
	}
	start := max(r.requested.Int64, r.released.Int64)
	for i, completed := range r.completed {
		if due && !completed.Valid {
			c.missing[i]++
		}
		switch {
		case completed.Valid && completed.Int64 >= c.since:
			c.measure(completed.Int64 - start)
		case !completed.Valid && !r.held && start < c.patienceEnd:
			c.measure(c.now - start)
		}
	}
}

func (c *convergence) measure(micros int64) {
	c.hours = append(c.hours, float32((time.Duration(max(micros, 0)) * time.Microsecond).Hours()))
}

func (c *convergence) facts() *snapshot.Receipts {
	facts := &snapshot.Receipts{Missing: map[string]int64{}, Measured: int64(len(c.hours))}
	for i, name := range c.copies {
		facts.Missing[name] = c.missing[i]
	}
	if n := len(c.hours); n > 0 {
		slices.Sort(c.hours)
		roundUp := func(hours float32) float64 { return math.Ceil(float64(hours*100)) / 100 }
		facts.P99Hours, facts.WorstHours = roundUp(c.hours[(99*n+99)/100-1]), roundUp(c.hours[n-1])
	}
	return facts
}
