package retention

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"assay/collectors/postgres/catalog"
	"assay/collectors/postgres/session"
	"assay/internal/snapshot"
)

// arrivals lists the orders in which a table's old rows may come before its new ones.
func (id *identity) arrivals(r *rules) (orders []string) {
	if r.clock != nil {
		orders = append(orders, r.clock.Instant())
	}
	if id.keyed {
		orders = append(orders, id.rowSQL())
	}
	return append(orders, "-age(t.xmin)::int8")
}

// $2 gives the cohort of each bucket that is in question, and $3 the rows that each cohort had.
const firstRowsSQL = `SELECT cohort, coalesce(sum(print), 0) FROM (
  SELECT cohort, print, row_number() OVER (PARTITION BY cohort ORDER BY late, arrival) AS place
  FROM (%s) r(cohort, print, late, arrival) WHERE cohort > 0
) ranked WHERE place <= ($3::int8[])[cohort] GROUP BY 1`

// findAmongNew looks, in cohorts that have gained rows, for those that they had. If the first so many in some order
// have the remembered fingerprint, they are all there.
func (c *census) findAmongNew(ctx context.Context, cohorts []snapshot.Cohort) *snapshot.Problem {
	for _, late := range c.latecomers() {
		for order := range c.identity.arrivals(c.members[0]) {
			if len(cohorts) == 0 {
				return nil
			}
			sums, problem := session.Structs[struct{ Cohort, Print int64 }](ctx, c.db.Session, c.firstRows(cohorts, late, order))
			if problem != nil {
				return problem
			}
			found := map[snapshot.Cohort]bool{}
			for _, sum := range sums {
				cohort := cohorts[sum.Cohort-1]
				found[cohort] = fingerprint(c.db, sum.Print) == cohort.Print
			}
			cohorts = slices.DeleteFunc(cohorts, func(cohort snapshot.Cohort) bool { return found[cohort] })
		}
	}
	if len(cohorts) == 0 {
		return nil
	}
	return &snapshot.Problem{
		Cause: fmt.Sprintf("the rows that the last run counted (%d) cannot be told from newer ones of the same age, so some may have gone",
			rowsIn(cohorts)),
		Remedy: "Check that none was deleted. Name the time of insertion with inserted_at, or give the table a serial primary key.",
	}
}

// latecomers lists tests for the rows to put last. One that committed after the last count may come before the counted
// ones in every order; but its transaction may as well have changed one of those.
func (c *census) latecomers() []string {
	if len(c.last.Running) == 0 {
		return []string{never}
	}
	return []string{"t.xmin = ANY (" + session.Literal("{"+strings.Join(c.last.Running, ",")+"}") + "::xid[])", never}
}

func (c *census) firstRows(cohorts []snapshot.Cohort, late string, order int) session.Statement {
	cohortOf, rows := make([]int32, len(c.edges)), make([]int64, len(cohorts))
	for i, cohort := range cohorts {
		rows[i] = cohort.Rows
		for first, end := c.span(cohort.From, cohort.Until); first < end; first++ {
			cohortOf[first] = int32(i + 1)
		}
	}
	var queries []string
	for _, r := range c.members {
		where := cmp.Or(c.db.OwnRows(r.relation), always)
		if r.clock != nil && !c.class.KeepForever { // which an index can serve
			where = and(where, or(r.clock.Since(time.UnixMilli(cohorts[0].From)), r.clock.SQL+" IS NULL"))
		}
		queries = append(queries, fmt.Sprintf("SELECT ($2::int4[])[%s], %s, %s, %s FROM %s t%s WHERE %s",
			c.bucketSQL(r), c.identity.hashSQL(r), late, c.identity.arrivals(r)[order], catalog.Table(r.relation), r.joins, where))
	}
	head := c.members[0]
	statement := head.statement("tell the counted rows from newer ones", fmt.Sprintf(firstRowsSQL, strings.Join(queries, "\n  UNION ALL ")))
	statement.Args = []any{c.edgeTimes(), cohortOf, rows}
	return statement
}
