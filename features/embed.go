// Package features holds each built-in control's test procedure, and the examples that prove that it can fail.
package features

import "embed"

// FS is the features folder of the built-in pack.
//
//go:embed *.feature *.yaml
var FS embed.FS
