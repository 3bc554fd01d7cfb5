package erasure

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"assay/collectors/postgres/catalog"
	"assay/collectors/postgres/session"
	"assay/collectors/postgres/subjects"
	"assay/internal/snapshot"
)

// sweep searches every relation for one kind's subjects, the nearest first: one that holds none spares the paths below it.
func sweep(ctx context.Context, db *catalog.Database, search *subjects.Search) map[string]*snapshot.Remains {
	relations := nearestFirst(db, search.Kind)
	tables := map[string]*snapshot.Remains{}
	byKey := newKeySearch(db, search)
	for _, relation := range relations {
		remains := &snapshot.Remains{Linkage: snapshot.Record}
		tables[catalog.KeyOf(relation)] = remains
		if search.Records.Whole(relation) {
			continue
		}
		db.Job.Progress("looking for erased subjects in %s", catalog.KeyOf(relation))
		tests, problem := clearing(ctx, db, search.Kind, relation)
		if problem != nil {
			remains.Linkage, remains.ByKey = snapshot.Linked, &snapshot.Traces{Problem: problem}
			continue
		}
		remains.Cleared = tests.columns
		remains.Linkage, remains.ByKey = byKey.run(ctx, relation, tests.uncleared())
		if remains.Linkage == snapshot.Linked && remains.ByKey.Problem == nil {
			remains.Orphans, remains.ByKey.Problem = countOrphans(ctx, db, search, relation)
		}
	}
	if search.Ledger.HasIdentifiers {
		byValue := newValueSearch(ctx, db, search, search.Kind.Copy)
		for _, relation := range relations {
			db.Job.Progress("looking for erased identifiers in %s", catalog.KeyOf(relation))
			tables[catalog.KeyOf(relation)].ByValue = byValue.run(ctx, relation)
		}
	}
	return tables
}

func nearestFirst(db *catalog.Database, kind *subjects.Kind) []*snapshot.Relation {
	relations := db.Scannable()
	slices.SortStableFunc(relations, func(a, b *snapshot.Relation) int { return cmp.Compare(kind.Distance(a), kind.Distance(b)) })
	return relations
}

// keySearch finds the rows that are linked to the sought subjects.
type keySearch struct {
	tally
	keys string // an array literal, made once for all tables
}

func newKeySearch(db *catalog.Database, search *subjects.Search) *keySearch {
	search.Vacant = map[*snapshot.Relation]bool{}
	requests := search.Ledger.Requests
	s := &keySearch{tally: tally{db: db, search: search, copyName: search.Kind.Copy}}
	size := 2
	for i := range sought(len(requests), func(i int) subjects.Request { return requests[i] }) {
		s.owners, size = append(s.owners, int32(i)), size+len(requests[i].Key)+3
	}
	var keys strings.Builder
	keys.Grow(size)
	keys.WriteByte('{')
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`)
	for n, i := range s.owners {
		if n > 0 {
			keys.WriteByte(',')
		}
		keys.WriteByte('"')
		key := escape.Replace(requests[i].Key)
		keys.WriteString(key)
		if key == requests[i].Key { // share the bytes, so that a million keys are not held twice
			requests[i].Key = keys.String()[keys.Len()-len(key):]
		}
		keys.WriteByte('"')
	}
	keys.WriteByte('}')
	s.keys = keys.String()
	return s
}

// run counts the subjects' rows or, given SQL for the names of their uncleared columns, those that have one.
func (s *keySearch) run(ctx context.Context, relation *snapshot.Relation, uncleared string) (snapshot.Linkage, *snapshot.Traces) {
	linkage, owned := snapshot.Linked, ""
	var problem *snapshot.Problem
	switch suspects := s.search.Kind.Suspects(ctx, relation); {
	case relation.Unpopulated:
	case s.search.Kind.Linked(relation):
		owned, problem = s.search.Owned(ctx, relation, uncleared)
	case suspects != nil:
		linkage, owned = snapshot.Suspected, s.search.Direct(relation, suspects, "")
	default:
		return snapshot.Unlinked, nil
	}
	if problem != nil {
		return linkage, &snapshot.Traces{Problem: problem}
	}
	args := []any{s.keys}
	if owned == "" { // no row can be theirs; all the same, what cannot be read does not pass
		owned, args = "SELECT 0 AS n, 0 AS rel, 0 AS tid, ARRAY[''] AS places FROM "+s.db.From(relation)+" WHERE false", nil
	}
	traces, found := s.count(ctx, relation, session.Statement{Purpose: "look for erased subjects by key", SQL: owned, Args: args})
	s.search.Vacant[relation] = !found && traces.Problem == nil && uncleared == "" && s.db.OwnRows(relation) == ""
	return linkage, traces
}

// countOrphans counts the rows that a foreign key would have linked, had the row that it refers to not been deleted.
// A valid constraint does not rule them out: a replica's session and a disabled trigger pass it by.
func countOrphans(ctx context.Context, db *catalog.Database, search *subjects.Search, relation *snapshot.Relation) (int64, *snapshot.Problem) {
	if search.Ledger.Due == 0 {
		return 0, nil
	}
	var total int64
	for _, hop := range search.Kind.Hops(relation) {
		var n int64
		child, parent := hop.Ends("t", "p")
		problem := db.Row(ctx, session.Statement{
			Purpose: "count the rows that refer to nothing", Subject: catalog.KeyOf(relation),
			SQL: fmt.Sprintf("SELECT count(*) FROM %s WHERE (%s) IS NOT NULL AND NOT EXISTS (SELECT FROM %s p WHERE (%[2]s) = (%[4]s))",
				db.From(relation), child, catalog.Table(hop.Parent), parent),
		}, &n)
		if problem != nil {
			return 0, problem
		}
		total += n
	}
	return total, nil
}
