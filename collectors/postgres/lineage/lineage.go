// Package lineage says which columns each column of a materialised view is made from. It reads the views' stored
// queries, since pg_depend tells which columns a view uses, but not whether it shows them, counts them or filters by them.
package lineage

import (
	"context"
	"slices"

	"assay/collectors/postgres/session"
	"assay/internal/snapshot"
)

// Flow says that a view's column shows the values of another column, through any number of views.
type Flow struct {
	View, Column         string
	Source, SourceColumn string
	Copied               bool // as they stand or cast, and not computed with
}

const relationsSQL = `WITH RECURSIVE used(oid) AS (
  SELECT oid FROM pg_class WHERE relkind = 'm'
  UNION SELECT d.refobjid FROM used JOIN pg_rewrite r ON r.ev_class = used.oid AND r.ev_type = '1'
    JOIN pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid AND d.refclassid = 'pg_class'::regclass)
SELECT c.oid::int8, n.nspname || '.' || c.relname, c.relkind = 'm',
  ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 ORDER BY attnum),
  coalesce((SELECT ev_action::text FROM pg_rewrite WHERE ev_class = c.oid AND ev_type = '1'), '')
FROM used JOIN pg_class c ON c.oid = used.oid JOIN pg_namespace n ON n.oid = c.relnamespace`

// A measure tells how many or how great its arguments are, and shows none of them.
const measuresSQL = `SELECT ARRAY(SELECT oid::int8 FROM pg_proc WHERE pronamespace = 'pg_catalog'::regnamespace
  AND proname ~ '^(count|sum|avg|cardinality|variance|corr|(var|covar|regr)_.*|stddev.*|.*length)$')`

// relation is a materialised view, or a table or view that one draws on.
type relation struct {
	OID          int64
	Key          string
	Materialised bool
	Columns      []string // by their numbers, dropped ones too
	Definition   string
}

// schema is what the views are traced through.
type schema struct {
	relations map[int64]relation
	queries   map[int64]*node
	measures  []int64
}

// Read traces every materialised view of a database.
func Read(ctx context.Context, db *session.Session) ([]Flow, *snapshot.Problem) {
	relations, problem := session.Structs[relation](ctx, db, session.Statement{
		Purpose: "read the definitions of materialised views", SQL: relationsSQL,
	})
	s := &schema{relations: map[int64]relation{}, queries: map[int64]*node{}}
	if problem == nil {
		problem = db.Row(ctx, session.Statement{Purpose: "list the functions that measure", SQL: measuresSQL}, &s.measures)
	}
	if problem != nil {
		return nil, problem
	}
	for _, r := range relations {
		s.relations[r.OID], s.queries[r.OID] = r, parseTree(r.Definition)
	}
	var flows []Flow
	for _, view := range relations {
		if view.Materialised {
			flows = append(flows, s.flows(view)...)
		}
	}
	return flows, nil
}

func (s *schema) flows(view relation) (flows []Flow) {
	for i, column := range view.Columns {
		t := trace{schema: s, seen: map[visit]bool{}, found: func(source, sourceColumn string, copied bool) {
			flows = append(flows, Flow{view.Key, column, source, sourceColumn, copied})
		}}
		t.output(scope{s.queries[view.OID]}, int64(i+1), true)
	}
	return flows
}

// scope is a query, and then the queries that it stands in.
type scope []*node

func (s scope) enter(query *node) scope { return append(scope{query}, s...) }

func (s scope) up(levels int64) scope { return s[min(max(levels, 0), int64(len(s)-1)):] }

// trace follows one column. Wherever a column's number is 0, the whole row is meant.
type trace struct {
	*schema
	seen  map[visit]bool // which ends recursive queries
	found func(source, sourceColumn string, copied bool)
}

type visit struct {
	entry  *node
	column int64
	copied bool
}

// output follows a column of the scope's query.
func (t trace) output(in scope, column int64, copied bool) {
	if operation := in[0].child("setOperations"); operation != nil && operation.kind == "SETOPERATIONSTMT" {
		t.branches(in, operation, column, copied)
		return
	}
	for _, target := range pick(in[0].list("targetList"), column) {
		t.expression(in, target, copied)
	}
}

// branches follows a column into each side of a union. Of an EXCEPT or INTERSECT, the left side has all that comes out.
func (t trace) branches(in scope, operation *node, column int64, copied bool) {
	const union = 1
	if operation.child("larg") == nil {
		t.input(in, operation.number("rtindex"), column, copied)
		return
	}
	t.branches(in, operation.child("larg"), column, copied)
	if operation.number("op") == union {
		t.branches(in, operation.child("rarg"), column, copied)
	}
}

// input follows a column of what the scope's query reads: a relation, a subquery, a WITH, a join, a function or a grouping.
func (t trace) input(in scope, place, column int64, copied bool) {
	entry := at(in[0].list("rtable"), place)
	copied = copied && column != 0
	if entry == nil || t.seen[visit{entry, column, copied}] {
		return
	}
	t.seen[visit{entry, column, copied}] = true
	if source, known := t.relations[entry.number("relid")]; known {
		for _, name := range pick(source.Columns, column) {
			t.found(source.Key, name, copied)
		}
		t.output(scope{t.queries[source.OID]}, column, copied)
	}
	t.output(in.enter(entry.child("subquery")), column, copied)
	outer := in.up(entry.number("ctelevelsup"))
	for _, with := range outer[0].list("cteList") {
		if with.text("ctename") == entry.text("ctename") {
			t.output(outer.enter(with.child("ctequery")), column, copied)
		}
	}
	for _, expression := range pick(slices.Concat(entry.list("joinaliasvars"), entry.list("groupexprs")), column) {
		t.expression(in, expression, copied)
	}
	for _, expression := range slices.Concat(entry.list("functions"), entry.list("tablefunc"), entry.list("values_lists")) {
		t.expression(in, expression, false)
	}
}

func (t trace) expression(in scope, n *node, copied bool) {
	measure := slices.Contains(t.measures, max(n.number("aggfnoid"), n.number("winfnoid"), n.number("funcid")))
	switch {
	case measure || n.text("resjunk") == "true": // the latter is there to be sorted or grouped by
	case n.kind == "VAR":
		t.input(in.up(n.number("varlevelsup")), n.number("varno"), n.number("varattno"), copied)
	case n.kind == "QUERY":
		t.output(in.enter(n), 0, false)
	default:
		for field, children := range n.fields {
			if isCondition(n.kind, field) {
				continue
			}
			for _, child := range children {
				t.expression(in, child, copied && keepsValue(n))
			}
		}
	}
}

// isCondition reports whether a field only chooses among values.
func isCondition(kind, field string) bool {
	return field == "aggfilter" || field == "testexpr" || kind == "CASEWHEN" && field == "expr" || kind == "CASEEXPR" && field == "arg"
}

// keepsValue reports whether a node at most casts or names what is below it.
func keepsValue(n *node) bool {
	const explicitCast, implicitCast = 1, 2
	switch n.kind {
	case "TARGETENTRY", "RELABELTYPE", "COERCEVIAIO", "COERCETODOMAIN", "ARRAYCOERCEEXPR", "COLLATEEXPR":
		return true
	}
	return n.number("funcformat") == explicitCast || n.number("funcformat") == implicitCast
}

// pick gives the member for a column's number, or all for 0.
func pick[T any](members []T, column int64) []T {
	switch {
	case column == 0:
		return members
	case column < 0 || column > int64(len(members)):
		return nil
	}
	return members[column-1 : column]
}
