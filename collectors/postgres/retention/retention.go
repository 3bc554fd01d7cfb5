// Package retention counts the rows that have outlived their class or gone before their time, and those that holds keep.
// It also writes the SQL that would expire them, from the same conditions, and never runs it.
package retention

import (
	"context"
	"maps"
	"slices"

	"assay/collectors/postgres/catalog"
	"assay/internal/snapshot"
)

// Collect reads the topic. Floors and held rows cost scans, and are counted only for the steps that need them.
func Collect(ctx context.Context, db *catalog.Database) *snapshot.Retention {
	s := newSweeper(ctx, db)
	if db.Job.Plan.Wants("postgres.retention.floors") {
		s.floors = newFloors(db)
	}
	facts := &snapshot.Retention{Tables: map[string]*snapshot.Sweep{}}
	purging := map[string][]*rules{} // by family
	for _, relation := range db.Scannable() {
		r := newRules(db, relation)
		if r.limited() || r.floor != nil || r.DeletedAt != "" {
			facts.Tables[r.key()] = s.sweep(ctx, r)
		}
		if relation.Declared != nil && r.DeletedAt != "" && !r.PurgeAfter.IsZero() {
			purging[r.family()] = append(purging[r.family()], r)
		}
	}
	if s.floors != nil {
		facts.Floors, facts.Marks = s.floors.compare(ctx), followMarks(ctx, db, purging)
	}
	if db.Job.Plan.Wants("postgres.retention.holds") {
		facts.Holds = s.holds.describe(ctx)
	}
	facts.Policies = readPolicies(ctx, db)
	facts.Cleanup = readCleanup(ctx, db)
	rememberPartitions(db)
	return facts
}

// Ceilings counts only what is overdue at the job's now, by table. It leaves the memory alone.
func Ceilings(ctx context.Context, db *catalog.Database) map[string]*snapshot.Sweep {
	s := newSweeper(ctx, db)
	sweeps := map[string]*snapshot.Sweep{}
	for _, relation := range db.Scannable() {
		if r := newRules(db, relation); r.limited() && relation.Declared != nil {
			sweep := &snapshot.Sweep{Problem: r.resolve(ctx)}
			if sweep.Problem == nil {
				sweep.Problem = s.count(ctx, r, &scan{}, sweep)
			}
			if sweep.Problem == nil && r.lacksClock() {
				sweep.Problem = catalog.NoClock()
			}
			sweeps[r.key()] = sweep
		}
	}
	return sweeps
}

// rememberPartitions lets a later run know a partition that was detached, whatever it is called by then.
func rememberPartitions(db *catalog.Database) {
	partitions := map[string][]uint32{}
	for _, key := range sortedKeys(db.Facts.Relations) {
		if relation := db.Facts.Relations[key]; relation.Governor != nil {
			partitions[relation.Governor.Relation] = append(partitions[relation.Governor.Relation], relation.OID)
		}
	}
	db.Memory.Retention.Partitions = partitions
}

func relationsByOID(db *catalog.Database) map[uint32]*snapshot.Relation {
	byOID := map[uint32]*snapshot.Relation{}
	for _, relation := range db.Facts.Relations {
		byOID[relation.OID] = relation
	}
	return byOID
}

func sortedKeys[T any](m map[string]T) []string { return slices.Sorted(maps.Keys(m)) }
