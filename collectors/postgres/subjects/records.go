package subjects

import (
	"cmp"
	"context"
	"regexp"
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

// Records asks the planner what the declared queries read. A record is a row that gives such a query its time and
// passes its filter: so a table that is merely joined is none, nor the rest of an event log that holds the requests.
// The key's table, and one that declares its subject, have none.
func (k *Kind) Records(ctx context.Context) (Records, *snapshot.Problem) {
	records := Records{rows: map[*snapshot.Relation][]string{}}
	for _, query := range []struct{ setting, sql, time string }{
		{"erasures", k.Erasures, "requested_at"}, {"holds", k.Holds, "started_at"}, {"receipts", k.Subject.Receipts, "completed_at"},
	} {
		if query.sql == "" {
			continue
		}
		columns, problem := k.describe(ctx, query.setting, query.sql, query.time)
		if problem != nil {
			return records, problem
		}
		plan, problem := k.plan(ctx, query.setting, session.Enclose(query.sql))
		if problem != nil {
			return records, about(query.setting, problem)
		}
		for _, scan := range (trail{root: plan, column: columns[query.time].place}).origins(plan) {
			relation := k.db.Facts.Relations[catalog.Key(scan.Schema, scan.Relation)]
			if relation == nil {
				continue
			}
			relation = cmp.Or(k.db.Facts.Relations[relation.ScannedWith], relation)
			if query.setting == "erasures" {
				records.Ledger = append(records.Ledger, relation)
			}
			declared, _ := k.Declared(relation)
			if condition := scan.condition(); condition != "" && len(declared) == 0 && !k.HasKey(relation) &&
				!slices.Contains(records.rows[relation], condition) {
				records.rows[relation] = append(records.rows[relation], condition)
			}
		}
	}
	return records, nil
}

// node is a part of a plan, as EXPLAIN (VERBOSE, FORMAT JSON) gives it.
type node struct {
	Type     string   `json:"Node Type"`
	Role     string   `json:"Parent Relationship"`
	Subplan  string   `json:"Subplan Name"`
	CTE      string   `json:"CTE Name"`
	JoinType string   `json:"Join Type"`
	Schema   string   `json:"Schema"`
	Relation string   `json:"Relation Name"`
	Alias    string   `json:"Alias"`
	Filter   string   `json:"Filter"`
	Output   []string `json:"Output"`
	Children []*node  `json:"Plans"`
}

// Without indexes, all the conditions on a table stand in its filter.
func (k *Kind) plan(ctx context.Context, setting, sql string) (*node, *snapshot.Problem) {
	var plans [1]struct{ Plan *node }
	problem := k.db.Row(ctx, session.Statement{
		Purpose: "find the tables of " + setting, SQL: "EXPLAIN (VERBOSE, COSTS OFF, FORMAT JSON) " + sql,
		Settings: map[string]string{"enable_indexscan": "off", "enable_bitmapscan": "off", "enable_tidscan": "off"},
	}, &plans)
	if problem == nil && plans[0].Plan.find(func(n *node) bool { return n.Type == "Foreign Scan" }) != nil {
		problem = &snapshot.Problem{
			Cause:  "it is in a foreign table, and the other server may hide rows",
			Remedy: `Declare that server as a postgres block with the ledger, and write ledger = "ITS NAME" here.`,
		}
	}
	return plans[0].Plan, problem
}

func (n *node) find(wanted func(*node) bool) *node {
	if wanted(n) {
		return n
	}
	for _, child := range n.Children {
		if found := child.find(wanted); found != nil {
			return found
		}
	}
	return nil
}

// trail follows one column of a query down its plan.
type trail struct {
	root   *node
	column int    // its place in the output; -1 inside a subquery, where any may be the one
	source string // the SQL that computes it, once a node has said
	joined bool
}

// origins lists the scans below n that the column comes from. Where that is in doubt there are none.
func (t trail) origins(n *node) (scans []*node) {
	if t.source == "" && t.column >= 0 && t.column < len(n.Output) {
		t.source = n.Output[t.column]
	}
	t.source = cmp.Or(t.source, strings.Join(n.Output, " "))
	if n.Alias != "" {
		named := qualifier(n.Alias).MatchString(t.source) || qualifier(partitionNumber.ReplaceAllString(n.Alias, "")).MatchString(t.source)
		if t.joined && !named || strings.Contains(t.source, "SubPlan") {
			return nil
		}
		if n.Relation != "" {
			return []*node{n}
		}
		t = trail{root: t.root, column: -1}
		if cte := t.root.find(func(other *node) bool { return other.Subplan == "CTE "+n.CTE }); cte != nil && cte.find(n.is) == nil {
			return t.origins(cte)
		}
	}
	t.joined = t.joined || n.JoinType != ""
	for _, child := range n.Children {
		if child.Role == "InitPlan" || child.Role == "SubPlan" {
			continue
		}
		more := t.origins(child)
		if n.JoinType != "" && scans != nil && more != nil {
			return nil
		}
		scans = append(scans, more...)
	}
	return scans
}

func (n *node) is(other *node) bool { return n == other }

var (
	partitionNumber = regexp.MustCompile(`_\d+$`)
	needsOtherPlans = regexp.MustCompile(`\$\d|SubPlan|InitPlan`)
)

// qualifier matches an alias in front of a column, and captures the character before it.
func qualifier(alias string) *regexp.Regexp {
	return regexp.MustCompile(`(^|[^\w"])"?` + regexp.QuoteMeta(alias) + `"?\.`)
}

// condition is a scan's filter over t, or "" if it cannot stand by itself.
func (n *node) condition() string {
	if n.Filter == "" {
		return everyRow
	}
	if needsOtherPlans.MatchString(n.Filter) {
		return ""
	}
	pieces := strings.Split(n.Filter, "'") // every other one is inside a literal
	for i := 0; i < len(pieces); i += 2 {
		pieces[i] = qualifier(n.Alias).ReplaceAllString(pieces[i], "${1}t.")
	}
	return strings.Join(pieces, "'")
}
