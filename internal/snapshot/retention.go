package snapshot

// Retention is what the retention sweep counted.
type Retention struct{}

// RetentionMemory is what earlier sweeps counted.
type RetentionMemory struct {
	Partitions map[string][]uint32 `json:"partitions,omitempty"` // by parent, the OIDs that are or were its partitions
}
