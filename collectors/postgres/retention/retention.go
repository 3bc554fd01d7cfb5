// Package retention counts the rows that have outlived their class or gone before their time, and those that holds keep.
// It also writes the SQL that would expire them, from the same conditions, and never runs it.
package retention

import (
	"context"
	"maps"
	"slices"
	"time"

	"assay/collectors/postgres/catalog"
	"assay/collectors/postgres/session"
	"assay/internal/snapshot"
)

// Collect reads the topic. Floors and held rows cost scans, and are counted only for the steps that need them.
func Collect(ctx context.Context, db *catalog.Database) *snapshot.Retention {
	s := newSweeper(ctx, db)
	facts := &snapshot.Retention{Tables: map[string]*snapshot.Sweep{}}
	floors := newFloors(db)
	for _, relation := range db.Scannable() {
		if r := newRules(db, relation); r.any() {
			facts.Tables[catalog.KeyOf(relation)] = s.sweep(ctx, r, floors)
		}
	}
	if floors.wanted {
		facts.Floors = floors.compare()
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
			sweeps[catalog.KeyOf(relation)] = sweep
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

// present is the time of what is stored. Unlike the job's now, --as-of does not move it: rows do not come back.
func present(db *catalog.Database) time.Time {
	if db.Job.AsOf {
		return db.Facts.Server.Clock.Truncate(time.Millisecond)
	}
	return db.Job.Now.Truncate(time.Millisecond)
}

// heavy is a statement that groups many rows into few, which a sort would spill to disk, and looks holds up by hash.
func heavy(purpose, subject, sql, path string) session.Statement {
	settings := map[string]string{"enable_sort": "off", "work_mem": "32MB"}
	if path != "" {
		settings["search_path"] = path
	}
	return session.Statement{Purpose: purpose, Subject: subject, SQL: sql, Settings: settings}
}

// daysBefore is the age of a time in Unix seconds, or nil if there is none.
func daysBefore(now time.Time, epoch *float64) *float64 {
	if epoch == nil || *epoch < -1e12 || *epoch > 1e12 {
		return nil
	}
	return new((float64(now.UnixMicro())/1e6 - *epoch) / 86400)
}

func sortedKeys[T any](m map[string]T) []string { return slices.Sorted(maps.Keys(m)) }
