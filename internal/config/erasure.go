package config

// PostgresErasure holds a database's erasure settings.
type PostgresErasure struct{}

// SubjectErasure says where a subject's erasure requests are, and when they are due.
type SubjectErasure struct{}

// TableErasure says what erasure does to a table.
type TableErasure struct{}

func checkErasure(*Config, *Mistakes) {}
