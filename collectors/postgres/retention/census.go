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
)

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

func newCensus(key string, r *rules, last *snapshot.FloorMemory) *census {
	c := &census{
		key: key, class: r.floor, tracked: r.InsertedAt != "", now: present(r.db), earlier: map[int64]int64{}, settled: map[int64]int64{},
		basis: fmt.Sprintf("%q %v", []string{r.Clock, r.InsertedAt, r.ClockUnit, string(r.ClockZone), r.floor.MinAge.Text}, r.floor.KeepForever),
	}
	if last != nil && last.Basis == c.basis {
		c.last, c.now = last, later(c.now, last.At)
	}
	return c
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
		return open
	}
	if c.class.KeepForever {
		beyond = open
	}
	at := clock.Instant()
	start := func(step int64) string {
		return fmt.Sprintf("floor(date_part('epoch', %s) / %d) * %d", at, step/1000, step)
	}
	before := func(instant time.Time) string { return at + " < " + catalog.Timestamp(instant) }
	regular := fmt.Sprintf("CASE WHEN %s THEN %s ELSE %s END", before(time.UnixMilli(c.hourlyUntil())), start(hour), start(day))
	sinceLast := fmt.Sprintf("CASE WHEN NOT %s THEN %d END", before(c.lastRun()), c.lastRun().UnixMilli())
	return fmt.Sprintf("CASE WHEN %s THEN %s WHEN %s THEN greatest(%s, %s) ELSE %s END",
		before(floorAt(c.class, c.now)), beyond, before(c.now), regular, sinceLast, open)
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
