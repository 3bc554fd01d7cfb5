package config

import "github.com/bmatcuk/doublestar/v4"

// Terraform is a root module, a tree of them, or plan or state JSON.
type Terraform struct {
	Block
	Path      string `hcl:"path,required" json:"path"`
	Class     string `hcl:"class" ref:"class" json:"class,omitempty"`
	VarFiles  List   `hcl:"var_files" json:"var_files,omitempty"`
	Vars      Secret `hcl:"vars" json:"-"`
	Workspace string `hcl:"workspace" json:"workspace,omitempty"`
	State     string `hcl:"state" json:"state,omitempty"`
	Exclude   List   `hcl:"exclude" json:"exclude,omitempty"` // folders, as globs relative to Path
	TerraformCloud
	TerraformNetwork
}

func checkTerraform(cfg *Config, mistakes *Mistakes) {
	for _, source := range cfg.Terraform {
		if vars, unset := source.Vars.Value(); unset == nil && !vars.IsNull() && vars.IsKnown() && !isMapping(vars) {
			mistakes.Add(source.At("vars"), "Invalid vars", `Write a map: { region = "eu-west-1" }`)
		}
		for _, glob := range source.Exclude {
			if !doublestar.ValidatePattern(glob) {
				mistakes.Add(source.At("exclude"), "Invalid exclude", `%q is not a glob; write one such as "**/examples".`, glob)
			}
		}
	}
}
