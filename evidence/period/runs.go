package period

import (
	"cmp"
	"time"

	"assay/evidence/bundle"
	"assay/evidence/chain"
	"assay/internal/verdict"
)

// longestRun bounds how much earlier than its signing a run may claim to be.
const longestRun = 24 * time.Hour

// Run is one verified bundle of the period.
type Run struct {
	Sequence int            `json:"sequence"`
	Time     time.Time      `json:"time"`
	Status   verdict.Status `json:"status"`
	Counts   bool           `json:"counts"`
	WhyNot   string         `json:"why_not,omitempty"`
	File     string         `json:"file"`
	Digest   string         `json:"sha256"`
	Previous string         `json:"previous,omitempty"`
	Signer   string         `json:"signer"`
	Stamped  time.Time      `json:"stamped,omitzero"`
	bundle.Origin

	entry *chain.Entry
}

// dated is a bundle with what is to be said against its clock, if anything.
type dated struct {
	*chain.Entry
	doubt string
}

// addRuns lists the runs of the period: those dated in it, and any that the chain has between two of those.
// It returns the runs that count: those before the period, and those within it.
func (r *Report) addRuns(c *chain.Chain) (before, within []*chain.Entry) {
	entries := r.checkClocks(c.Entries)
	first, last := len(entries), -1
	for i, entry := range entries {
		if entry.doubt == "" && r.Contains(entry.Run.Time) {
			first, last = min(first, i), i
		}
	}
	for i, entry := range entries {
		switch whyNot := cmp.Or(entry.doubt, entry.Run.Partial); {
		case r.Contains(entry.Run.Time):
			if r.addRun(entry.Entry, whyNot); whyNot == "" {
				within = append(within, entry.Entry)
			}
		case first < i && i < last:
			r.addRun(entry.Entry, cmp.Or(whyNot, "dated outside the period"))
		case whyNot == "" && len(r.Runs) == 0 && entry.Run.Time.Before(r.start):
			before = append(before, entry.Entry)
		}
	}
	if misdated := r.countMisdated(entries); misdated > 0 {
		r.doubt("Runs whose clock cannot be believed, and which do not count: %d.", misdated)
	}
	return before, within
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

// countMisdated counts the runs with a doubtful clock that claim to be of the period, or may be: such a run took
// place between its believable neighbours in the chain, whatever date it bears.
func (r *Report) countMisdated(entries []dated) int {
	count, pending, over := 0, 0, false
	for _, entry := range entries {
		switch {
		case entry.doubt == "" && entry.Run.Signed.Before(r.start):
			pending = 0
		case entry.doubt == "":
			count, pending, over = count+pending, 0, over || !entry.Run.Signed.Before(r.end)
		case r.Contains(entry.Run.Time):
			count++
		case !over:
			pending++
		}
	}
	return count + pending
}

func (r *Report) addRun(entry *chain.Entry, whyNot string) {
	run := entry.Run
	name := chain.FileName(run.System, run.Sequence)
	if n := len(r.Runs); n == 0 {
		r.First = run.Sequence
	} else if r.Runs[n-1].Sequence == run.Sequence { // a fork, which the chain reports
		name = "fork-" + entry.Digest[:12] + "-" + name
	}
	r.Runs = append(r.Runs, Run{
		Sequence: run.Sequence, Time: run.Time, Status: run.Status, Counts: whyNot == "", WhyNot: whyNot, Origin: run.Origin,
		File: name, Digest: entry.Digest, Previous: run.Previous, Signer: entry.Signer, Stamped: entry.Stamped, entry: entry,
	})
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
