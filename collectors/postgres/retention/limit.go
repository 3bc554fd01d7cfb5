package retention

import (
	"assay/collectors/postgres/catalog"
	"assay/internal/config"
)

// limit says when a row, or one column's value, has to be gone: at the earliest of its deadlines.
type limit struct {
	class     *config.Class
	column    string
	filled    string     // there is something to remove
	deadlines []deadline // a row without the first can never expire
}

type deadline struct {
	clock  *catalog.Clock
	period config.Duration
}

// past lists the ways in which the limit, and then the grace, can have run out.
func (l *limit) past(now moment, grace config.Duration) (tests []string) {
	for _, d := range l.deadlines {
		tests = append(tests, and(now.passed(d.clock, grace, d.period), l.filled))
	}
	return tests
}

// dated is true of a row that has a real time to expire by.
func (l *limit) dated() string { return "isfinite(" + l.deadlines[0].clock.Instant() + ")" }

func (d deadline) instant() string {
	if d.period.IsZero() {
		return d.clock.Instant()
	}
	return plus(d.clock.Instant(), interval(d.period))
}

// exempt is true of a row that may stay although it is past its limit.
func (r *rules) exempt(now moment, grace config.Duration) string {
	if r.keep == nil {
		return r.test(r.Exempt)
	}
	return or(r.test(r.Exempt), "NOT "+now.passed(r.keep, grace))
}

// pastFloor is true of a row that no floor keeps any longer.
func (r *rules) pastFloor(now moment) string {
	switch {
	case r.floor == nil:
		return always
	case r.floor.KeepForever || r.clock == nil:
		return never
	}
	return now.passed(r.clock, r.floor.MinAge)
}

// floorEndsBy is true of a row whose floor has ended by the instant.
func (r *rules) floorEndsBy(instant string) string {
	switch {
	case r.floor == nil:
		return always
	case r.floor.KeepForever:
		return never
	}
	return deadline{r.clock, r.floor.MinAge}.instant() + " <= " + instant
}

// floorKnown is false where a floor has no clock to count from.
func (r *rules) floorKnown() bool { return r.floor == nil || r.floor.KeepForever || r.clock != nil }

// keptByFloor is false of a row with no clock: nothing shows that it has to stay.
func keptByFloor(r *rules, now moment) string {
	if past := r.pastFloor(now); past != always && past != never {
		return "NOT " + past
	}
	return not(r.pastFloor(now))
}

func dueWhenMarked(r *rules) string {
	marked := r.mark.Instant()
	tests := []string{r.floorEndsBy(marked), not(r.test(r.Exempt))}
	if r.keep != nil {
		tests = append(tests, not(r.keep.SQL+" > "+marked))
	}
	if r.rows != nil {
		var due []string
		for _, d := range r.rows.deadlines {
			due = append(due, d.instant()+" <= "+marked)
		}
		tests = append(tests, or(due...))
	}
	return and(tests...)
}

// belowFloor picks the rows whose own period or deadline would remove them too soon.
func belowFloor(r *rules) condition {
	c := condition{none: []string{r.test(r.Exempt)}}
	for _, d := range r.rows.deadlines {
		if d.period.IsZero() {
			c.anyOf = append(c.anyOf, and(d.clock.SQL+" IS NOT NULL", not(r.floorEndsBy(d.instant()))))
		}
	}
	if r.keep != nil {
		c.none = append(c.none, and(r.keep.SQL+" IS NOT NULL", r.floorEndsBy(r.keep.SQL)))
	}
	return c
}
