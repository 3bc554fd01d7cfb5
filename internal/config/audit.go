package config

// SystemAudit holds what reports say about the system and the audit's scope.
type SystemAudit struct{}
