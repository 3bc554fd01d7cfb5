// Package bucket lists object storage through the S3 API: every version, delete marker and unfinished upload.
// It never reads an object.
package bucket

import (
	"cmp"
	"context"

	"assay/collectors/copies"
	"assay/internal/config"
	"assay/internal/snapshot"
)

// Store describes a bucket to package copies.
func Store(bucket *config.Bucket) copies.Store {
	return copies.Store{
		Store: &bucket.Store, Names: bucket.Names, Key: "buckets", HasRows: len(bucket.Rows) > 0,
		Read: func(ctx context.Context, s *copies.Survey) *snapshot.Problem { return read(ctx, s, bucket) },
	}
}

func read(ctx context.Context, s *copies.Survey, bucket *config.Bucket) *snapshot.Problem {
	l, problem := newLister(bucket)
	if problem != nil {
		return problem
	}
	defer l.http.CloseIdleConnections()
	s.Facts.Source.Identity = l.signer.EndpointURL().Host + "/" + l.bucket + "/" + bucket.Prefix
	var comparisons []*comparison
	if s.WantsOrphans {
		for _, block := range bucket.Rows {
			comparisons = append(comparisons, compare(ctx, s.Job, block))
		}
	}
	problem = l.versions(ctx, bucket.Prefix, func(item copies.Item) bool {
		s.Add(item)
		for _, c := range comparisons {
			c.add(item)
		}
		return true
	})
	if problem == nil && len(s.People)+len(s.Ceilings) > 0 {
		problem = l.uploads(ctx, bucket.Prefix, s.Add)
	}
	if problem == nil && s.Items == 0 && bucket.Prefix != "" {
		problem = checkEmpty(ctx, l)
	}
	if problem != nil {
		return problem
	}
	s.Facts.Orphans = map[string]*snapshot.Orphans{}
	for _, c := range comparisons {
		facts := c.finish(ctx)
		s.Facts.Orphans[c.block.Name] = &facts
		s.Note(facts.Problem)
	}
	return nil
}

// checkEmpty accepts a prefix with nothing under it only if the whole bucket is empty.
func checkEmpty(ctx context.Context, l *lister) *snapshot.Problem {
	var suspect *snapshot.Problem
	problem := l.versions(ctx, "", func(copies.Item) bool {
		suspect = &snapshot.Problem{Cause: "the bucket has objects, but none under the prefix", Remedy: "Correct prefix."}
		return false
	})
	return cmp.Or(problem, suspect)
}
