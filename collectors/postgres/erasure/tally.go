package erasure

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"maps"
	"runtime"
	"slices"

	"github.com/jackc/pgx/v5"

	"assay/collectors/postgres/catalog"
	"assay/collectors/postgres/session"
	"assay/collectors/postgres/subjects"
	"assay/internal/snapshot"
)

// tally turns the hits of a search into counts.
type tally struct {
	db       *catalog.Database
	search   *subjects.Search
	copyName string  // what receipts call this database, if not by its name
	owners   []int32 // for each key or digest that is sent, its place in the ledger's requests
}

const nobody = -1 // the owner of binaryMark

// The driver copies the keys twice for each statement. Past this many, the copies are collected between statements:
// left to itself, the runtime would size the heap by a moment at which they are in use.
const manyKeys = 100_000

// sought yields the places of the due subjects, and after them of the others that some copy claims to have erased.
func sought(n int, request func(int) subjects.Request) iter.Seq[int] {
	return func(yield func(int) bool) {
		for _, due := range []bool{true, false} {
			for i := range n {
				if r := request(i); r.Due == due && (due || r.HasReceipt()) && !yield(i) {
					return
				}
			}
		}
	}
}

// A row counts once, for the first subject that it belongs to; the due ones come first.
const tallySQL = `SELECT n, count(*) FILTER (WHERE first), array_agg(DISTINCT place) FROM (
SELECT n, place, row_number() OVER (PARTITION BY rel, tid ORDER BY n) = 1 AS first FROM (
SELECT n, rel, tid, unnest(places) AS place FROM (
%s
) hit) placed WHERE place IS NOT NULL) ranked GROUP BY n`

// count runs a query that gives (n, rel, tid, places), and also reports whether it found anybody at all.
func (t *tally) count(ctx context.Context, relation *snapshot.Relation, st session.Statement) (traces *snapshot.Traces, found bool) {
	st.Subject, st.SQL = catalog.KeyOf(relation), fmt.Sprintf(tallySQL, st.SQL)
	st.Settings = t.settings(st.Settings)
	copyName := cmp.Or(declared(relation).Copy, t.copyName, t.db.Config.Name)
	if len(t.owners) > manyKeys {
		runtime.GC()
	}
	problem := t.db.Read(ctx, st, func(rows pgx.Rows) error {
		traces, found = &snapshot.Traces{}, false
		counted := map[int32]bool{}
		var n, count int64
		var places []string
		_, err := pgx.ForEachRow(rows, []any{&n, &count, &places}, func() error {
			owner := t.owners[n-1]
			if owner == nobody {
				traces.Binary = union(nil, places)
				return nil
			}
			request := t.search.Ledger.Requests[owner]
			if request.Due {
				traces.Rows, traces.Columns = traces.Rows+count, union(traces.Columns, places)
			}
			if !counted[owner] && request.Due {
				traces.Subjects++
			}
			if !counted[owner] && t.search.Ledger.Receipted(request, copyName) {
				traces.Receipted++
			}
			found, counted[owner] = true, true
			return nil
		})
		return err
	})
	if problem != nil {
		return &snapshot.Traces{Problem: problem}, false
	}
	return traces, found
}

// With no statistics on the keys, the planner may prefer to sort the table; and a hash that does not fit spills it to disk.
func (t *tally) settings(own map[string]string) map[string]string {
	settings := map[string]string{"enable_mergejoin": "off", "work_mem": fmt.Sprintf("%dMB", min(16+len(t.owners)/8000, 256))}
	maps.Copy(settings, own)
	if t.search.Kind == nil { // as in a search for one person's identifiers
		return settings
	}
	return t.search.Kind.Settings(settings)
}

func union(sorted, more []string) []string {
	for _, name := range more {
		if i, there := slices.BinarySearch(sorted, name); !there {
			sorted = slices.Insert(sorted, i, name)
		}
	}
	return sorted
}
