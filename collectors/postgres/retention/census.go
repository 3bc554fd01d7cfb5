package retention

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"assay/collectors/postgres/catalog"
	"assay/internal/config"
	"assay/internal/snapshot"
)

// census counts one table together with its children and detached partitions, since rows move between those.
type census struct {
	db       *catalog.Database
	class    *config.Class
	basis    string
	now      time.Time
	last     *snapshot.FloorMemory // nil if there is no count to compare with
	identity *identity             // nil where inserted_at tells the new rows from the old
	members  []*rules
	running  []string // the transactions that were open during a member's scan
	problem  *snapshot.Problem

	grid   []int64 // where this run's cohorts start, in Unix milliseconds
	edges  []int64 // those, the bounds of the last run's, and last of all the time by which this count is over
	counts []count // from each edge to the next
}

type count struct {
	Earlier, Settled int64 // the rows that had been inserted by the last run, and by this one
	Print            int64 // the sum of their identities' hashes
}

func newCensus(r *rules, last *snapshot.FloorMemory) *census {
	c := &census{
		db: r.db, class: r.floor, now: present(r.db), identity: identityOf(r),
		basis: fmt.Sprintf("%s %v", r.basis(r.floor.MinAge.Text), r.floor.KeepForever),
	}
	if last != nil && last.Basis == c.basis {
		c.last, c.now = last, later(c.now, last.At)
	}
	floor := floorAt(c.class, c.now)
	c.grid = grid(floor, c.now)
	c.edges = append(slices.Clone(c.grid), later(finished(c.db), c.now.Add(time.Minute)).UnixMilli())
	for _, cohort := range standing(c.last, floor) {
		c.edges = append(c.edges, cohort.From, min(cohort.Until, c.now.UnixMilli()))
	}
	slices.Sort(c.edges)
	c.edges = slices.Compact(c.edges)
	c.counts = make([]count, len(c.edges))
	return c
}

// bucketSQL numbers the edges, which are the argument $1, from 1, and gives the one at which a row is counted; 0 past the floor.
func (c *census) bucketSQL(r *rules) string {
	at := "NULL::timestamptz"
	if clock := cmp.Or(r.clock, r.inserted); clock != nil {
		at = clock.Instant()
	}
	bucket := "width_bucket(" + at + ", $1::timestamptz[])"
	if c.class.KeepForever {
		bucket = "nullif(" + bucket + ", 0)"
	}
	return fmt.Sprintf("coalesce(%s, %d)", bucket, len(c.edges))
}

func (c *census) edgeTimes() []time.Time {
	times := make([]time.Time, len(c.edges))
	for i, edge := range c.edges {
		times[i] = time.UnixMilli(edge).UTC()
	}
	return times
}

// countsSQL gives the fields of count, from the columns inserted and print.
func (c *census) countsSQL(r *rules) string {
	if r.inserted == nil {
		return "count(*), count(*), coalesce(sum(print), 0)"
	}
	inserted, lastRun := *r.inserted, c.now
	inserted.SQL = "inserted"
	if c.last != nil {
		lastRun = c.last.At
	}
	return fmt.Sprintf("count(*) FILTER (WHERE %s), count(*) FILTER (WHERE %s), 0", not(inserted.Since(lastRun)), not(inserted.Since(c.now)))
}

func (c *census) add(groups []group, problem *snapshot.Problem) {
	c.problem = cmp.Or(c.problem, problem)
	if len(groups) > 0 {
		c.running = append(c.running, groups[0].Running...)
	}
	for _, g := range groups {
		if g.Bucket > 0 {
			c.counts[g.Bucket-1].add(g.count)
		}
	}
}

func (c *count) add(more count) {
	c.Earlier, c.Settled, c.Print = c.Earlier+more.Earlier, c.Settled+more.Settled, c.Print+more.Print
}

// span gives the indices of the edges in a half-open range.
func (c *census) span(from, until int64) (first, end int) {
	first, _ = slices.BinarySearch(c.edges, from)
	end, _ = slices.BinarySearch(c.edges, until)
	return first, end
}

func (c *census) between(from, until int64) (sum count) {
	first, end := c.span(from, until)
	for _, part := range c.counts[first:end] {
		sum.add(part)
	}
	return sum
}

// missing counts the rows that the last run's cohorts have lost. With a problem, they may have lost more.
func (c *census) missing(ctx context.Context, cohorts []snapshot.Cohort) (lost int64, doubt *snapshot.Problem) {
	if c.identity == nil {
		return c.shortfall(cohorts), nil
	}
	identified := c.last.Identity != "" && c.last.Identity == c.identity.name(c.db)
	var changed []snapshot.Cohort
	for _, cohort := range cohorts {
		switch found := c.between(cohort.From, cohort.Until); {
		case found.Earlier < cohort.Rows:
			lost += cohort.Rows - found.Earlier
		case !identified || cohort.Print == "" || fingerprint(c.db, found.Print) == cohort.Print:
		case found.Earlier == cohort.Rows && c.identity.lasts(cohort):
			lost++ // as many rows, but not the same ones
		default:
			changed = append(changed, cohort)
		}
	}
	return lost, c.findAmongNew(ctx, changed)
}

// shortfall allows for clocks that move forward: what counts is that no fewer rows are younger than each cohort's start.
func (c *census) shortfall(cohorts []snapshot.Cohort) (worst int64) {
	short, until := int64(0), int64(openEnd)
	for _, cohort := range slices.Backward(cohorts) {
		short += cohort.Rows - c.between(cohort.From, until).Earlier
		worst, until = max(worst, short), cohort.From
	}
	return worst
}

// remember gives what the next run will compare with.
func (c *census) remember() *snapshot.FloorMemory {
	memory := &snapshot.FloorMemory{At: c.now, Basis: c.basis, Class: c.class.Name, Identity: c.identity.name(c.db), Running: c.running}
	for i, until := range append(slices.Clone(c.grid[1:]), openEnd) {
		if found := c.between(c.grid[i], until); found.Settled > 0 {
			cohort := snapshot.Cohort{From: c.grid[i], Until: until, Rows: found.Settled}
			if memory.Identity != "" && !c.stillFilling(cohort) {
				cohort.Print = fingerprint(c.db, found.Print)
			}
			memory.Cohorts = append(memory.Cohorts, cohort)
		}
	}
	return memory
}

// stillFilling reports whether rows of the cohort were being written as it was read. It is then only counted.
func (c *census) stillFilling(cohort snapshot.Cohort) bool {
	if cohort.Until == openEnd { // unless it has rows with no clock or a future one, they all came during the run
		return c.counts[len(c.counts)-1].Settled == 0
	}
	return len(c.running) > 0 && cohort.From >= c.now.UnixMilli()-lastMinute
}
