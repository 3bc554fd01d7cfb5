package snapshot

// Copies holds the stores outside PostgreSQL.
type Copies struct{}
