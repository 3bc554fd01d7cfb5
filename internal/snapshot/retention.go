package snapshot

// Retention is what the retention sweep counted.
type Retention struct{}

// RetentionMemory is what earlier sweeps counted.
type RetentionMemory struct{}
