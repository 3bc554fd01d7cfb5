// Package residency reads where a database's copies and tenants lie.
package residency

import (
	"context"

	"assay/collectors/postgres/catalog"
	"assay/internal/snapshot"
)

// Collect reads the topic.
func Collect(context.Context, *catalog.Database) *snapshot.Residency { return nil }
