// Package period answers whether each control operated all through an audit period, from a chain of bundles,
// and packs the answer with those bundles into one signed file.
package period

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"assay/evidence/bundle"
	"assay/evidence/chain"
	"assay/evidence/change"
	"assay/evidence/store"
	"assay/internal/verdict"
)

// Version is the format of period.json.
const Version = 1

const minute = "2006-01-02 15:04 UTC"

// Report is period.json.
type Report struct {
	Summary
	Schedule Coverage   `json:"schedule"`
	Controls []Coverage `json:"controls"`
	change.History
	Runs []Run `json:"runs"`

	doubted bool // a note keeps the period from passing
}

// Summary is the head of a report, and the signed predicate of its package.
type Summary struct {
	Version int    `json:"version"`
	System  string `json:"system"`
	Span
	Made     time.Time      `json:"made"`
	Status   verdict.Status `json:"status"`
	Intact   bool           `json:"intact"`
	Problems []string       `json:"problems"` // with the chain, from the last run before the period to its head
	Notes    []string       `json:"notes"`
	First    int            `json:"first"` // the number of the period's first bundle, or 0
	Head     string         `json:"head"`  // the SHA-256 of the chain's last bundle, which may lie after the period
}

// Evidence is one system's verified chain, and where its files are.
type Evidence struct {
	Store    store.Reader
	Verifier *chain.Verifier
	Chain    *chain.Chain
	Problems []string // beside the chain's own: files that belong nowhere, noted heads that are gone
	Since    int      // what is missing or broken before this bundle has been accepted
}

// Report examines the span as it stands at the given time.
func (e *Evidence) Report(ctx context.Context, span Span, now time.Time) (*Report, error) {
	r := &Report{Controls: []Coverage{}, Runs: []Run{}, Summary: Summary{
		Version: Version, System: e.Chain.System, Span: span, Made: now.UTC(), Head: e.Chain.Head().Digest, Notes: []string{},
	}}
	before, counted := r.addRuns(e.Chain)
	eve := 0 // the last run before the period
	if len(before) > 0 {
		eve = before[len(before)-1].Run.Sequence
	}
	r.Problems = append(append([]string{}, e.Chain.Problems(eve)...), e.Problems...)
	if len(counted) > 0 { // earlier runs give a deviation its true age, and show a change on the eve of the period
		if err := e.follow(ctx, &r.History, slices.Concat(before, counted)); err != nil {
			return nil, err
		}
	}
	r.dropEarlier()
	if err := r.addCoverage(counted); err != nil {
		return nil, err
	}
	r.addNotes()
	r.noteEarlierBreaks(e.Chain, eve, min(e.Since, eve))
	r.conclude()
	return r, nil
}

// noteEarlierBreaks doubts a period whose chain is broken before it. A run that was removed from the period looks
// just so, once the next has been dated back.
func (r *Report) noteEarlierBreaks(c *chain.Chain, eve, accepted int) {
	problems := c.Problems(accepted)
	if len(problems) > len(c.Problems(eve)) {
		r.doubt("The chain is broken before the period (%s), which could hide a run of it. Once that is explained, pass --since %d.",
			problems[0], eve)
	}
	if len(c.Problems(0)) > len(problems) {
		r.Notes = append(r.Notes, fmt.Sprintf("Bundles before number %d are missing or damaged. That was accepted with --since.", accepted))
	}
}

func (e *Evidence) follow(ctx context.Context, history *change.History, entries []*chain.Entry) error {
	for _, entry := range entries {
		open := func() (*bundle.Bundle, error) { return e.Verifier.Reopen(ctx, e.Store, entry) }
		if err := history.Add(entry.Run, entry.Signer, open); err != nil {
			return fmt.Errorf("reading %s: %w", entry.Name, err)
		}
	}
	return nil
}

// dropEarlier forgets what was over when the period began. Its lists are never nil, so that JSON shows [].
func (r *Report) dropEarlier() {
	r.Changes = slices.DeleteFunc(append([]change.Change{}, r.Changes...), func(c change.Change) bool {
		return c.Time.Before(r.start)
	})
	r.Deviations = slices.DeleteFunc(append([]*change.Deviation{}, r.Deviations...), func(d *change.Deviation) bool {
		return d.Outcome != change.Open && d.Ended.Before(r.start)
	})
	r.Waivers = slices.DeleteFunc(append([]*change.WaiverUse{}, r.Waivers...), func(w *change.WaiverUse) bool {
		return w.LastSeen.Before(r.start)
	})
}

func (r *Report) addCoverage(counted []*chain.Entry) error {
	var runs []*bundle.Run
	controls := map[string]verdict.Status{} // of any run
	for _, entry := range counted {
		runs = append(runs, entry.Run)
		maps.Copy(controls, entry.Run.Controls)
	}
	s, err := newSchedule(r.Span, runs, r.Made)
	if err != nil {
		return err
	}
	if s.unfinished {
		r.doubt("The period is not over; this covers it up to %s.", r.Made.Format(minute))
	}
	r.Schedule = s.ofRuns()
	for _, id := range slices.Sorted(maps.Keys(controls)) {
		r.Controls = append(r.Controls, s.ofControl(id))
	}
	return nil
}

// doubt notes something that keeps the period from passing.
func (r *Report) doubt(format string, args ...any) {
	r.doubted, r.Notes = true, append(r.Notes, fmt.Sprintf(format, args...))
}

// addNotes points to what a passed period could otherwise hide.
func (r *Report) addNotes() {
	if slices.ContainsFunc(r.Changes, func(c change.Change) bool { return c.Direction == change.Loosened }) {
		r.Notes = append(r.Notes, "The test was loosened in this period; see the changes.")
	}
	if slices.ContainsFunc(r.Changes, func(c change.Change) bool { return c.Kind == change.Source }) {
		r.Notes = append(r.Notes, "The test was pointed at another source in this period; see the changes.")
	}
	if slices.ContainsFunc(r.Runs, func(run Run) bool { return !run.Counts && run.Status == verdict.Fail }) {
		r.Notes = append(r.Notes, "A run that does not count found failures; see the runs.")
	}
}

func (r *Report) conclude() {
	r.Intact, r.Status = len(r.Problems) == 0, r.Schedule.Status
	for _, control := range r.Controls {
		r.Status = verdict.Worst(r.Status, control.Status)
	}
	if !r.Intact {
		r.Status = verdict.Fail
	} else if r.doubted {
		r.Status = verdict.Worst(r.Status, verdict.Unknown)
	}
}
