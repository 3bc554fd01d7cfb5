package config

// Network holds the egress sources and the register of subprocessors.
type Network struct{}

func checkNetwork(*Config, *Mistakes) {}

// TerraformNetwork holds what is declared about the networks of one Terraform source.
type TerraformNetwork struct{}
