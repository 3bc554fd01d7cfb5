package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"assay/evidence/keys"
	"assay/evidence/store"
)

const (
	signingKeyVariable = "ASSAY_SIGNING_KEY"
	signingKeyUsage    = "the private key `file` that signs (default: the PEM in " + signingKeyVariable + ", else this user's own key)"
)

func keygenCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "keygen PREFIX",
		Short: "Make a signing key: PREFIX.key signs, PREFIX.pub verifies",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			prefix := args[0]
			key, err := keys.Create(prefix)
			if errors.Is(err, fs.ErrExist) {
				return fmt.Errorf("%w; a key is never overwritten, so choose another prefix", err)
			} else if err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s.key (keep it secret) and %s.pub (give it to your auditor).\nFingerprint %s\n",
				prefix, prefix, key.Public.Fingerprint())
			return nil
		},
	}
}

// signingKey is the key in the file, else that in the environment, else the user's own, which is made on first use.
// It refuses a file that lies among the evidence, which is there to be handed out.
func signingKey(path string, evidence store.Store, notify func(format string, args ...any)) (*keys.Private, error) {
	if text := os.Getenv(signingKeyVariable); path == "" && text != "" {
		key, err := keys.ParsePrivate([]byte(text))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", signingKeyVariable, err)
		}
		return key, nil
	}
	if strings.Contains(path, "PRIVATE KEY") { // an error about this "file" would print the key
		return nil, fmt.Errorf("give the name of a key file, or put the key itself into %s", signingKeyVariable)
	}
	own := path == ""
	if own {
		dir, err := os.UserConfigDir()
		if err != nil {
			return nil, fmt.Errorf("no signing key, and no place for one (%w); make one with `assay keygen`", err)
		}
		path = filepath.Join(dir, "assay", "signing.key")
	}
	if folder, ok := evidence.(store.Folder); ok && folder.Holds(path) {
		return nil, fmt.Errorf("the private key %s lies under the evidence folder %s; keep the two apart", path, folder)
	}
	if !own {
		return keys.ReadPrivate(path)
	}
	prefix := strings.TrimSuffix(path, ".key")
	key, created, err := keys.ReadOrCreate(prefix)
	if err != nil {
		return nil, fmt.Errorf("this user's signing key: %w; make one with `assay keygen` and pass it", err)
	}
	if created {
		notify("No signing key was given, so assay made %s and will keep using it", path)
	}
	notify("Signing with this user's own key; verify with --key %s.pub", prefix)
	return key, nil
}
