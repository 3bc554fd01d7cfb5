// Package snapshot is what the collectors saw: the only input of the judge.
//
// It holds counts, times, names of objects and queries, never a row's values or a secret. A measurement is a
// pointer, nil until it was really taken, so that a failed read cannot look like a zero.
package snapshot

import (
	"maps"
	"time"

	"assay/internal/config"
)

// Version is the format of snapshot.json.
const Version = 1

// Snapshot is the whole input of one run. Sources are keyed by their label in assay.hcl.
type Snapshot struct {
	Version   int                   `json:"version"`
	Now       time.Time             `json:"now"`
	AsOf      bool                  `json:"as_of"` // Now was given with --as-of
	Config    *config.Config        `json:"config"`
	Scope     *Scope                `json:"scope"`
	History   History               `json:"history"`
	Postgres  map[string]*Postgres  `json:"postgres"`
	Terraform map[string]*Terraform `json:"terraform"`
	Egress    map[string]*Egress    `json:"egress"`
	Copies
	Directories
	Files map[string]*File `json:"files"`

	// Withheld holds the statuses that rest on sensitive values, by step and subject. The values are not
	// recorded, so a replay takes these from here instead of deciding them again.
	Withheld map[string]map[string]string `json:"withheld"`
}

// Revealed returns a copy with the sensitive values in place, or nil if there are none. It must never be stored.
func (s *Snapshot) Revealed() *Snapshot {
	revealed, differs := *s, false
	revealed.Terraform = maps.Clone(s.Terraform)
	for name, source := range s.Terraform {
		if source.Revealed != nil {
			revealed.Terraform[name], differs = source.Revealed, true
		}
	}
	if !differs {
		return nil
	}
	return &revealed
}
