package snapshot

// Erasure is what remains of erased subjects.
type Erasure struct{}

// ErasureMemory is what earlier runs saw of the erasure ledgers.
type ErasureMemory struct{}
