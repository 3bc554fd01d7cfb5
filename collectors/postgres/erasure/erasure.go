// Package erasure looks for what remains of erased subjects.
package erasure

import (
	"context"

	"assay/collectors/postgres/catalog"
	"assay/internal/snapshot"
)

// Collect reads the topic.
func Collect(context.Context, *catalog.Database) *snapshot.Erasure { return nil }
