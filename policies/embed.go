// Package policies holds the built-in steps in Rego, with their data and tests.
package policies

import "embed"

// FS is the policies folder of the built-in pack.
//
//go:embed */*
var FS embed.FS
