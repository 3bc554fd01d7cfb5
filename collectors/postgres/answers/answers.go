// Package answers runs the SQL that steps ask for.
package answers

import (
	"context"

	"assay/collectors/postgres/catalog"
	"assay/internal/snapshot"
)

// Collect reads the topic.
func Collect(context.Context, *catalog.Database) *snapshot.Answers { return nil }
