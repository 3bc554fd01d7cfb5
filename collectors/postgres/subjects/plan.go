package subjects

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"assay/collectors/postgres/session"
	"assay/internal/snapshot"
)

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
		Settings: k.Settings(map[string]string{"enable_indexscan": "off", "enable_bitmapscan": "off", "enable_tidscan": "off"}),
	}, &plans)
	if problem == nil && plans[0].Plan.find(func(n *node) bool { return n.Type == "Foreign Scan" }) != nil {
		problem = &snapshot.Problem{
			Cause:  "it is in a foreign table, and the other server may hide rows",
			Remedy: `Declare that server as a postgres block with the ledger, and write ledger = "ITS NAME" here.`,
		}
	}
	if problem != nil {
		return nil, about(setting, problem)
	}
	return plans[0].Plan, nil
}

// all lists a node and those below it.
func (n *node) all() []*node {
	nodes := []*node{n}
	for _, child := range n.Children {
		nodes = append(nodes, child.all()...)
	}
	return nodes
}

func (n *node) find(wanted func(*node) bool) *node {
	nodes := n.all()
	if i := slices.IndexFunc(nodes, wanted); i >= 0 {
		return nodes[i]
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

// origin is a scan that a query's column comes from.
type origin struct {
	*node
	source       string // the SQL that computes the column
	joinedColumn string // the scan's column, if it comes through a join as it stands
}

var qualifiedColumn = regexp.MustCompile(`^(?:\w+|"[^"]+")\.(\w+|"[^"]+")$`)

func (t trail) plainColumn() string {
	if match := qualifiedColumn.FindStringSubmatch(t.source); match != nil && t.joined {
		return match[1]
	}
	return ""
}

// names reports whether the column is computed from a scan. That of a partition has its table's alias and a number.
func (t trail) names(alias string) bool {
	return qualifier(alias).MatchString(t.source) || qualifier(partitionNumber.ReplaceAllString(alias, "")).MatchString(t.source)
}

// origins lists the scans below n that the column comes from. Where that is in doubt there are none.
func (t trail) origins(n *node) (scans []origin) {
	if t.source == "" && t.column >= 0 && t.column < len(n.Output) {
		t.source = n.Output[t.column]
	}
	t.source = cmp.Or(t.source, strings.Join(n.Output, " "))
	if n.Alias != "" {
		if t.joined && !t.names(n.Alias) || strings.Contains(t.source, "SubPlan") {
			return nil
		}
		if n.Relation != "" {
			return []origin{{n, t.source, t.plainColumn()}}
		}
		t = trail{root: t.root, column: -1}
		cte := t.root.find(func(other *node) bool { return other.Subplan == "CTE "+n.CTE })
		if cte != nil && !slices.Contains(cte.all(), n) { // a recursive one reads itself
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

var (
	partitionNumber = regexp.MustCompile(`_\d+$`)
	needsOtherPlans = regexp.MustCompile(`\$\d|SubPlan|InitPlan`)
)

// qualifier matches an alias in front of a column, and captures the character before it.
func qualifier(alias string) *regexp.Regexp {
	return regexp.MustCompile(`(^|[^\w"])"?` + regexp.QuoteMeta(alias) + `"?\.`)
}

// filter is a scan's filter over t, or "" if it cannot stand by itself.
func (n *node) filter() string {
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
