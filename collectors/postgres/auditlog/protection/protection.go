// Package protection reads, from the catalog alone, all that decides who can change an append-only table.
package protection

import (
	"context"

	"assay/collectors/postgres/access"
	"assay/collectors/postgres/catalog"
	"assay/internal/snapshot"
)

// reading is the whole catalog, before what cannot bear on a log is left out.
type reading struct {
	db *catalog.Database
	snapshot.Protection
	logs      []string
	referrers map[string][]string // by relation, those with a foreign key to it
	keepers   map[object][]snapshot.Power
	relations index // by bare name
	functions index
}

// Read gives the facts that bear on the named tables.
func Read(ctx context.Context, db *catalog.Database, logs []string) (*snapshot.Protection, *snapshot.Problem) {
	r := &reading{db: db, logs: logs, referrers: map[string][]string{}, relations: index{}, functions: index{}}
	var problem *snapshot.Problem
	if r.Roles, problem = access.Roles(ctx, db); problem != nil {
		return nil, problem
	}
	for _, read := range []func(context.Context) *snapshot.Problem{r.readDatabase, r.readKeepers, r.readRelations, r.readFunctions} {
		if problem := read(ctx); problem != nil {
			return nil, problem
		}
	}
	r.prune(logs)
	return &r.Protection, nil
}
