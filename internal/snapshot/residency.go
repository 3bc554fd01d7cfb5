package snapshot

// Residency is where a database and its copies lie.
type Residency struct{}
