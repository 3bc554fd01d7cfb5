package snapshot

import (
	"maps"
	"slices"
	"time"

	"assay/internal/config"
)

// History says which earlier bundle this run could build on.
type History struct {
	Sequence int       `json:"sequence"` // of the newest bundle whose signature verified; 0 if there is none
	At       time.Time `json:"at,omitzero"`
	Rejected []string  `json:"rejected"` // newer bundles that did not verify, each with the reason
	// Unclaimed lists the databases that have seals and are no longer in assay.hcl.
	Unclaimed []string `json:"unclaimed"`
}

// Memory is what a run hands to the next one: seals, counts and digests of ledgers. It is stored in the bundle
// as memory.json. A run starts from the last one's and changes only what it read, so a failed run loses nothing.
type Memory struct {
	Postgres map[string]*PostgresMemory `json:"postgres"`
}

// PostgresMemory is the memory of one database, by topic.
type PostgresMemory struct {
	Retention RetentionMemory `json:"retention"`
	Logs      LogMemory       `json:"logs"`
	Erasure   ErasureMemory   `json:"erasure"`
}

// Unclaimed finds the databases whose seals no postgres block would check, so that a new label is no way round them.
func (m *Memory) Unclaimed(cfg *config.Config) []string {
	var names []string
	for _, name := range slices.Sorted(maps.Keys(m.Postgres)) {
		if cfg.Postgres[name] == nil && len(m.Postgres[name].Logs.Tables) > 0 {
			names = append(names, name)
		}
	}
	return names
}
