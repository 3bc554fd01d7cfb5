package rights

import (
	"cmp"
	"slices"

	"assay/collectors/postgres/sqltext"
	"assay/internal/snapshot"
)

// index finds the objects that a name in some text may mean.
type index map[string][]entry

type entry struct{ schema, key string }

func (x index) add(schema, name, key string) { x[name] = append(x[name], entry{schema, key}) }

// resolve gives every object of that name in the schemas of the search path, or in any if there is no path.
func (x index) resolve(name sqltext.Name, path []string) []string {
	if name.Schema != "" {
		path = []string{name.Schema}
	}
	var keys []string
	for _, candidate := range x[name.Name] {
		if path == nil || slices.Contains(path, candidate.schema) || slices.Contains(path, "$user") {
			keys = append(keys, candidate.key)
		}
	}
	return keys
}

func (x index) resolveAll(names []sqltext.Name, path, known []string) []string {
	for _, name := range names {
		known = append(known, x.resolve(name, path)...)
	}
	return sortedSet(known)
}

// withReferrers adds the relations that a chain of foreign keys leads from.
func (r *reading) withReferrers(keys []string) []string {
	return reachable(keys, func(key string) []string { return r.referrers[key] })
}

func writesOf(keys []string, operations ...string) (all []snapshot.Write) {
	for _, key := range keys {
		for _, operation := range operations {
			all = append(all, snapshot.Write{Relation: key, Operation: operation})
		}
	}
	return all
}

// writes resolves those of a text, and adds them to the others.
func (r *reading) writes(written []sqltext.Write, path []string, all ...snapshot.Write) []snapshot.Write {
	for _, write := range written {
		for _, key := range r.relations.resolve(write.Name, path) {
			all = append(all, snapshot.Write{Relation: key, Operation: write.Operation})
		}
	}
	slices.SortFunc(all, func(a, b snapshot.Write) int {
		return cmp.Or(cmp.Compare(a.Relation, b.Relation), cmp.Compare(a.Operation, b.Operation))
	})
	return slices.Compact(all)
}
