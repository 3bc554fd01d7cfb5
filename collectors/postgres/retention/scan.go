package retention

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"assay/collectors/postgres/catalog"
	"assay/collectors/postgres/session"
	"assay/internal/snapshot"
)

// scan is the one query that answers every condition about a table. The server sorts the rows into groups by
// which tests they meet, so each test runs once for a row, and none but the simple ones for a row that is in order.
type scan struct {
	census  *census // nil without a floor
	whole   bool    // every row is counted, which no index can spare
	path    string  // the search path, unless the default will do
	leads   []string
	tests   []string
	tallies []tally
}

type tally struct {
	condition
	into *snapshot.Tally
}

// group is the rows that meet the same tests and lie in the same cohort.
type group struct {
	Meets  []bool // nil for rows that no condition picks
	Cohort *int64
	Rows   int64
	Oldest *float64 // in Unix seconds
	Bytes  *float64
	// The rows that had been inserted by the last run, and by this one.
	Earlier, Settled int64
}

// add registers a condition. Its tally is filled by run.
func (s *scan) add(c condition) *snapshot.Tally {
	into := &snapshot.Tally{}
	s.tallies = append(s.tallies, tally{c, into})
	if c.sql() == never {
		return into
	}
	s.leads = append(s.leads, c.anyOf...)
	for _, test := range slices.Concat([]string{or(c.anyOf...)}, c.all, c.none) {
		if test != never && test != always && !slices.Contains(s.tests, test) {
			s.tests = append(s.tests, test)
		}
	}
	return into
}

func (s *scan) sql(r *rules) string {
	var tests []string
	for _, test := range s.tests {
		tests = append(tests, "("+test+") IS TRUE")
	}
	meets, where := "ARRAY[\n    "+strings.Join(tests, ",\n    ")+"]::bool[]", "\nWHERE "+or(s.leads...)
	if s.whole {
		meets, where = "CASE WHEN "+or(s.leads...)+" THEN "+meets+" END", ""
	}
	cohort, oldest, bytes, inserted := "NULL", "NULL", "NULL", "count(*), count(*)"
	if s.census != nil {
		cohort, inserted = s.census.cohortSQL(r), s.census.insertedSQL(r)
	}
	if clock := cmp.Or(r.clock, r.inserted); clock != nil {
		oldest = "date_part('epoch', " + clock.InstantOf("min("+clock.SQL+")") + ")"
	}
	if r.Size != "" {
		bytes = "sum(" + catalog.Expression(r.relation, r.Size) + ")"
	}
	return fmt.Sprintf(`SELECT %s AS meets,
  %s::int8 AS cohort, count(*), %s::float8 AS oldest, %s::float8 AS bytes, %s
FROM %s%s
GROUP BY 1, 2`, meets, cohort, oldest, bytes, inserted, r.from(), where)
}

func (s *scan) run(ctx context.Context, r *rules) ([]group, *snapshot.Problem) {
	statement := heavy("count the rows against their retention", r.key(), s.sql(r), s.path)
	groups, problem := session.Structs[group](ctx, r.db.Session, statement)
	if problem != nil {
		return nil, problem
	}
	for _, t := range s.tallies {
		*t.into = total(r, slices.DeleteFunc(slices.Clone(groups), func(g group) bool { return !s.picks(t.condition, g) }))
		if *t.into.Rows > 0 {
			t.into.SQL = "SELECT t.* FROM " + r.from() + " WHERE " + t.sql()
		}
	}
	return groups, nil
}

func (s *scan) picks(c condition, g group) bool {
	if g.Meets == nil || c.sql() == never {
		return false
	}
	meets := func(test string) bool { return test == always || test != never && g.Meets[slices.Index(s.tests, test)] }
	return meets(or(c.anyOf...)) && !slices.ContainsFunc(c.none, meets) &&
		!slices.ContainsFunc(c.all, func(test string) bool { return !meets(test) })
}

func total(r *rules, groups []group) snapshot.Tally {
	sum := snapshot.Tally{Rows: new(int64)}
	if r.Size != "" {
		sum.Bytes = new(float64)
	}
	for _, g := range groups {
		*sum.Rows += g.Rows
		if age := daysBefore(r.db.Job.Now, g.Oldest); age != nil && (sum.OldestDays == nil || *age > *sum.OldestDays) {
			sum.OldestDays = age
		}
		if g.Bytes != nil && *g.Bytes < 1e300 && *g.Bytes > -1e300 { // JSON has no NaN
			*sum.Bytes += *g.Bytes
		}
	}
	return sum
}
