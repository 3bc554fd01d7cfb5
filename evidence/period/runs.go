package period

import (
	"cmp"
	"time"

	"assay/evidence/bundle"
	"assay/evidence/chain"
	"assay/internal/verdict"
)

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
			r.addRun(entry.Entry, whyNot)
			if whyNot == "" {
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
