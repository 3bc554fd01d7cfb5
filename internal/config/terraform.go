package config

// Terraform is a root module, a tree of them, or plan or state JSON.
type Terraform struct {
	Block
	Path  string `hcl:"path,required" json:"path"`
	Class string `hcl:"class" ref:"class" json:"class,omitempty"`
	TerraformCloud
	TerraformNetwork
}

func checkTerraform(*Config, *Mistakes) {}
