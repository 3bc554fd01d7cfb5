package retention

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"assay/collectors/postgres/catalog"
	"assay/collectors/postgres/session"
	"assay/internal/snapshot"
)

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

// lacksClock reports whether resolve had to leave out a limit.
func (r *rules) lacksClock() bool {
	return r.rowsLimited() && r.rows == nil || len(r.limitedColumns()) > len(r.columns)
}
