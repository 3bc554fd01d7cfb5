package snapshot

// Logs is what was read of the audit logs.
type Logs struct{}

// LogMemory holds the seals of earlier runs.
type LogMemory struct{}
