// Package controls holds the built-in catalogue of controls and frameworks.
// Its subpackages load packs, judge a snapshot with them, and run their examples.
package controls

import "embed"

// FS is the controls folder of the built-in pack.
//
//go:embed */*.hcl
var FS embed.FS
