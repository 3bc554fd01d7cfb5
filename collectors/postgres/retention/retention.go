// Package retention counts the rows that have outlived their class or gone before their time, and those that holds keep.
// It also writes the SQL that would expire them, from the same conditions, and never runs it.
package retention

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"assay/collectors/postgres/catalog"
	"assay/collectors/postgres/session"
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

// finished is when the reading ends, by the clock of a job that has gone on deleting meanwhile, and may be a minute ahead.
func finished(db *catalog.Database) time.Time {
	return present(db).Add(time.Since(db.Facts.Source.Started) + time.Minute)
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

func relationsByOID(db *catalog.Database) map[uint32]*snapshot.Relation {
	byOID := map[uint32]*snapshot.Relation{}
	for _, relation := range db.Facts.Relations {
		byOID[relation.OID] = relation
	}
	return byOID
}

func pseudonym(db *catalog.Database, text string) string {
	mac := hmac.New(sha256.New, db.Job.PseudonymKey)
	mac.Write([]byte("hold\x00" + text))
	return hex.EncodeToString(mac.Sum(nil)[:10])
}

// fewGroups is a subquery for the values of each row, to be grouped. The planner expects as many groups as a column has
// values, and then reads with one process and a huge hash table; the empty branch hides the column from it.
func fewGroups(from string, values ...string) string {
	return fmt.Sprintf("(SELECT %s\n  FROM %s\n  UNION ALL SELECT NULL%s FROM pg_catalog.pg_am WHERE false)",
		strings.Join(values, ",\n  "), from, strings.Repeat(", NULL", len(values)-1))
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
