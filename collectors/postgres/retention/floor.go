package retention

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"assay/collectors/postgres/catalog"
	"assay/internal/config"
	"assay/internal/snapshot"
)

// Rows are counted by the age of their clock, so that expiry at one end and new rows at the other change no count
// that is compared. The counts are by the hour where the floor comes next, and are remembered by the block far from both ends.
const (
	hour      = int64(time.Hour / time.Millisecond)
	day       = 24 * hour
	block     = 32 * day
	hourlyFor = 3 * day
	dailyFor  = 40 * day
	skew      = time.Minute // between the clocks of assay and of the job that deletes
)

// floors holds this run's censuses.
type floors struct {
	db       *catalog.Database
	memory   map[string]*snapshot.FloorMemory
	censuses map[string]*census
}

// census counts one table together with its children and detached partitions, since rows move between those.
type census struct {
	key     string
	class   *config.Class
	basis   string
	tracked bool // by inserted_at, new rows can be told from those whose clock has moved
	now     time.Time
	last    *snapshot.FloorMemory // nil if there is no count to compare with
	earlier map[int64]int64       // by the start of their cohort, the rows that the last run may have counted
	settled map[int64]int64       // and those to remember
	problem *snapshot.Problem
}

func newFloors(db *catalog.Database) *floors {
	f := &floors{db, map[string]*snapshot.FloorMemory{}, map[string]*census{}}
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
	if r.floor == nil || r.relation.Declared == nil {
		return nil
	}
	key := catalog.KeyOf(familyOf(f.db, r.relation))
	c := f.censuses[key]
	if c == nil {
		c = &census{key: key, class: r.floor, tracked: r.InsertedAt != "", now: present(f.db), earlier: map[int64]int64{}, settled: map[int64]int64{}}
		c.basis = fmt.Sprintf("%q %v", []string{r.Clock, r.InsertedAt, r.ClockUnit, string(r.ClockZone), r.floor.MinAge.Text}, r.floor.KeepForever)
		if last := f.memory[key]; last != nil && last.Basis == c.basis {
			c.last, c.now = last, later(c.now, last.At)
		}
		f.censuses[key] = c
	}
	if problem == nil && !r.floorKnown() {
		problem = &snapshot.Problem{Cause: "the table has a floor, but no clock", Remedy: `Name the column that its rows age by: clock = "created_at".`}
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

func (c *census) lastRun() time.Time {
	if c.last == nil {
		return c.now
	}
	return c.last.At
}

func (c *census) hourlyUntil() int64 {
	return down(floorAt(c.class, c.now).UnixMilli()+hourlyFor, day) + day
}

func down(millis, step int64) int64 { return millis - (millis%step+step)%step }

// cohortSQL is the start of a row's cohort; NULL past the floor. Each run starts one at its own time, which has
// the rows with no clock too: when they get one, it is later than that.
func (c *census) cohortSQL(r *rules) string {
	clock := cmp.Or(r.clock, r.inserted)
	open, beyond := fmt.Sprint(c.now.UnixMilli()), "NULL"
	if clock == nil {
		return fmt.Sprint(c.now.UnixMilli())
	}
	if c.class.KeepForever {
		beyond = open
	}
	at := clock.Instant()
	start := func(step int64) string {
		return fmt.Sprintf("floor(date_part('epoch', %s) / %d) * %d", at, step/1000, step)
	}
	before := func(instant time.Time) string { return at + " < " + catalog.Timestamp(instant) }
	return fmt.Sprintf("CASE WHEN %s THEN %s WHEN %s THEN greatest(CASE WHEN %s THEN %s ELSE %s END, CASE WHEN NOT %s THEN %d END) ELSE %s END",
		before(floorAt(c.class, c.now)), beyond, before(c.now), before(time.UnixMilli(c.hourlyUntil())), start(hour), start(day),
		before(c.lastRun()), c.lastRun().UnixMilli(), open)
}

func (c *census) insertedSQL(r *rules) string {
	return countInsertedBy(r.inserted, c.lastRun()) + ", " + countInsertedBy(r.inserted, c.now)
}

func countInsertedBy(inserted *catalog.Clock, instant time.Time) string {
	if inserted == nil {
		return "count(*)"
	}
	return "count(*) FILTER (WHERE " + not(inserted.Since(instant)) + ")"
}

func (c *census) add(groups []group, problem *snapshot.Problem) {
	c.problem = cmp.Or(c.problem, problem)
	for _, g := range groups {
		if g.Cohort != nil {
			c.earlier[*g.Cohort] += g.Earlier
			c.settled[*g.Cohort] += g.Settled
		}
	}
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
			facts[key].Problem = &snapshot.Problem{Cause: "the last count is older than the floor, so it shows nothing", Remedy: "Run more often than min_age."}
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
	if relation != nil && len(relation.Flaws) > 0 { // its floor may be back with the next run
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

// missing compares the cohorts that lie wholly within the floor. Where rows are tracked, a clock may have moved
// forward, so what counts is that no fewer rows are younger than each cohort's start.
func (c *census) missing(floor time.Time) (compared, lost int64) {
	starts := slices.Sorted(maps.Keys(c.earlier))
	var shortfall int64
	for _, cohort := range slices.Backward(c.last.Cohorts) {
		if cohort.From < floor.UnixMilli() && !floor.IsZero() {
			break
		}
		var found int64
		for ; len(starts) > 0 && starts[len(starts)-1] >= cohort.From; starts = starts[:len(starts)-1] {
			if start := starts[len(starts)-1]; c.tracked || start < cohort.Until {
				found += c.earlier[start]
			}
		}
		compared += cohort.Rows
		if shortfall += cohort.Rows - found; c.tracked {
			lost = max(lost, shortfall)
		} else {
			lost += max(cohort.Rows-found, 0)
		}
	}
	return compared, lost
}

// cohorts lists, oldest first, the counts to remember.
func (c *census) cohorts() (all []snapshot.Cohort) {
	now, hourly := c.now.UnixMilli(), c.hourlyUntil()
	for _, start := range slices.Sorted(maps.Keys(c.settled)) {
		step := day
		if from := down(start, block); start < hourly {
			step = hour
		} else if from > hourly+dailyFor && from+block < now-dailyFor {
			step = block
		}
		cohort := snapshot.Cohort{From: down(start, step), Until: min(down(start, step)+step, now)}
		if start >= now {
			cohort = snapshot.Cohort{From: now, Until: math.MaxInt64}
		}
		if len(all) == 0 || all[len(all)-1].From != cohort.From {
			all = append(all, cohort)
		}
		all[len(all)-1].Rows += c.settled[start]
	}
	return all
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
