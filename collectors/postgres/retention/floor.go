package retention

import (
	"cmp"
	"context"
	"maps"
	"time"

	"assay/collectors/postgres/catalog"
	"assay/internal/snapshot"
)

// floors holds this run's censuses, by family.
type floors struct {
	db       *catalog.Database
	byOID    map[uint32]*snapshot.Relation
	memory   map[string]*snapshot.FloorMemory
	censuses map[string]*census
}

func newFloors(db *catalog.Database) *floors {
	f := &floors{db, relationsByOID(db), map[string]*snapshot.FloorMemory{}, map[string]*census{}}
	maps.Copy(f.memory, db.Memory.Retention.Floors)
	for old, table := range db.Memory.Retention.Floors {
		if renamed := f.byOID[table.OID]; db.Facts.Relations[old] == nil && renamed != nil && f.memory[catalog.KeyOf(renamed)] == nil {
			f.memory[catalog.KeyOf(renamed)] = table
			delete(f.memory, old)
		}
	}
	return f
}

// censusOf gives the census that a table's scan adds to, or nil if it has none or cannot be counted.
func (f *floors) censusOf(ctx context.Context, r *rules) *census {
	if r.floor == nil || r.relation.Declared == nil {
		return nil
	}
	key := r.family()
	c := f.censuses[key]
	if c == nil {
		c = newCensus(r, f.memory[key])
		f.censuses[key] = c
	}
	problem := r.resolve(ctx)
	if problem == nil && !r.floorKnown() {
		problem = catalog.NoClock()
	}
	if problem != nil {
		c.problem = problem
		return nil
	}
	c.members = append(c.members, r)
	c.identity.admit(r.relation)
	return c
}

// compare holds each census against the last, and remembers those that were read in full.
func (f *floors) compare(ctx context.Context) map[string]*snapshot.Continuity {
	facts := map[string]*snapshot.Continuity{}
	for key, last := range f.memory {
		if f.censuses[key] == nil {
			f.dismiss(key, last)
		}
	}
	for _, key := range sortedKeys(f.censuses) {
		facts[key] = f.renew(ctx, key, f.censuses[key])
	}
	for key, table := range f.memory {
		if table.Loss != nil {
			facts[key] = cmp.Or(facts[key], &snapshot.Continuity{})
			facts[key].Loss = table.Loss
		}
	}
	f.db.Memory.Retention.Floors = f.memory
	return facts
}

func (f *floors) renew(ctx context.Context, key string, c *census) *snapshot.Continuity {
	if c.problem != nil {
		return &snapshot.Continuity{Problem: c.problem}
	}
	next := c.remember()
	next.OID = f.db.Facts.Relations[key].OID
	if f.memory[key] != nil {
		next.Loss = f.memory[key].Loss
	}
	f.memory[key] = next
	floor := floorAt(c.class, later(finished(f.db), c.now))
	switch {
	case c.last == nil:
		return &snapshot.Continuity{}
	case c.last.At.Before(floor):
		problem := &snapshot.Problem{Cause: "the last count is older than the floor", Remedy: "Run more often than min_age."}
		return &snapshot.Continuity{Problem: problem}
	}
	cohorts := standing(c.last, floor)
	lost, doubt := c.missing(ctx, cohorts)
	next.Loss = grown(next.Loss, lost, c.now)
	return &snapshot.Continuity{Compared: new(rowsIn(cohorts)), Since: c.last.At, Problem: doubt}
}

// dismiss deals with a table that has no floor any longer. If it was dropped, its rows are lost.
func (f *floors) dismiss(key string, last *snapshot.FloorMemory) {
	relation := f.byOID[last.OID]
	if relation != nil && (relation.Declared == nil || len(relation.Flaws) > 0) { // its floor may be back with the next run
		return
	}
	next := &snapshot.FloorMemory{OID: last.OID, At: last.At, Loss: last.Loss}
	if class := f.db.Job.Config.Classes[last.Class]; relation == nil && hasFloor(class) {
		next.Loss = grown(last.Loss, rowsIn(standing(last, floorAt(class, finished(f.db)))), present(f.db))
	}
	if next.Loss == nil {
		delete(f.memory, key)
	} else {
		f.memory[key] = next
	}
}

func grown(loss *snapshot.Loss, rows int64, now time.Time) *snapshot.Loss {
	switch {
	case rows == 0:
		return loss
	case loss == nil:
		return &snapshot.Loss{Rows: rows, First: now, Last: now}
	}
	// A waiver names a loss by the second in which it last grew, so that has to move on.
	return &snapshot.Loss{Rows: loss.Rows + rows, First: loss.First, Last: later(now, loss.Last.Add(time.Second))}
}
