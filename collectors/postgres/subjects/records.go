package subjects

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

// Records are the rows that make up a kind's ledger, holds and receipts, which rightly name erased subjects.
type Records struct {
	Ledger []*snapshot.Relation // where the requests are stored
	rows   map[*snapshot.Relation][]string
}

const everyRow = "true"

// Whole reports whether a relation holds nothing else.
func (r Records) Whole(relation *snapshot.Relation) bool {
	return slices.Contains(r.rows[relation], everyRow)
}

// Others is the condition on t that leaves the records out.
func (r Records) Others(relation *snapshot.Relation) string {
	if r.rows[relation] == nil {
		return everyRow
	}
	return "(" + strings.Join(r.rows[relation], " OR ") + ") IS NOT TRUE"
}

// recordQuery is a declared query, with the name of its time column.
type recordQuery struct{ setting, sql, time string }

// Records asks the planner what the declared queries read. A record is a row that gives such a query its time and
// passes its filter: so a table that is merely joined is none, nor the rest of an event log that holds the requests.
// The key's table, and one that declares its subject, have none.
func (k *Kind) Records(ctx context.Context) (Records, *snapshot.Problem) {
	records := Records{rows: map[*snapshot.Relation][]string{}}
	for _, query := range []recordQuery{
		{"erasures", k.Erasures, "requested_at"}, {"holds", k.Holds, "started_at"}, {"receipts", k.Receipts, "completed_at"},
	} {
		origins, problem := k.origins(ctx, query)
		if problem != nil {
			return records, problem
		}
		for _, from := range origins {
			relation := k.db.Facts.Relations[catalog.Key(from.Schema, from.Relation)]
			if relation == nil {
				continue
			}
			relation = cmp.Or(k.db.Facts.Relations[relation.ScannedWith], relation)
			if query.setting == "erasures" {
				records.Ledger = append(records.Ledger, relation)
			}
			declared, _ := k.Declared(relation)
			condition := query.condition(from)
			if condition != "" && len(declared) == 0 && !k.HasKey(relation) && !slices.Contains(records.rows[relation], condition) {
				records.rows[relation] = append(records.rows[relation], condition)
			}
		}
	}
	return records, nil
}

func (k *Kind) origins(ctx context.Context, query recordQuery) ([]origin, *snapshot.Problem) {
	if query.sql == "" {
		return nil, nil
	}
	columns, problem := k.describe(ctx, query.setting, query.sql, query.time)
	if problem != nil {
		return nil, problem
	}
	plan, problem := k.plan(ctx, query.setting, session.Enclose(query.sql))
	if problem != nil {
		return nil, about(query.setting, problem)
	}
	return trail{root: plan, column: columns[query.time].place}.origins(plan), nil
}

// condition is true of the rows of t that the query draws on. A join may pick among them too, as when the kinds of
// event have a table of their own; the times that come out then show which it picked. Receipts can be too many for that.
func (q recordQuery) condition(from origin) string {
	filter := from.filter()
	if filter == "" || from.joinedColumn == "" || q.setting == "receipts" {
		return filter
	}
	return fmt.Sprintf("%s AND t.%s IN (SELECT q.%s FROM %s q)", filter, from.joinedColumn, q.time, session.Enclose(q.sql))
}
