package main

import (
	"context"
	"slices"

	"assay/collectors"
	"assay/collectors/bucket"
	"assay/collectors/cache"
	"assay/collectors/command"
	"assay/collectors/copies"
	"assay/collectors/index"
	"assay/collectors/postgres/subjects"
	"assay/internal/snapshot"
)

func gatherCopies(g *gathering, snap *snapshot.Snapshot) {
	cfg := g.job.Config
	gather(g, "buckets", cfg.Buckets, &snap.Buckets, copyCollector(bucket.Store))
	gather(g, "redis", cfg.Caches, &snap.Caches, copyCollector(cache.Store))
	gather(g, "indexes", cfg.Indexes, &snap.Indexes, copyCollector(index.Store))
	gather(g, "commands", cfg.Commands, &snap.Commands, copyCollector(command.Store))
}

func copyCollector[C any](describe func(*C) copies.Store) func(context.Context, *collectors.Job, *C) *snapshot.Copy {
	return func(ctx context.Context, job *collectors.Job, block *C) *snapshot.Copy {
		return copies.Collect(ctx, job, describe(block))
	}
}

// locateInCopies searches the stores outside PostgreSQL for a person's keys.
func locateInCopies(ctx context.Context, job *collectors.Job, person subjects.Person) (sightings []subjects.Sighting) {
	cfg := job.Config
	for _, store := range slices.Concat(
		describeAll(cfg.Buckets, bucket.Store), describeAll(cfg.Caches, cache.Store),
		describeAll(cfg.Indexes, index.Store), describeAll(cfg.Commands, command.Store),
	) {
		sightings = append(sightings, copies.Locate(ctx, job, store, person)...)
	}
	return sightings
}

func describeAll[C any](blocks map[string]*C, describe func(*C) copies.Store) (stores []copies.Store) {
	for _, block := range blocks {
		stores = append(stores, describe(block))
	}
	return stores
}
