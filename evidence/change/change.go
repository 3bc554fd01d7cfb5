// Package change follows a system from run to run: how the test changed, and what became of each deviation.
package change

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"assay/evidence/bundle"
)

// Kind says what sort of thing changed.
type Kind string

// A Threshold is a period or a number; Scope is what is looked at; a Setting is anything else in the configuration.
const (
	Threshold Kind = "threshold"
	Scope     Kind = "scope"
	Setting   Kind = "setting"
	Waiver    Kind = "waiver"
	Disabled  Kind = "disabled control"
	Pack      Kind = "pack"
	Signer    Kind = "signer"
	Source    Kind = "source identity"
	Tool      Kind = "tool"
)

// Change is one difference in how two runs tested the system.
type Change struct {
	Time      time.Time `json:"time"` // of the first run that has it
	Sequence  int       `json:"sequence"`
	Commit    string    `json:"commit,omitempty"`
	Kind      Kind      `json:"kind"`
	What      string    `json:"what"`
	Before    string    `json:"before"` // empty for nothing
	After     string    `json:"after"`
	Direction Direction `json:"direction"`
}

func (c Change) String() string {
	return fmt.Sprintf("%s: %s → %s", c.What, cmp.Or(c.Before, "none"), cmp.Or(c.After, "none"))
}

// LoosenedFirst orders changes for a list that may be cut short.
func LoosenedFirst(changes []Change) []Change {
	return ahead(changes, func(c Change) bool { return c.Direction == Loosened })
}

// ahead moves the urgent members to the front of a copy, and keeps the order otherwise.
func ahead[T any](all []T, urgent func(T) bool) []T {
	return slices.Concat(slices.DeleteFunc(slices.Clone(all), func(member T) bool { return !urgent(member) }),
		slices.DeleteFunc(slices.Clone(all), urgent))
}

// altersVerdicts is false for a change that cannot turn a failed finding into a passed one.
func (c Change) altersVerdicts() bool {
	return c.Direction != Tightened && c.Kind != Waiver && c.Kind != Disabled && c.Kind != Signer
}

// packChanges lists the files of the packs that differ. What a change of logic does is for a person to say.
func packChanges(before, after bundle.Digests) []Change {
	var changes []Change
	for _, name := range keysOf(before, after) {
		if before[name] != after[name] {
			changes = append(changes, Change{Kind: Pack, What: name, Before: short(before[name]), After: short(after[name]),
				Direction: featureDirection(name, before[name], after[name])})
		}
	}
	return changes
}

func featureDirection(name, before, after string) Direction {
	if !strings.HasSuffix(name, ".feature") {
		return Changed
	}
	return byPresence(before != "", after != "", Tightened)
}

func short(digest string) string { return digest[:min(len(digest), 12)] }

// keysOf lists the keys of either map, sorted.
func keysOf[M ~map[string]V, V any](a, b M) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}
