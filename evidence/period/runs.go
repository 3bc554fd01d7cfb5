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

// addRuns lists the runs of the period. It returns the runs that count: those before the period, and those within it.
func (r *Report) addRuns(c *chain.Chain) (before, within []*chain.Entry) {
	var latest time.Time
	misdated, seen := 0, map[string]bool{}
	for _, entry := range c.Entries {
		if seen[entry.Digest] {
			continue // a copy, which the chain reports
		}
		seen[entry.Digest] = true
		doubt := r.doubtClock(entry.Run, latest)
		if doubt == "" && entry.Run.Signed.After(latest) {
			latest = entry.Run.Signed
		}
		whyNot := cmp.Or(doubt, entry.Run.Partial)
		switch {
		case r.Contains(entry.Run.Time):
			r.addRun(entry, whyNot)
			if whyNot == "" {
				within = append(within, entry)
			} else if doubt != "" {
				misdated++
			}
		case whyNot == "" && len(r.Runs) == 0 && entry.Run.Time.Before(r.start):
			before = append(before, entry)
		}
	}
	if misdated > 0 {
		r.doubt("Runs whose clock cannot be believed, and which do not count: %d.", misdated)
	}
	return before, within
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
