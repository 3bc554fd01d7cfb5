package main

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"

	"github.com/spf13/cobra"

	"assay/evidence/bundle"
	"assay/evidence/chain"
	"assay/evidence/keys"
	"assay/evidence/store"
	"assay/internal/snapshot"
	"assay/internal/verdict"
)

// attestFlags say where a run's bundle goes and who signs it.
type attestFlags struct {
	out   string
	key   string
	trust []string
}

func (f *attestFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.out, "out", "assay-evidence", "the `folder` for bundles")
	flags.StringVar(&f.key, "key", "", signingKeyUsage)
	flags.StringArrayVar(&f.trust, "trust", nil, "a public key `file` that signed earlier bundles, after a change of key (repeatable)")
}

// attester holds the end of a system's chain for one run.
type attester struct {
	history      snapshot.History
	memory       *snapshot.Memory // never nil
	pseudonymKey []byte

	key    *keys.Private
	store  store.Store
	tip    *chain.Tip
	unlock func()
}

// open waits for other runs on the same folder, and recalls what the system's last run left.
func (f *attestFlags) open(ctx context.Context, system string, notify func(format string, args ...any)) (*attester, error) {
	a := &attester{store: store.Folder(f.out)}
	trusted, err := keys.ReadRing(f.trust...)
	if err != nil {
		return nil, err
	}
	if a.key, err = signingKey(f.key, a.store, notify); err != nil {
		return nil, err
	}
	if a.unlock, err = a.store.Lock(ctx, func() { notify("Waiting for another run on %s", f.out) }); err != nil {
		return nil, err
	}
	if a.tip, err = chain.FindTip(ctx, a.store, system, append(trusted, a.key.Public)); err != nil {
		a.close()
		return nil, fmt.Errorf("reading the last bundle in %s: %w", f.out, err)
	}
	a.history, a.memory, a.pseudonymKey = a.tip.History, a.tip.Memory, a.key.Derive("pseudonyms")
	if len(a.history.Rejected) > 0 {
		notify("Not building on %s. After a change of key, pass the earlier public key with --trust", a.history.Rejected[0])
	}
	return a, nil
}

// attest signs the files and the memory as the chain's next bundle, and says where that is.
func (a *attester) attest(ctx context.Context, results *verdict.Results, files map[string][]byte) (location string, err error) {
	files = maps.Clone(files)
	if files[bundle.MemoryFile], err = json.Marshal(a.memory); err != nil {
		return "", err
	}
	run, err := bundle.Describe(results, files, version, bundle.OriginOf(os.Getenv))
	if err != nil {
		return "", err
	}
	name, err := a.tip.Append(ctx, a.key, run, files)
	if err != nil {
		return "", err
	}
	return a.store.Location(name), nil
}

func (a *attester) close() { a.unlock() }
