package erasure

import (
	"context"
	"fmt"
	"strings"

	"assay/collectors/postgres/catalog"
	"assay/collectors/postgres/session"
	"assay/collectors/postgres/subjects"
	"assay/internal/snapshot"
)

// keySearch finds the rows that are linked to the sought subjects.
type keySearch struct {
	tally
	keys string // an array literal, made once for all tables
}

func newKeySearch(db *catalog.Database, search *subjects.Search) *keySearch {
	search.Vacant = map[*snapshot.Relation]bool{}
	requests := search.Ledger.Requests
	s := &keySearch{tally: tally{db: db, search: search, copyName: search.Kind.Copy}}
	for i := range sought(len(requests), func(i int) subjects.Request { return requests[i] }) {
		s.owners = append(s.owners, int32(i))
	}
	s.keys = keyArray(requests, s.owners)
	return s
}

// keyArray writes the keys of some requests as an array literal. It points those requests at its bytes,
// so that a million keys are not held twice.
func keyArray(requests []subjects.Request, places []int32) string {
	size := len("{}")
	for _, i := range places {
		size += len(requests[i].Key) + len(`"",`)
	}
	var array strings.Builder
	array.Grow(size)
	array.WriteByte('{')
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`)
	for n, i := range places {
		if n > 0 {
			array.WriteByte(',')
		}
		key := escape.Replace(requests[i].Key)
		array.WriteByte('"')
		array.WriteString(key)
		if key == requests[i].Key {
			requests[i].Key = array.String()[array.Len()-len(key):]
		}
		array.WriteByte('"')
	}
	array.WriteByte('}')
	return array.String()
}

// remains is what a relation holds under the subjects' keys, beyond what its on_erasure allows.
func (s *keySearch) remains(ctx context.Context, relation *snapshot.Relation) *snapshot.Remains {
	if s.search.Records.Whole(relation) {
		return &snapshot.Remains{Linkage: snapshot.Record}
	}
	tests, problem := clearing(ctx, s.db, s.search.Kind, relation)
	if problem != nil {
		return &snapshot.Remains{Linkage: snapshot.Linked, ByKey: &snapshot.Traces{Problem: problem}}
	}
	remains := &snapshot.Remains{Cleared: tests.columns}
	remains.Linkage, remains.ByKey = s.run(ctx, relation, tests.uncleared())
	if s.search.Kind.Linked(relation) && remains.ByKey.Problem == nil && s.search.Ledger.Due > 0 {
		remains.Orphans, remains.ByKey.Problem = s.countOrphans(ctx, relation)
	}
	return remains
}

// run counts the subjects' rows or, given SQL for the names of their uncleared columns, those that have one.
// If there are none, and none may stay, it tries the columns that only look like links.
func (s *keySearch) run(ctx context.Context, relation *snapshot.Relation, uncleared string) (snapshot.Linkage, *snapshot.Traces) {
	linkage, traces := snapshot.Unlinked, (*snapshot.Traces)(nil)
	if s.search.Kind.Linked(relation) || relation.Unpopulated {
		linkage, traces = snapshot.Linked, s.followLinks(ctx, relation, uncleared)
		if !isClean(traces) || !erasureDeletes(relation) {
			return linkage, traces
		}
	}
	if suspects := s.search.Kind.Suspects(ctx, relation); suspects != nil {
		suspected, _ := s.find(ctx, relation, suspects, s.search.Direct(relation, suspects, ""))
		if linkage == snapshot.Unlinked || !isClean(suspected) {
			return snapshot.Suspected, suspected
		}
	}
	return linkage, traces
}

func isClean(traces *snapshot.Traces) bool {
	return traces.Problem == nil && traces.Rows == 0 && traces.Receipted == 0
}

func (s *keySearch) followLinks(ctx context.Context, relation *snapshot.Relation, uncleared string) *snapshot.Traces {
	var links []subjects.Link
	var owned string
	var problem *snapshot.Problem
	if !relation.Unpopulated {
		if links, problem = s.search.Kind.Links(ctx, relation); problem == nil {
			owned, problem = s.search.Owned(ctx, relation, links, uncleared)
		}
	}
	if problem != nil {
		return &snapshot.Traces{Problem: problem}
	}
	traces, found := s.find(ctx, relation, links, owned)
	s.search.Vacant[relation] = !found && traces.Problem == nil && uncleared == "" && s.db.OwnRows(relation) == ""
	return traces
}

// find runs a query for the rows that the links lead to. Finding nobody counts only if the links can find anybody.
func (s *keySearch) find(
	ctx context.Context, relation *snapshot.Relation, links []subjects.Link, owned string,
) (traces *snapshot.Traces, found bool) {
	st := session.Statement{Purpose: "look for erased subjects by key", SQL: owned, Args: []any{s.keys}}
	if owned == "" { // no row can be theirs; all the same, what cannot be read does not pass
		st.SQL, st.Args = "SELECT 0 AS n, 0 AS rel, 0 AS tid, ARRAY[''] AS places FROM "+s.db.From(relation)+" WHERE false", nil
	}
	traces, found = s.count(ctx, relation, st)
	if !found && traces.Problem == nil && s.owners != nil && declared(relation).OnErasure != "keep" {
		traces.Problem = s.search.Kind.CheckSpelling(ctx, relation, links)
	}
	return traces, found
}

// countOrphans counts the rows that a foreign key would have linked, had the row that it refers to not been deleted.
// A valid constraint does not rule them out: a replica's session and a disabled trigger pass it by.
func (s *keySearch) countOrphans(ctx context.Context, relation *snapshot.Relation) (int64, *snapshot.Problem) {
	var total int64
	for _, hop := range s.search.Kind.Hops(relation) {
		var n int64
		child, parent := hop.Ends("t", "p")
		problem := s.db.Row(ctx, session.Statement{
			Purpose: "count the rows that refer to nothing", Subject: catalog.KeyOf(relation),
			SQL: fmt.Sprintf("SELECT count(*) FROM %s WHERE (%s) IS NOT NULL AND NOT EXISTS (SELECT FROM %s p WHERE (%[2]s) = (%[4]s))",
				s.db.From(relation), child, catalog.Table(hop.Parent), parent),
		}, &n)
		if problem != nil {
			return 0, problem
		}
		total += n
	}
	return total, nil
}
