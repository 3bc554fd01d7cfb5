package period

import (
	"time"

	"assay/evidence/bundle"
	"assay/evidence/chain"
)

// longestRun bounds how much earlier than its signing a run may claim to be.
const longestRun = 24 * time.Hour

// dated is a bundle with what is to be said against its clock, if anything.
type dated struct {
	*chain.Entry
	doubt string
}

// checkClocks leaves out copies of a bundle, which the chain reports.
func (r *Report) checkClocks(entries []*chain.Entry) []dated {
	var all []dated
	var latest time.Time
	seen := map[string]bool{}
	for _, entry := range entries {
		if seen[entry.Digest] {
			continue
		}
		seen[entry.Digest] = true
		doubt := r.doubtClock(entry.Run, latest)
		if doubt == "" && entry.Run.Signed.After(latest) {
			latest = entry.Run.Signed
		}
		all = append(all, dated{entry, doubt})
	}
	return all
}

// doubtClock says why a run's time cannot be believed, as when a missed day is filled in later.
func (r *Report) doubtClock(run *bundle.Run, latest time.Time) string {
	switch {
	case run.Signed.After(r.Made.Add(chain.ClockSkew)):
		return "dated in the future"
	case run.Signed.Before(latest.Add(-chain.ClockSkew)):
		return "dated before an earlier bundle"
	case run.Signed.Sub(run.Time) > longestRun, run.Time.Sub(run.Signed) > chain.ClockSkew:
		return "not signed when it claims to have run"
	}
	return ""
}

// countMisdated counts the runs with a doubtful clock that claim to be of the period, or may be: such a run took
// place between its believable neighbours in the chain, whatever date it bears.
func (r *Report) countMisdated(entries []dated) int {
	count, pending := 0, 0 // those pending came since the last believable run
	over := false          // a believable run lies after the period
	for _, entry := range entries {
		switch {
		case entry.doubt == "" && entry.Run.Signed.Before(r.start):
			pending = 0
		case entry.doubt == "":
			count, pending = count+pending, 0
			over = over || !entry.Run.Signed.Before(r.end)
		case r.Contains(entry.Run.Time):
			count++
		case !over:
			pending++
		}
	}
	return count + pending
}
