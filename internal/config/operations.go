package config

// Operations holds scheduled jobs, recurring duties and manual evidence.
type Operations struct{}

func checkOperations(*Config, *Mistakes) {}
