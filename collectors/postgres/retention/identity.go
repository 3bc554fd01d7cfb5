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

// identity is what tells one row from another, so that a backdated row cannot stand in for a lost one.
type identity struct {
	columns []string // none: the clock
	keyed   bool     // they are surrogate keys, which no update changes
	broken  bool     // a member of the family lacks one of them
}

// identityOf is the same for a whole family. It prefers the integers and UUIDs of the primary key or of a column id,
// then the clock, and then any primary key or the whole row. It is nil where inserted_at tells new rows from old.
func identityOf(r *rules) *identity {
	head := r.db.Facts.Relations[r.family()]
	keys := slices.Clone(head.PrimaryKey)
	if len(keys) == 0 {
		keys = []string{"id"}
	}
	keys = slices.DeleteFunc(keys, func(name string) bool { return hashOfKey(head, name) == "" })
	switch {
	case r.InsertedAt != "":
		return nil
	case len(keys) > 0:
		return &identity{columns: keys, keyed: true}
	case r.Clock != "":
		return &identity{}
	case len(head.PrimaryKey) > 0:
		return &identity{columns: head.PrimaryKey}
	}
	id := &identity{}
	for _, column := range head.Columns {
		id.columns = append(id.columns, column.Name)
	}
	return id
}

// hashOfKey is "" unless the column is an integer or a UUID. Stored hash indexes keep the server from changing these functions.
func hashOfKey(relation *snapshot.Relation, name string) string {
	switch column := relation.Column(name); {
	case column == nil || column.Array:
	case column.BaseType == "uuid":
		return "uuid_hash(t." + session.Ident(name) + ")"
	case slices.Contains([]string{"int2", "int4", "int8"}, column.BaseType):
		return "hashint8(t." + session.Ident(name) + ")"
	}
	return ""
}

// admit checks that a member of the family has the columns.
func (id *identity) admit(relation *snapshot.Relation) {
	lacks := func(name string) bool {
		return relation.Column(name) == nil || id.keyed && hashOfKey(relation, name) == ""
	}
	if id != nil && slices.ContainsFunc(id.columns, lacks) {
		id.broken = true
	}
}

// name is the same in two runs only if their fingerprints can be compared: by the same columns, under the same signing key.
func (id *identity) name(db *catalog.Database) string {
	if id == nil || id.broken {
		return ""
	}
	return pseudonym(db, fmt.Sprintf("identity %q %v", id.columns, id.keyed))
}

// fingerprint is keyed, since the sum of a few rows' hashes would give their keys away.
func fingerprint(db *catalog.Database, sum int64) string {
	return pseudonym(db, fmt.Sprint("rows ", sum))
}

// lasts reports whether a row of the cohort keeps its identity. In the open one, a clock may yet be set.
func (id *identity) lasts(cohort snapshot.Cohort) bool { return id.keyed || cohort.Until != openEnd }

func (id *identity) hashSQL(r *rules) string {
	switch {
	case id == nil || id.broken:
		return "0"
	case id.keyed:
		var hashes []string
		for _, name := range id.columns {
			hashes = append(hashes, hashOfKey(r.relation, name))
		}
		return strings.Join(hashes, " # ")
	case r.clock != nil:
		return "hash_array(ARRAY[" + r.clock.Instant() + "])"
	}
	return "hashtext(" + id.rowSQL() + `::text COLLATE "C")`
}

func (id *identity) rowSQL() string {
	var columns []string
	for _, name := range id.columns {
		columns = append(columns, "t."+session.Ident(name))
	}
	return "ROW(" + strings.Join(columns, ", ") + ")"
}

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
  SELECT cohort, print, row_number() OVER (PARTITION BY cohort ORDER BY arrival) AS place
  FROM (%s) r(cohort, print, arrival) WHERE cohort > 0
) ranked WHERE place <= ($3::int8[])[cohort] GROUP BY 1`

// findAmongNew looks, in cohorts that have gained rows, for those that they had. If the first so many in some order
// have the remembered fingerprint, they are all there.
func (c *census) findAmongNew(ctx context.Context, cohorts []snapshot.Cohort) *snapshot.Problem {
	for order := range c.identity.arrivals(c.members[0]) {
		if len(cohorts) == 0 {
			break
		}
		sums, problem := session.Structs[struct{ Cohort, Print int64 }](ctx, c.db.Session, c.firstRows(cohorts, order))
		if problem != nil {
			return problem
		}
		for _, sum := range sums {
			if cohort := &cohorts[sum.Cohort-1]; fingerprint(c.db, sum.Print) == cohort.Print {
				cohort.Rows = 0
			}
		}
		cohorts = slices.DeleteFunc(cohorts, func(cohort snapshot.Cohort) bool { return cohort.Rows == 0 })
	}
	if len(cohorts) == 0 {
		return nil
	}
	return &snapshot.Problem{
		Cause:  fmt.Sprintf("%d rows that the last run counted cannot be told from newer ones of the same age, so some may have gone", rowsIn(cohorts)),
		Remedy: "Check that none was deleted. Name the time of insertion with inserted_at, or give the table a serial primary key.",
	}
}

func (c *census) firstRows(cohorts []snapshot.Cohort, order int) session.Statement {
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
		queries = append(queries, fmt.Sprintf("SELECT ($2::int4[])[%s], %s, %s FROM %s t%s WHERE %s",
			c.bucketSQL(r), c.identity.hashSQL(r), c.identity.arrivals(r)[order], catalog.Table(r.relation), r.joins, where))
	}
	head := c.members[0]
	statement := head.statement("tell the counted rows from newer ones", fmt.Sprintf(firstRowsSQL, strings.Join(queries, "\n  UNION ALL ")))
	statement.Args = []any{c.edgeTimes(), cohortOf, rows}
	return statement
}
