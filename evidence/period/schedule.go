package period

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"assay/evidence/bundle"
	"assay/evidence/grounds"
	"assay/internal/verdict"
)

// schedule is the runs that count, in order of time, with the intervals that expect one.
type schedule struct {
	runs       []*bundle.Run
	bounds     []time.Time // the start of each interval, and the end of the last
	through    time.Time   // the end of the period, or now
	unfinished bool        // a run is yet to be due, or whole days lie ahead
}

func newSchedule(span Span, runs []*bundle.Run, now time.Time) (*schedule, error) {
	bounds, err := span.slots(now)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(runs, func(a, b *bundle.Run) int { return a.Time.Compare(b.Time) })
	n := len(bounds) - 1
	daysAhead := now.Before(span.end.AddDate(0, 0, -1)) // one run of a long interval does not speak for those
	s := &schedule{runs: runs, bounds: bounds, through: earlier(now, span.end), unfinished: daysAhead || bounds[n].Before(span.end)}
	var latest time.Time
	if len(runs) > 0 {
		latest = runs[len(runs)-1].Time
	}
	switch {
	case n == 0 || !latest.Before(bounds[n-1]):
	case bounds[n].After(now): // the interval under way may yet get its run
		s.bounds, s.unfinished = bounds[:n], true
	case span.every.After(bounds[n-1]).After(span.end) && !span.every.After(latest).Before(span.end):
		// The period cuts the last interval short, before its run was due.
		s.bounds = bounds[:n]
	}
	return s, nil
}

func (s *schedule) ofControl(id string) Coverage {
	coverage := s.cover(func(run *bundle.Run) (verdict.Status, grounds.Kind) {
		switch status, present := run.Controls[id]; {
		case slices.Contains(run.Disabled, id):
			return Disabled, ""
		case present:
			return verdict.Worst(status), cmp.Or(run.Grounds[id], grounds.Tested)
		}
		return verdict.NotApplicable, ""
	})
	coverage.ID = id
	if coverage.Ran+coverage.Disabled == 0 {
		return Coverage{ID: id, Status: verdict.NotApplicable}
	}
	return coverage
}

func (s *schedule) ofRuns() Coverage {
	return s.cover(func(run *bundle.Run) (verdict.Status, grounds.Kind) {
		if run.Status == verdict.NotApplicable {
			return verdict.Unknown, "" // it ran, and showed nothing
		}
		return verdict.Worst(run.Status), ""
	})
}

// gravity orders the states of one interval: a later run never makes it look better.
func gravity(status verdict.Status) int {
	return slices.Index([]verdict.Status{Missed, verdict.Pass, verdict.Waived, Disabled, verdict.Unknown, verdict.Fail}, status)
}

func (s *schedule) cover(resultOf func(*bundle.Run) (verdict.Status, grounds.Kind)) Coverage {
	var c Coverage
	states := slices.Repeat([]verdict.Status{Missed}, len(s.bounds)-1)
	restsOn := make([]grounds.Kind, len(states))
	last := s.bounds[0]
	for _, run := range s.runs {
		status, kind := resultOf(run)
		slot := sort.Search(len(states), func(i int) bool { return run.Time.Before(s.bounds[i+1]) })
		if slot == len(states) || gravity(status) < 0 {
			continue
		}
		if gravity(status) > gravity(states[slot]) {
			states[slot] = status
		}
		restsOn[slot] = restsOn[slot].And(kind)
		if status != Disabled {
			c.LongestGap.widen(last, run.Time)
			last = run.Time
		}
	}
	c.LongestGap.widen(last, s.through)
	for i, state := range states {
		interval := Stretch{From: s.bounds[i], To: s.bounds[i+1], Status: state}
		if state == verdict.Pass {
			interval.Grounds = restsOn[i]
		}
		c.count(interval)
	}
	c.Status = c.worst()
	return c
}
