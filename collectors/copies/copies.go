// Package copies is what the collectors of stores outside PostgreSQL share: who must be gone, who is held, and the
// counting. Names of items and keys of subjects are data. They stay in memory, and no problem quotes them.
package copies

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"assay/collectors"
	"assay/collectors/postgres/subjects"
	"assay/internal/config"
	"assay/internal/snapshot"
)

const defaultTimeout = 30 * time.Minute

// Store is one declared store, with the way to read it.
type Store struct {
	*config.Store
	config.Names
	Key     string   // in the snapshot, and in a step's needs
	Kinds   []string // of subject, if they are not those that have patterns
	Fields  bool     // Subject has fields, and not patterns of names
	HasRows bool     // rows of a table point at its items
	// Read goes through the whole store once. A problem means that nothing is known of it.
	Read func(context.Context, *Survey) *snapshot.Problem
}

func (s Store) kinds() []string {
	kinds := slices.Clone(s.Kinds)
	for kind, links := range s.Subject {
		if len(links) > 0 {
			kinds = append(kinds, kind)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(kinds)))
}

func (s Store) classes() []string { return append(slices.Collect(maps.Values(s.Classes)), s.Class) }

// Collect reads a store for the topics that the plan needs. It gives nil if none of them concerns the store.
func Collect(ctx context.Context, job *collectors.Job, store Store) *snapshot.Copy {
	s := newSurvey(job, store)
	if job.Plan.Wants(store.Key + ".expiry") {
		s.planExpiry()
	}
	for _, kind := range store.kinds() {
		s.planPeople(ctx, kind)
	}
	s.WantsOrphans = store.HasRows && job.Plan.Wants(store.Key+".orphans")
	if len(s.Facts.Expiry)+len(s.Facts.Erasure) == 0 && !s.WantsOrphans {
		return nil
	}
	s.run(ctx)
	return s.Facts
}

func (s *Survey) planExpiry() {
	for _, name := range s.store.classes() {
		if class := s.Job.Config.Classes[name]; class != nil && !class.MaxAge.IsZero() && s.Ceilings[name] == nil {
			s.Ceilings[name] = &Ceiling{
				CopyAges: snapshot.CopyAges{Overdue: &snapshot.Items{}, Matched: map[string]int64{}},
				Cutoff:   class.Cutoff(s.Job.Now), longest: class.Grace.After(class.MaxAge.After(s.Job.Now)).Sub(s.Job.Now),
			}
			s.Facts.Expiry[name] = &s.Ceilings[name].CopyAges
		}
	}
	for pattern, class := range s.store.Classes {
		s.rules = append(s.rules, classRule{pattern, NewGlob(pattern), s.Ceilings[class]})
	}
}

// planPeople reads the ledger for erasure, and the holds for expiry. A failure of one does not spoil the other.
func (s *Survey) planPeople(ctx context.Context, name string) {
	p := newPeople(s.store, s.homeOf(name))
	subject := s.Job.Config.Postgres[p.home.Source].Subjects[name]
	if subject.Erasures != "" && s.Job.Plan.Wants(s.store.Key+".erasure") {
		s.Facts.Erasure[name] = &p.Facts
		p.Facts.Problem = p.load(ctx, s.Job, func(kind *subjects.Kind) *snapshot.Problem {
			return p.readLedger(ctx, kind, cmp.Or(s.store.Copy, s.store.Name))
		})
	}
	if subject.Holds != "" && len(s.Ceilings) > 0 {
		s.DoubtAges(p.load(ctx, s.Job, func(kind *subjects.Kind) *snapshot.Problem { return p.readHolds(ctx, kind) }))
	}
	if p.spell != nil {
		s.People = append(s.People, p)
	}
}

func (s *Survey) homeOf(kind string) subjects.Home {
	return subjects.Home{Source: s.Job.Config.Homes(s.store.Store, kind)[0], Kind: kind}
}

func (s *Survey) run(ctx context.Context) {
	defer s.Facts.Source.End()
	ctx, cancel := context.WithTimeout(ctx, s.store.Timeout.Or(defaultTimeout))
	defer cancel()
	problem := s.store.Read(ctx, s)
	if ctx.Err() != nil { // whatever the client made of that
		problem = &snapshot.Problem{Cause: "the store was not read to its end in time", Remedy: "Raise timeout in its block."}
	}
	if problem != nil {
		*s.Facts = snapshot.Copy{Source: s.Facts.Source}
		s.Facts.Source.Fail(*problem)
		return
	}
	for _, p := range s.People {
		if len(p.Sought) > 0 || p.Facts.Ledger != nil {
			p.Facts.Problem = cmp.Or(p.Facts.Problem, p.proveLinks(ctx, s.Job))
		}
	}
	items := s.Items
	s.Facts.Items = &items
	for kind, remains := range s.Facts.Erasure {
		detached := *remains // from the keys, which the snapshot must not keep alive
		s.Facts.Erasure[kind] = &detached
		s.Note(remains.Problem)
	}
	for _, ages := range s.Facts.Expiry {
		s.Note(ages.Problem)
	}
}
