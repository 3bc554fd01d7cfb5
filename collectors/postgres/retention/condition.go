package retention

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"assay/collectors/postgres/catalog"
	"assay/internal/config"
)

// SQL for a test that a declaration does not call for.
const (
	never  = "false"
	always = "true"
)

// condition picks rows t. Each part is SQL that may be NULL, which counts as false.
type condition struct {
	anyOf []string // kept simple, so that an index or a partition key can serve them
	all   []string
	none  []string
}

func (c condition) sql() string {
	parts := append([]string{or(c.anyOf...)}, c.all...)
	for _, test := range c.none {
		parts = append(parts, not(test))
	}
	return and(parts...)
}

func or(tests ...string) string { return join(tests, " OR ", never, always) }

func and(tests ...string) string { return join(tests, " AND ", always, never) }

func join(tests []string, operator, neutral, decisive string) string {
	var kept []string
	for _, test := range tests {
		if test != neutral && !slices.Contains(kept, test) {
			kept = append(kept, test)
		}
	}
	switch {
	case slices.Contains(kept, decisive):
		return decisive
	case len(kept) == 0:
		return neutral
	case len(kept) == 1:
		return kept[0]
	}
	return "(" + strings.Join(kept, operator) + ")"
}

func not(test string) string {
	switch test {
	case never:
		return always
	case always:
		return never
	}
	return "(" + test + ") IS NOT TRUE"
}

// moment is the now of a condition: a literal for evidence, or an expression for SQL that is run again and again.
type moment interface {
	sql() string
	// passed is true where the clock lies before the moment less each of the periods in turn.
	passed(clock *catalog.Clock, periods ...config.Duration) string
}

type fixed time.Time

func (f fixed) sql() string { return catalog.Timestamp(time.Time(f)) }

func (f fixed) passed(clock *catalog.Clock, periods ...config.Duration) string {
	cutoff := time.Time(f)
	for _, period := range periods {
		cutoff = period.Before(cutoff)
	}
	return clock.Before(cutoff)
}

// running is SQL for a timestamptz, in a session whose zone is UTC.
type running string

func (r running) sql() string { return string(r) }

func (r running) passed(clock *catalog.Clock, periods ...config.Duration) string {
	cutoff := string(r)
	for _, period := range periods {
		switch {
		case period.Months > 0: // as Duration.Before: a day that the earlier month lacks gives the end of that month
			month := "date_trunc('month', " + cutoff + ")"
			cutoff = fmt.Sprintf("least(%[1]s - %[2]s + (%[3]s - %[1]s), %[1]s - %[2]s + interval '1 month')", month, interval(period), cutoff)
		case period.Seconds > 0:
			cutoff = "(" + cutoff + " - " + interval(period) + ")"
		}
	}
	return clock.SQL + " < " + clock.ValueOf(cutoff)
}

func interval(period config.Duration) string {
	switch {
	case period.Months > 0:
		return fmt.Sprintf("interval '%d months'", period.Months)
	case period.Seconds%86400 == 0:
		return fmt.Sprintf("interval '%d days'", period.Seconds/86400)
	}
	return fmt.Sprintf("interval '%d seconds'", period.Seconds)
}

// plus adds an interval to a timestamptz by the UTC calendar, whatever the session's zone.
func plus(instant, interval string) string {
	return fmt.Sprintf("((%s AT TIME ZONE 'UTC' + %s) AT TIME ZONE 'UTC')", instant, interval)
}
