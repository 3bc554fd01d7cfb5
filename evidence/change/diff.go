package change

import (
	"cmp"
	"fmt"

	"assay/evidence/bundle"
	"assay/internal/verdict"
)

// Diff is how a later run differs from an earlier one.
type Diff struct {
	Changes  []Change       `json:"changes"`
	Controls []StatusChange `json:"controls"`
	New      []*Deviation   `json:"new"`
	Gone     []*Deviation   `json:"gone"` // the later run does not report them; each says why
}

// StatusChange is a control whose status differs. It is not applicable in a run that lacks it.
type StatusChange struct {
	ID     string         `json:"id"`
	Before verdict.Status `json:"before"`
	After  verdict.Status `json:"after"`
}

// Compare takes the bundles of two runs of one system.
func Compare(before, after *bundle.Bundle) (*Diff, error) {
	var history History
	var runs [2]*bundle.Run
	earlier := 0
	for i, b := range []*bundle.Bundle{before, after} {
		run, err := b.Run()
		if err != nil {
			return nil, err
		}
		runs[i], earlier = run, len(history.Deviations)
		if err := history.Add(run, b.Signer, func() (*bundle.Bundle, error) { return b, nil }); err != nil {
			return nil, err
		}
	}
	if runs[0].System != runs[1].System {
		return nil, fmt.Errorf("the bundles are of different systems, %q and %q", runs[0].System, runs[1].System)
	}
	diff := &Diff{
		Changes: append([]Change{}, history.Changes...), Controls: []StatusChange{},
		New: append([]*Deviation{}, history.Deviations[earlier:]...), Gone: []*Deviation{},
	}
	for _, deviation := range history.Deviations[:earlier] {
		if !deviation.reported {
			diff.Gone = append(diff.Gone, deviation)
		}
	}
	for _, id := range keysOf(runs[0].Controls, runs[1].Controls) {
		was, is := cmp.Or(runs[0].Controls[id], verdict.NotApplicable), cmp.Or(runs[1].Controls[id], verdict.NotApplicable)
		if was != is {
			diff.Controls = append(diff.Controls, StatusChange{id, was, is})
		}
	}
	return diff, nil
}

// Empty reports whether the two runs tested the same and found the same.
func (d *Diff) Empty() bool { return len(d.Changes)+len(d.Controls)+len(d.New)+len(d.Gone) == 0 }
