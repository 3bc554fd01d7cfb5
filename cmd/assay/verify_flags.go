package main

import (
	"encoding/hex"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"assay/evidence/chain"
	"assay/evidence/keys"
	"assay/evidence/stamp"
)

// trustFlags say whose evidence is believed.
type trustFlags struct {
	keys    []string
	tsaRoot string
}

func (f *trustFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.keys, "key", nil, "a public key `file` to trust; repeat it for each key that has signed (required)")
	cmd.Flags().StringVar(&f.tsaRoot, "tsa-root", "", "demand of each bundle a time stamp under the root certificate in this `file`")
}

func (f *trustFlags) verifier() (v *chain.Verifier, err error) {
	if len(f.keys) == 0 {
		return nil, errors.New("give the signer's public key with --key; get it from them, not from beside the evidence")
	}
	v = &chain.Verifier{}
	if v.Trusted, err = keys.ReadRing(f.keys...); err == nil && f.tsaRoot != "" {
		v.Roots, err = stamp.ReadRoots(f.tsaRoot)
	}
	return v, err
}

// heads is the repeatable flag --head.
type heads []string

const headUsage = "the `SHA-256` of a head noted earlier, which must still be in the chain (repeatable)"

func (h *heads) String() string { return strings.Join(*h, ",") }
func (h *heads) Type() string   { return "digest" }
func (h *heads) Set(text string) error {
	digest, err := hex.DecodeString(strings.TrimPrefix(strings.TrimSpace(text), "sha256:"))
	if err != nil || len(digest) != 32 {
		return errors.New("give the 64 hex digits that `assay verify` printed")
	}
	*h = append(*h, hex.EncodeToString(digest))
	return nil
}
