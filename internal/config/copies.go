package config

// Copies holds the stores outside PostgreSQL.
type Copies struct{}

func checkCopies(*Config, *Mistakes) {}
