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
	leads   []string
	tests   []string
	tallies []tally
}

type tally struct {
	condition
	into *snapshot.Tally
}

// group is the rows that meet the same tests and lie in the same bucket of the census.
type group struct {
	Meets  []bool // nil for rows that no condition picks
	Bucket int
	Rows   int64
	Oldest *float64 // in Unix seconds
	Bytes  *float64
	count
	Running []string // the transactions whose rows the scan could not see yet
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

// A standby's snapshot shows only the oldest open transaction.
const runningSQL = `ARRAY(SELECT id::xid::text FROM pg_current_snapshot() s,
  LATERAL (SELECT pg_snapshot_xip(s) UNION SELECT pg_snapshot_xmin(s)) running(id) WHERE id < pg_snapshot_xmax(s))`

func (s *scan) sql(r *rules) string {
	var tests []string
	for _, test := range s.tests {
		tests = append(tests, "("+test+") IS TRUE")
	}
	meets, from := "ARRAY[\n    "+strings.Join(tests, ",\n    ")+"]::bool[]", r.from()
	if s.whole {
		meets = "CASE WHEN " + or(s.leads...) + " THEN " + meets + " END"
	} else {
		from += "\n  WHERE " + or(s.leads...)
	}
	clock, oldest, size := "NULL", "NULL", "NULL::float8"
	if c := cmp.Or(r.clock, r.inserted); c != nil {
		clock, oldest = c.SQL, "date_part('epoch', "+c.InstantOf("min(clock)")+")"
	}
	if r.Size != "" {
		size = catalog.Expression(r.relation, r.Size)
	}
	names, values := "meets, clock, size", []string{meets, clock, size}
	bucket, counts, running := "0", "0, 0, 0", "NULL::text[]"
	if c := s.census; c != nil {
		names += ", bucket, inserted, print"
		values = append(values, c.bucketSQL(r), cmp.Or(r.inserted, &catalog.Clock{SQL: "NULL"}).SQL, c.identity.hashSQL(r))
		bucket, counts, running = "bucket", c.countsSQL(r), runningSQL
	}
	return fmt.Sprintf("SELECT meets, %s, count(*), %s::float8, sum(size)::float8, %s, %s\nFROM %s r(%s)\nGROUP BY 1, 2",
		bucket, oldest, counts, running, fewGroups(from, values...), names)
}

func (s *scan) run(ctx context.Context, r *rules, holdQueries []string) ([]group, *snapshot.Problem) {
	statement := r.statement("count the rows against their retention", s.sql(r), holdQueries...)
	if s.census != nil {
		statement.Args = []any{s.census.edgeTimes()}
	}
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

// fewGroups is a subquery for the values of each row, to be grouped. The planner expects as many groups as a column has
// values, and then reads with one process and a huge hash table; the empty branch hides the column from it.
func fewGroups(from string, values ...string) string {
	return fmt.Sprintf("(SELECT %s\n  FROM %s\n  UNION ALL SELECT NULL%s FROM pg_catalog.pg_am WHERE false)",
		strings.Join(values, ",\n  "), from, strings.Repeat(", NULL", len(values)-1))
}

// heavy is a statement that groups many rows into few, which a sort would spill to disk, and looks holds up by hash.
func heavy(purpose, subject, sql, path string) session.Statement {
	settings := map[string]string{"enable_sort": "off", "work_mem": "32MB"}
	if path != "" {
		settings["search_path"] = path
	}
	return session.Statement{Purpose: purpose, Subject: subject, SQL: sql, Settings: settings}
}
