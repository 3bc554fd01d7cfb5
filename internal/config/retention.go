package config

// ClassRetention holds a class's further retention settings.
type ClassRetention struct{}

// PostgresRetention holds a database's retention settings.
type PostgresRetention struct{}

// SubjectRetention holds the settings of a subject's legal holds.
type SubjectRetention struct{}

// TableRetention holds a table's retention settings.
type TableRetention struct{}

func checkRetention(*Config, *Mistakes) {}
