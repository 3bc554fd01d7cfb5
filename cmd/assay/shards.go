package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"assay/evidence/keys"
	"assay/evidence/shard"
	"assay/internal/snapshot"
)

// shardFlags make `run` take its live sources from shards.
type shardFlags struct {
	dir      string
	keyFiles []string
	maxAge   time.Duration
	trusted  keys.Ring
}

func (f *shardFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.dir, "shards", "", "take the live sources from the shards in this `folder`, and connect to none")
	cmd.Flags().StringArrayVar(&f.keyFiles, "shard-key", nil, "a public key `file` that may sign shards, besides the run's own (repeatable)")
	cmd.Flags().DurationVar(&f.maxAge, "max-shard-age", 6*time.Hour, "the age at which a shard is stale")
}

func (f *shardFlags) prepare() (err error) {
	f.trusted, err = keys.ReadRing(f.keyFiles...)
	return err
}

func (f *shardFlags) readHere(kind, _ string) bool {
	return f.dir == "" || slices.Contains(checkedOut(), kind)
}

// join adds the shards. A folder or file that cannot be read stops nothing: its sources are then missing.
func (f *shardFlags) join(a *audit, own keys.Public, snap *snapshot.Snapshot, memory *snapshot.Memory) error {
	if f.dir == "" {
		return nil
	}
	setup, err := a.setupDigest()
	if err != nil {
		return err
	}
	files := map[string][]byte{}
	if err := fs.WalkDir(os.DirFS(f.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && !strings.HasPrefix(entry.Name(), ".") {
			files[name], err = os.ReadFile(filepath.Join(f.dir, name))
		}
		return err
	}); err != nil {
		a.ui.notify("Reading the shards in %s: %v", f.dir, err)
	}
	terms := shard.Terms{Trusted: append(f.trusted, own), Setup: setup, MaxAge: f.maxAge}
	for _, problem := range terms.Join(files, snap, memory) {
		a.ui.notify("%v", &problem)
		for _, source := range snap.Sources() { // any of them may be what that shard was about
			source.Miss(problem)
		}
	}
	return nil
}
