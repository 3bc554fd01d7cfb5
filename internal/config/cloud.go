package config

// ClassCloud holds what a class asks of cloud stores.
type ClassCloud struct{}

// PostgresResidency says where a database lies.
type PostgresResidency struct{}

// TableResidency says whose region a table's rows belong in.
type TableResidency struct{}

func checkCloud(*Config, *Mistakes) {}

// TerraformCloud holds what is declared about the stores of one Terraform source.
type TerraformCloud struct{}
