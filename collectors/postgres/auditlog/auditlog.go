// Package auditlog reads what protects an audit log, and seals its days.
package auditlog

import (
	"context"

	"assay/collectors/postgres/catalog"
	"assay/internal/snapshot"
)

// Collect reads the topic.
func Collect(context.Context, *catalog.Database) *snapshot.Logs { return nil }
