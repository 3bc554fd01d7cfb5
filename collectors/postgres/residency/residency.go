// Package residency reads where a database's copies and tenants lie.
package residency

import (
	"context"

	"assay/collectors/postgres/catalog"
	"assay/internal/snapshot"
)

// Collect reads the topic.
func Collect(ctx context.Context, db *catalog.Database) *snapshot.Residency {
	facts := &snapshot.Residency{Peers: peers(ctx, db), Tenants: map[string]*snapshot.TenantRows{}}
	for _, relation := range db.Scannable() {
		if relation.Declared != nil && relation.Declared.TenantRegion != "" {
			facts.Tenants[catalog.KeyOf(relation)] = tenantRows(ctx, db, relation)
		}
	}
	return facts
}
