package retention

import (
	"math"
	"slices"
	"time"

	"assay/internal/snapshot"
)

// Rows are counted in cohorts, by their clock, so that expiry at one end and new rows at the other change no count
// that is compared. A cohort is an hour where the floor comes next, a block far from both ends, and otherwise a day.
// The last one is open: it starts at the run's time, and has the rows with no clock too, which will get a later one.
const (
	hour       = int64(time.Hour / time.Millisecond)
	day        = 24 * hour
	block      = 32 * day
	hourlyFor  = 3 * day
	dailyFor   = 40 * day
	lastMinute = hour / 60 // a cohort of its own, since its rows may not all be committed yet
	openEnd    = math.MaxInt64
)

func grid(floor, now time.Time) []int64 {
	starts, end := []int64{floor.UnixMilli()}, now.UnixMilli()
	hourlyUntil := down(starts[0]+hourlyFor, day) + day
	if floor.IsZero() { // all before 1970 is one cohort
		starts = append(starts, 0)
	}
	for at := starts[len(starts)-1]; at < end; starts = append(starts, at) {
		step := day
		if at < hourlyUntil {
			step = hour
		} else if at%block == 0 && at > hourlyUntil+dailyFor && at+block < end-dailyFor {
			step = block
		}
		at = min(down(at, step)+step, end)
	}
	starts = append(starts, max(end-lastMinute, starts[0]))
	slices.Sort(starts)
	return slices.Compact(starts)
}

func down(millis, step int64) int64 { return millis - (millis%step+step)%step }

// standing lists the remembered cohorts that lie wholly within the floor.
func standing(last *snapshot.FloorMemory, floor time.Time) []snapshot.Cohort {
	if last == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(last.Cohorts), func(c snapshot.Cohort) bool { return c.From < floor.UnixMilli() && !floor.IsZero() })
}

func rowsIn(cohorts []snapshot.Cohort) (rows int64) {
	for _, cohort := range cohorts {
		rows += cohort.Rows
	}
	return rows
}
