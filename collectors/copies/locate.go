package copies

import (
	"cmp"
	"context"
	"slices"

	"assay/collectors"
	"assay/collectors/postgres/subjects"
	"assay/internal/snapshot"
)

// Locate searches a store for one person, whatever the ledger says of them.
func Locate(ctx context.Context, job *collectors.Job, store Store, person subjects.Person) (sightings []subjects.Sighting) {
	miss := func(problem *snapshot.Problem) {
		if problem != nil {
			sightings = append(sightings, subjects.Sighting{Place: store.Name, Problem: problem})
		}
	}
	s := newSurvey(job, store)
	personal := func(name string) bool { return job.Config.Classes[name] != nil && job.Config.Classes[name].Personal }
	if store.Subject == nil && store.Kinds == nil && slices.ContainsFunc(store.classes(), personal) {
		miss(&snapshot.Problem{Cause: "its class is personal, but nothing links it to a subject", Remedy: "Add subject to its block."})
	}
	for _, kind := range store.kinds() {
		miss(s.planPerson(ctx, kind, person))
	}
	if len(s.People) == 0 {
		return sightings
	}
	job.Progress("searching %q", store.Name)
	s.run(ctx)
	if s.Facts.Items == nil {
		miss(&s.Facts.Source.Problems[0])
		return sightings
	}
	for _, p := range s.People {
		by := "key of " + p.Kind
		if s.Facts.Source.Basis == snapshot.Attested {
			by += ", attested"
		}
		if p.Facts.Left.All > 0 {
			sightings = append(sightings, subjects.Sighting{Place: store.Name, By: by, Count: p.Facts.Left.All})
		}
		miss(cmp.Or(p.Facts.Problem, p.idleLink(s.Items)))
	}
	return sightings
}

func (s *Survey) planPerson(ctx context.Context, kind string, person subjects.Person) *snapshot.Problem {
	p := newPeople(s.store, s.homeOf(kind))
	keys := person.Keys[p.home]
	if !person.HasKey() {
		return &snapshot.Problem{
			Cause: "it is searched by key, and the person's key was not found", Remedy: "Give their key as SUBJECT.",
		}
	}
	if len(keys) == 0 { // they are of another kind
		return nil
	}
	return p.load(ctx, s.Job, func(*subjects.Kind) *snapshot.Problem {
		for _, key := range keys {
			p.add(key, due)
		}
		s.People = append(s.People, p)
		return nil
	})
}

func (p *People) idleLink(items int64) *snapshot.Problem {
	for _, link := range p.Links {
		if items > 0 && p.Facts.Matched[link.written] == 0 {
			return &snapshot.Problem{Cause: link.written + " matches nothing in the store", Remedy: "Correct it, or remove it."}
		}
	}
	return nil
}
