package portal

import (
	"context"
	"maps"
	"slices"
	"sync"

	"assay/evidence/chain"
	"assay/evidence/store"
)

// index remembers the verification of each file for as long as the file stays the same.
// Whatever is served is compared with the verified digest once more.
type index struct {
	store    store.Store
	verifier *chain.Verifier

	mutex    sync.Mutex
	versions map[string]string
	entries  map[string]*chain.Entry
}

// current verifies what is new, and returns all the files by name.
func (x *index) current(ctx context.Context) ([]*chain.Entry, error) {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	versions, err := x.store.Versions(ctx)
	if err != nil {
		return nil, err
	}
	names := slices.Sorted(maps.Keys(versions))
	stale := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return x.entries[name] != nil && x.versions[name] == versions[name]
	})
	verified, err := x.verifier.VerifyAll(ctx, x.store, stale)
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(x.entries, func(name string, _ *chain.Entry) bool { return versions[name] == "" })
	for _, entry := range verified {
		x.entries[entry.Name] = entry
	}
	x.versions = versions
	entries := make([]*chain.Entry, len(names))
	for i, name := range names {
		entries[i] = x.entries[name]
	}
	return entries, nil
}

// forget has every file verified again.
func (x *index) forget() {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	clear(x.entries)
}
