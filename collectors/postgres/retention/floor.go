package retention

import (
	"cmp"
	"maps"
	"time"

	"assay/collectors/postgres/catalog"
	"assay/internal/snapshot"
)

const skew = time.Minute // between the clocks of assay and of the job that deletes

// floors holds this run's censuses.
type floors struct {
	db       *catalog.Database
	wanted   bool
	memory   map[string]*snapshot.FloorMemory
	censuses map[string]*census
}

func newFloors(db *catalog.Database) *floors {
	f := &floors{db, db.Job.Plan.Wants("postgres.retention.floors"), map[string]*snapshot.FloorMemory{}, map[string]*census{}}
	maps.Copy(f.memory, db.Memory.Retention.Floors)
	for old, table := range db.Memory.Retention.Floors {
		if renamed := f.byOID(table.OID); db.Facts.Relations[old] == nil && renamed != nil && f.memory[catalog.KeyOf(renamed)] == nil {
			f.memory[catalog.KeyOf(renamed)] = table
			delete(f.memory, old)
		}
	}
	return f
}

func (f *floors) byOID(oid uint32) *snapshot.Relation {
	for _, relation := range f.db.Facts.Relations {
		if relation.OID == oid {
			return relation
		}
	}
	return nil
}

// familyOf is the topmost table that has the very same declaration.
func familyOf(db *catalog.Database, relation *snapshot.Relation) *snapshot.Relation {
	for relation.Governor != nil {
		governor := db.Facts.Relations[relation.Governor.Relation]
		if governor.Declared != relation.Declared || governor.Kind == "foreign" {
			break
		}
		relation = governor
	}
	return relation
}

// censusOf gives the census that a table's scan adds to, or nil if it has none or cannot be counted.
func (f *floors) censusOf(r *rules, problem *snapshot.Problem) *census {
	if !f.wanted || r.floor == nil || r.relation.Declared == nil {
		return nil
	}
	key := catalog.KeyOf(familyOf(f.db, r.relation))
	c := f.censuses[key]
	if c == nil {
		c = newCensus(key, r, f.memory[key])
		f.censuses[key] = c
	}
	if problem == nil && !r.floorKnown() {
		problem = catalog.NoClock()
	}
	if problem != nil {
		c.problem = problem
		return nil
	}
	return c
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// compare holds each census against the last, and remembers those that were read in full.
func (f *floors) compare() map[string]*snapshot.Continuity {
	facts := map[string]*snapshot.Continuity{}
	// Expiry went on while the tables were read.
	finished := present(f.db).Add(time.Since(f.db.Facts.Source.Started) + skew)
	for key, last := range f.memory {
		if f.censuses[key] == nil {
			f.dismiss(key, last, finished)
		}
	}
	for key, c := range f.censuses {
		facts[key] = &snapshot.Continuity{Problem: c.problem}
		if c.problem != nil {
			continue
		}
		next := &snapshot.FloorMemory{OID: f.db.Facts.Relations[key].OID, At: c.now, Basis: c.basis, Class: c.class.Name, Cohorts: c.cohorts()}
		if f.memory[key] != nil {
			next.Loss = f.memory[key].Loss
		}
		if floor := floorAt(c.class, finished); c.last != nil && c.last.At.Before(floor) {
			facts[key].Problem = &snapshot.Problem{Cause: "the last count is older than the floor", Remedy: "Run more often than min_age."}
		} else if c.last != nil {
			compared, lost := c.missing(floor)
			facts[key].Compared, facts[key].Since, next.Loss = &compared, c.last.At, grown(next.Loss, lost, c.now)
		}
		f.memory[key] = next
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

// dismiss deals with a table that has no floor any longer. If it was dropped, its rows are lost.
func (f *floors) dismiss(key string, last *snapshot.FloorMemory, now time.Time) {
	relation := f.byOID(last.OID)
	if relation != nil && (relation.Declared == nil || len(relation.Flaws) > 0) { // its floor may be back with the next run
		return
	}
	next := &snapshot.FloorMemory{OID: last.OID, At: last.At, Loss: last.Loss}
	if class := f.db.Job.Config.Classes[last.Class]; relation == nil && hasFloor(class) {
		_, lost := (&census{last: last}).missing(floorAt(class, now))
		next.Loss = grown(last.Loss, lost, present(f.db))
	}
	if f.memory[key] = next; next.Loss == nil {
		delete(f.memory, key)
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
