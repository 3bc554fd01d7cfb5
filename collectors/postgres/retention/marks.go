package retention

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"assay/collectors/postgres/catalog"
	"assay/collectors/postgres/session"
	"assay/internal/snapshot"
)

// A row that is marked as deleted has to stay until purge_after is over. Marks go also when rows are restored,
// so a row counts as purged only if the table as a whole is short of it too.

// markedDay is the rows that have to stay until one day, or with none all the others.
type markedDay struct {
	Day                       *int64 // its start, in Unix milliseconds
	MarkedEarlier, MarkedNow  int64  // by the last run, and by this one
	ExistedEarlier, ExistsNow int64
}

// followMarks compares each table that has a purge_after with its memory, and renews that.
func followMarks(ctx context.Context, db *catalog.Database, families map[string][]*rules) map[string]*snapshot.Continuity {
	facts, memory := map[string]*snapshot.Continuity{}, map[string]*snapshot.MarkMemory{}
	for key, last := range db.Memory.Retention.Marks {
		if last.Loss != nil {
			facts[key] = &snapshot.Continuity{Loss: last.Loss}
		}
		if last.Loss != nil || db.Facts.Relations[key] != nil { // its declaration may be back with the next run
			memory[key] = last
		}
	}
	for _, key := range sortedKeys(families) {
		facts[key], memory[key] = compareMarks(ctx, families[key], cmp.Or(memory[key], &snapshot.MarkMemory{}))
	}
	db.Memory.Retention.Marks = memory
	return facts
}

func compareMarks(ctx context.Context, family []*rules, last *snapshot.MarkMemory) (*snapshot.Continuity, *snapshot.MarkMemory) {
	r := family[0]
	next := &snapshot.MarkMemory{
		At: later(present(r.db), last.At), Staying: map[int64]int64{}, Loss: last.Loss,
		Basis: r.basis(r.DeletedAt, r.PurgeAfter.Text, r.DeleteEarly),
	}
	days, problem := countMarks(ctx, family, last.At, next.At)
	if problem != nil {
		return &snapshot.Continuity{Problem: problem, Loss: last.Loss}, last
	}
	horizon := finished(r.db).UnixMilli()
	var compared int64
	for day, rows := range last.Staying {
		if day >= horizon {
			compared += rows
		}
	}
	// What has gone of the marks that had to stay, of all marks, and of all rows.
	short, unmarked, gone := compared, last.Marked, last.Rows
	for _, d := range days {
		unmarked, gone = unmarked-d.MarkedEarlier, gone-d.ExistedEarlier
		next.Marked, next.Rows = next.Marked+d.MarkedNow, next.Rows+d.ExistsNow
		if d.Day != nil && *d.Day >= horizon {
			short -= d.MarkedEarlier
			next.Staying[*d.Day] += d.MarkedNow
		}
	}
	if next.Basis != last.Basis {
		return &snapshot.Continuity{Loss: last.Loss}, next
	}
	purgedInTime := max(unmarked-short, 0)
	lost := max(min(short, gone-purgedInTime), 0)
	next.Loss = grown(last.Loss, lost, next.At)
	facts := &snapshot.Continuity{Compared: &compared, Since: last.At, Loss: next.Loss}
	if short > lost && r.InsertedAt+r.Clock == "" {
		facts.Problem = &snapshot.Problem{
			Cause:  fmt.Sprintf("marks have gone (%d), and among new rows nothing shows whether theirs were restored or purged", short-lost),
			Remedy: "Name the time of insertion with inserted_at.",
		}
	}
	return facts, next
}

func countMarks(ctx context.Context, family []*rules, last, now time.Time) (all []markedDay, _ *snapshot.Problem) {
	for _, r := range family {
		if problem := r.resolve(ctx); problem != nil {
			return nil, problem
		}
		until := deadline{r.mark, r.PurgeAfter}.instant()
		if r.rows != nil { // the ceiling comes first
			for _, d := range r.rows.deadlines {
				until = fmt.Sprintf("least(%s, %s)", until, plus(d.instant(), interval(r.class.Grace)))
			}
		}
		stays := and(r.mark.Before(now), until+" > "+catalog.Timestamp(now), not(r.test(r.DeleteEarly)))
		day := fmt.Sprintf("CASE WHEN %s THEN floor(date_part('epoch', %s) / 86400)::int8 * 86400000 END", stays, until)
		sql := "SELECT day, count(*) FILTER (WHERE marked_earlier), count(*) FILTER (WHERE marked),\n" +
			"  count(*) FILTER (WHERE existed_earlier), count(*) FILTER (WHERE existed)\nFROM " +
			fewGroups(r.from(), day, r.mark.Before(last), r.mark.Before(now), r.existedAt(last), r.existedAt(now)) +
			" r(day, marked_earlier, marked, existed_earlier, existed) GROUP BY 1"
		days, problem := session.Structs[markedDay](ctx, r.db.Session, r.statement("count the rows that await their purge", sql))
		if problem != nil {
			return nil, problem
		}
		all = append(all, days...)
	}
	return all, nil
}
