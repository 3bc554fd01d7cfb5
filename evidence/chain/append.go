package chain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"assay/evidence/bundle"
	"assay/evidence/keys"
	"assay/evidence/store"
	"assay/internal/snapshot"
)

const (
	maxRejected  = 20  // that a snapshot names one by one
	maxConflicts = 100 // with other writers, before giving up
	maxSequence  = 99_999_999
)

// Tip is the end of one system's chain, where a run adds its bundle.
type Tip struct {
	History snapshot.History
	Memory  *snapshot.Memory // never nil
	Last    Place            // the last file, whether it verifies or not

	store  store.Store
	system string
}

// FindTip opens the system's last bundle, and earlier ones only until one verifies.
func FindTip(ctx context.Context, s store.Store, system string, trusted keys.Ring) (*Tip, error) {
	t := &Tip{store: s, system: system, Memory: &snapshot.Memory{}}
	sequences, err := t.sequences(ctx)
	if err != nil {
		return nil, err
	}
	rejected := 0
	for _, sequence := range slices.Backward(sequences) {
		data, err := t.read(ctx, sequence)
		if err != nil {
			return nil, err
		}
		if err = t.recall(data, sequence, trusted); err == nil {
			break
		}
		if rejected++; rejected <= maxRejected {
			t.History.Rejected = append(t.History.Rejected, fmt.Sprintf("%s: %v", FileName(system, sequence), err))
		}
	}
	if rejected > maxRejected {
		t.History.Rejected = append(t.History.Rejected, fmt.Sprintf("and %d earlier bundles", rejected-maxRejected))
	}
	return t, nil
}

func (t *Tip) sequences(ctx context.Context) ([]int, error) {
	names, err := t.store.Names(ctx)
	own := Slug(t.system)
	var sequences []int
	for _, name := range names {
		if slug, sequence := parseName(name); sequence > 0 && slug == own {
			sequences = append(sequences, sequence)
		}
	}
	slices.Sort(sequences)
	return sequences, err
}

// read returns a file of the chain, and moves the tip there if it is the latest so far.
// A store that cannot be read is an error, not a rejection: carrying on would forget what is sealed there.
func (t *Tip) read(ctx context.Context, sequence int) ([]byte, error) {
	data, err := t.store.Read(ctx, FileName(t.system, sequence))
	if err != nil && !errors.Is(err, store.ErrUnfit) {
		return nil, err
	}
	if sequence > t.Last.Sequence {
		t.Last = Place{sequence, bundle.Digest(data)}
	}
	return data, nil
}

// recall takes the history and memory from a bundle, if it is intact and stands where it was written.
func (t *Tip) recall(data []byte, sequence int, trusted keys.Ring) error {
	b, err := bundle.Parse(data, trusted)
	if err != nil {
		return err
	}
	run, err := b.Run()
	if err != nil {
		return err
	}
	if run.System != t.system || run.Sequence != sequence {
		return fmt.Errorf("it is a copy of %s", FileName(run.System, run.Sequence))
	}
	var memory snapshot.Memory
	if err := cmp.Or(b.Check(), b.Decode(bundle.MemoryFile, &memory)); err != nil {
		return err
	}
	t.History.Sequence, t.History.At, t.Memory = sequence, run.Time, &memory
	return nil
}

// Next is the number that Append will try first.
func (t *Tip) Next() int { return t.Last.Sequence + 1 }

// UnsentError is a finished bundle that the store did not take.
type UnsentError struct {
	Name string
	Data []byte
	Err  error
}

func (e *UnsentError) Error() string { return fmt.Sprintf("storing %s: %v", e.Name, e.Err) }
func (e *UnsentError) Unwrap() error { return e.Err }

// Append signs the files as the next bundle and returns its name. If another writer takes that place first,
// it signs again for the place after.
func (t *Tip) Append(ctx context.Context, key *keys.Private, run *bundle.Run, files map[string][]byte) (string, error) {
	for conflicts := 0; ; conflicts++ {
		if t.Last.Sequence >= maxSequence {
			return "", fmt.Errorf("no number is left after %s; move that file away", FileName(t.system, t.Last.Sequence))
		}
		run.Sequence, run.Previous = t.Next(), t.Last.Digest
		name := FileName(t.system, run.Sequence)
		data, err := bundle.Build(key, run, files)
		if err != nil {
			return "", err
		}
		digest := bundle.Digest(data)
		err = t.store.Create(ctx, name, data)
		if errors.Is(err, fs.ErrExist) && conflicts < maxConflicts {
			_, err = t.read(ctx, run.Sequence)
			if errors.Is(err, fs.ErrNotExist) {
				time.Sleep(100 * time.Millisecond) // the other upload is still under way
				continue
			}
			if err == nil && t.Last.Digest != digest { // else it is this very bundle, and the answer to its upload was lost
				continue
			}
		}
		if err != nil {
			return "", &UnsentError{name, data, err}
		}
		t.Last = Place{run.Sequence, digest}
		return name, nil
	}
}
