package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"assay/controls/judge"
	"assay/evidence/bundle"
	"assay/internal/snapshot"
)

// These two commands judge without signing: they leave no bundle, and do not enter the chain.

func checkCommand() *cobra.Command {
	var flags auditFlags
	var output outputFlags
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Judge the Terraform, egress and other files alone, with no credentials and no bundle",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			a, err := flags.start(cmd)
			if err != nil {
				return err
			}
			defer a.ui.stop()
			if err := output.prepare(); err != nil {
				return err
			}
			a.judge.Kinds = checkedOut() // so the plan needs no other source
			snap, err := a.collect(cmd.Context(), &snapshot.Memory{}, nil, everySource)
			if err != nil {
				return err
			}
			_, results, err := decide(cmd.Context(), a.judge, snap)
			if err != nil {
				return err
			}
			a.ui.stop()
			if err := output.write(cmd, describeRun(results, snap)); err != nil {
				return err
			}
			return exitFor(results.Status)
		},
	}
	flags.register(cmd)
	output.register(cmd)
	return cmd
}

func judgeCommand() *cobra.Command {
	var cfg configFlag
	var output outputFlags
	var only, packs []string
	cmd := &cobra.Command{
		Use:   "judge BUNDLE|SNAPSHOT",
		Short: "Judge a saved snapshot with the packs as they are now, offline",
		Long: `Judge a saved snapshot with the packs as they are now, offline.

The snapshot keeps the configuration and the time that it was taken with. A step that asks for
a query, an attribute or a file which the snapshot lacks is unknown until the next run.`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			read := sync.OnceValues(func() (*judge.Input, error) { return readSnapshot(args[0]) })
			go func() { _, _ = read() }() // while the packs load
			p, err := cfg.loadPack(packs)
			if err = errors.Join(err, output.prepare()); err != nil {
				return err
			}
			input, err := read()
			if err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
			results, err := (&judge.Judge{Pack: p, Only: only}).Decide(cmd.Context(), input)
			if err != nil {
				return err
			}
			if err := output.write(cmd, describeRun(results, input.Snapshot)); err != nil {
				return err
			}
			return exitFor(results.Status)
		},
	}
	cfg.register(cmd)
	output.register(cmd)
	cmd.Flags().StringSliceVar(&only, "only", nil, "judge only the controls with these `ids`")
	cmd.Flags().StringSliceVar(&packs, "pack", nil, "use these pack `folders` instead of the configuration's")
	return cmd
}

func readSnapshot(path string) (*judge.Input, error) {
	if strings.HasSuffix(strings.ToLower(path), ".zip") {
		files, err := bundle.Load(path, nil)
		if err != nil {
			return nil, err
		}
		return judge.ParseInput(files[bundle.SnapshotFile])
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return judge.ParseInput(text)
}
