// Package access reads who can do what in a database.
package access

import (
	"context"

	"assay/collectors/postgres/catalog"
	"assay/internal/snapshot"
)

// Collect reads the topic.
func Collect(context.Context, *catalog.Database) *snapshot.Access { return nil }
