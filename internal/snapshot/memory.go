package snapshot

import "time"

// History says which earlier bundle this run could build on.
type History struct {
	Sequence int       `json:"sequence"` // of the newest bundle whose signature verified; 0 if there is none
	At       time.Time `json:"at,omitzero"`
	Rejected []string  `json:"rejected"` // newer bundles that did not verify, each with the reason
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
