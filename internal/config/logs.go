package config

// PostgresLogs holds a database's audit-log and access settings.
type PostgresLogs struct{}

// TableLog holds an audit log's settings.
type TableLog struct{}

// Directories holds the exports of identity providers.
type Directories struct{}

func checkLogs(*Config, *Mistakes) {}
