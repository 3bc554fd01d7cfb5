package retention

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"assay/collectors/postgres/catalog"
	"assay/collectors/postgres/session"
	"assay/internal/config"
	"assay/internal/snapshot"
)

// rules is one table's declaration as SQL over t. A clock is nil if it is not declared.
type rules struct {
	*config.Table
	db       *catalog.Database
	relation *snapshot.Relation
	class    *config.Class // empty if the table has none
	floor    *config.Class // of the table's and its columns' classes, the one that keeps rows longest; or nil

	// Set by resolve.
	resolved                    bool
	problem                     *snapshot.Problem
	joins                       string // follows the table in FROM
	clock, inserted, mark, keep *catalog.Clock
	rows                        *limit
	columns                     []*limit
}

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

// newRules gives a table that resembles a declared one that table's rules, so that it is at least looked at.
func newRules(db *catalog.Database, relation *snapshot.Relation) *rules {
	declared := relation.Declared
	if relation.Resembles != "" {
		declared = db.Facts.Relations[relation.Resembles].Declared
	}
	r := &rules{Table: cmp.Or(declared, &config.Table{}), db: db, relation: relation}
	if made := relation.Column(r.InsertedAt); made != nil && made.BaseType == "date" { // only by the next day is the row surely there
		r.Table = new(*r.Table)
		r.InsertedAt = "t." + session.Ident(made.Name) + " + 1"
	}
	classes := db.Job.Config.Classes
	r.class = cmp.Or(classes[r.Class], &config.Class{})
	r.raiseFloor(r.class)
	for _, column := range sortedKeys(r.Columns) {
		r.raiseFloor(classes[r.Columns[column]])
	}
	return r
}

func (r *rules) raiseFloor(class *config.Class) {
	if hasFloor(class) && (r.floor == nil || floorAt(class, r.db.Job.Now).Before(floorAt(r.floor, r.db.Job.Now))) {
		r.floor = class
	}
}

func hasFloor(class *config.Class) bool {
	return class != nil && (class.KeepForever || !class.MinAge.IsZero())
}

// floorAt is the earliest clock of the rows that must still be there.
func floorAt(class *config.Class, now time.Time) time.Time {
	if class.KeepForever {
		return time.Time{}
	}
	return class.MinAge.Before(now)
}

func (r *rules) limited() bool { return r.rowsLimited() || len(r.limitedColumns()) > 0 }

func (r *rules) rowsLimited() bool {
	return !r.class.MaxAge.IsZero() || r.ExpiresAt != "" || r.Period != ""
}

func (r *rules) limitedColumns() (names []string) {
	for _, name := range sortedKeys(r.Columns) {
		if class := r.Columns[name]; class != r.Class && !r.db.Job.Config.Classes[class].MaxAge.IsZero() {
			names = append(names, name)
		}
	}
	return names
}

// written lists the settings that may be SQL.
func (r *rules) written() []string {
	return append([]string{r.Clock, r.InsertedAt, r.Exempt, r.ExpiresAt, r.Period, r.DeletedAt, r.DeleteEarly}, r.KeepUntil...)
}

func (r *rules) key() string { return catalog.KeyOf(r.relation) }

func (r *rules) from() string { return r.db.From(r.relation) + r.joins }

// family is the key of the topmost table that has the very same declaration.
func (r *rules) family() string {
	head := r.relation
	for head.Governor != nil {
		governor := r.db.Facts.Relations[head.Governor.Relation]
		if governor.Declared != head.Declared || governor.Kind == "foreign" {
			break
		}
		head = governor
	}
	return catalog.KeyOf(head)
}

// statement is a query over the table's rows, which may use its settings and the other declared SQL.
func (r *rules) statement(purpose, sql string, other ...string) session.Statement {
	statement := heavy(purpose, r.key(), sql, r.db.SearchPath(r.relation, append(r.written(), other...)...))
	// A subquery over a foreign table may miss what would make a row due. A foreign partition is judged by itself.
	statement.OwnRows = slices.ContainsFunc(r.written(), subquery.MatchString) && r.db.OwnRows(r.relation) == ""
	return statement
}

// resolve checks the settings against the catalog, once. Without a clock, the limits that need one are left out.
func (r *rules) resolve(ctx context.Context) *snapshot.Problem {
	if !r.resolved {
		r.resolved, r.problem = true, r.translate(ctx)
	}
	return r.problem
}

func (r *rules) translate(ctx context.Context) *snapshot.Problem {
	problem := session.Check(r.test(r.Exempt) + r.test(r.DeleteEarly)) // expiry-sql prints these without running them
	relation := *r.relation
	relation.Declared = r.Table
	timeOf := func(setting, written string) (clock *catalog.Clock) {
		if written != "" && problem == nil {
			clock, problem = r.db.Time(ctx, &relation, setting, written)
		}
		return clock
	}
	r.clock, r.inserted, r.mark = timeOf("clock", r.Clock), timeOf("inserted_at", r.InsertedAt), timeOf("deleted_at", r.DeletedAt)
	expires := timeOf("expires_at", r.ExpiresAt)
	var keeps []string
	for _, written := range r.KeepUntil {
		if until := timeOf("keep_until", written); until != nil {
			keeps = append(keeps, until.Instant())
		}
	}
	if problem != nil {
		return problem
	}
	if keeps != nil {
		r.keep = &catalog.Clock{SQL: "greatest(" + strings.Join(keeps, ", ") + ")"}
	}
	if r.clock != nil {
		r.clock.SQL = r.once("clock", r.clock.SQL)
		r.limitColumns()
	}
	return r.limitRows(ctx, expires)
}

var subquery = regexp.MustCompile(`(?i)\bselect\b`)

// once has a subquery run one time for each row, however many conditions use it.
func (r *rules) once(name, sql string) string {
	if !strings.HasPrefix(sql, "(") || !subquery.MatchString(sql) {
		return sql
	}
	r.joins += fmt.Sprintf(" LEFT JOIN LATERAL (SELECT %s OFFSET 0) assay_%[2]s(assay_%[2]s) ON true", sql, name)
	return "assay_" + name + ".assay_" + name
}

func (r *rules) limitRows(ctx context.Context, expires *catalog.Clock) *snapshot.Problem {
	if !r.rowsLimited() || r.clock == nil && (!r.class.MaxAge.IsZero() || r.Period != "") {
		return nil
	}
	r.rows = &limit{class: r.class, filled: always}
	if !r.class.MaxAge.IsZero() {
		r.rows.deadlines = append(r.rows.deadlines, deadline{r.clock, r.class.MaxAge})
	}
	if r.Period != "" {
		kind, problem := r.db.TypeOf(ctx, r.relation, "period", r.Period)
		period := r.once("period", catalog.Expression(r.relation, r.Period))
		switch {
		case problem != nil:
			return problem
		case catalog.IsNumber(kind):
			period += "::float8 * interval '1 day'"
		case kind != "interval":
			return &snapshot.Problem{Cause: "period has the type " + kind, Remedy: "Let it give a number of days, or an interval."}
		}
		r.rows.deadlines = append(r.rows.deadlines, deadline{clock: &catalog.Clock{SQL: plus(r.clock.Instant(), period)}})
	}
	if expires != nil {
		expires.SQL = r.once("expires_at", expires.SQL)
		r.rows.deadlines = append(r.rows.deadlines, deadline{clock: expires})
	}
	return nil
}

func (r *rules) limitColumns() {
	for _, name := range r.limitedColumns() {
		class, filled := r.db.Job.Config.Classes[r.Columns[name]], never // a child may lack its parent's column
		if r.relation.Column(name) != nil {
			value := "t." + session.Ident(name)
			filled = value + " IS DISTINCT FROM NULL"                               // IS NOT NULL is false of a composite with one NULL field
			if pattern := session.Literal(string(r.Tombstone)); r.Tombstone != "" { // an inet has two spellings
				filled = fmt.Sprintf(`(%s AND concat(%[2]s) COLLATE "C" !~ %[3]s AND %[2]s::text COLLATE "C" !~ %[3]s)`, filled, value, pattern)
			}
		}
		r.columns = append(r.columns, &limit{class: class, column: name, filled: filled, deadlines: []deadline{{r.clock, class.MaxAge}}})
	}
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

// test is a setting that is a boolean column or SQL.
func (r *rules) test(written string) string {
	if written == "" {
		return never
	}
	return catalog.Expression(r.relation, written)
}

// existedAt is true of a row that was there at the instant. One whose clock is NULL does not count: it may get a later one.
func (r *rules) existedAt(instant time.Time) string {
	switch {
	case r.inserted != nil:
		return not(r.inserted.Since(instant))
	case r.clock != nil:
		return r.clock.Before(instant)
	}
	return always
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

// lacksClock reports whether resolve had to leave out a limit.
func (r *rules) lacksClock() bool {
	return r.rowsLimited() && r.rows == nil || len(r.limitedColumns()) > len(r.columns)
}

func (r *rules) purgeAfter() config.Duration { return cmp.Or(r.PurgeAfter, r.class.Grace) }
