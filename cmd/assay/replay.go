package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"assay/controls/judge"
	"assay/controls/pack"
	"assay/evidence/bundle"
	"assay/evidence/keys"
	"assay/internal/verdict"
)

func replayCommand() *cobra.Command {
	var keyFiles []string
	cmd := &cobra.Command{
		Use:   "replay BUNDLE",
		Short: "Judge a bundle's snapshot again with the bundle's own pack, offline, and compare",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ring, err := keys.ReadRing(keyFiles...)
			if err != nil {
				return err
			}
			b, err := bundle.OpenFile(args[0], ring)
			if _, unreadable := errors.AsType[*fs.PathError](err); unreadable {
				return err
			}
			var recorded *verdict.Results
			if err == nil {
				recorded, err = replay(cmd.Context(), b)
			}
			if err != nil {
				cmd.Printf("%s does not replay:\n", args[0])
				printProblems(cmd.OutOrStdout(), strings.Split(err.Error(), "\n"))
				return exitFailed
			}
			cmd.Printf("%s replays: the same results for %d controls. The run's status was %s.\n",
				args[0], len(recorded.Controls), recorded.Status)
			if len(ring) == 0 {
				cmd.Println("Its digests match. Pass --key to check who signed it.")
			}
			return nil
		},
	}
	cmd.Flags().StringArrayVar(&keyFiles, "key", nil, "also check the signature against this public key `file`")
	return cmd
}

// replay returns the recorded results, if the snapshot gives them again and the statement agrees with them.
func replay(ctx context.Context, b *bundle.Bundle) (*verdict.Results, error) {
	run, err := b.Run()
	if err != nil {
		return nil, err
	}
	files, err := b.Files()
	if err != nil {
		return nil, err
	}
	var recorded verdict.Results
	if err := json.Unmarshal(files[bundle.ResultsFile], &recorded); err != nil {
		return nil, errors.New("it holds no results of a run")
	}
	replayed, err := judgeAgain(ctx, files, &recorded)
	if err == nil {
		err = compareResults(&recorded, replayed)
	}
	if err == nil && !run.Describes(&recorded) {
		err = errors.New("its signed statement, by which a period is judged, does not say what its results do")
	}
	return &recorded, err
}

func judgeAgain(ctx context.Context, files map[string][]byte, recorded *verdict.Results) (replayed *verdict.Results, err error) {
	p, err := pack.Load(pack.Unflatten(files, bundle.PackFolder)...)
	if err != nil {
		return nil, err
	}
	input, err := judge.ParseInput(files[bundle.SnapshotFile])
	if err != nil {
		return nil, err
	}
	results, err := (&judge.Judge{Pack: p, Only: recorded.Only, Kinds: recorded.Kinds}).Decide(ctx, input)
	if err == nil {
		err = pack.DecodeStrictly(results, &replayed) // by way of JSON, like the recorded ones
	}
	return replayed, err
}

func compareResults(recorded, replayed *verdict.Results) error {
	if reflect.DeepEqual(recorded, replayed) {
		return nil
	}
	errs := []error{errors.New("the results differ")}
	for _, again := range replayed.Controls {
		i := slices.IndexFunc(recorded.Controls, func(c verdict.Control) bool { return c.ID == again.ID })
		if i < 0 {
			errs = append(errs, fmt.Errorf("%s is not in the recorded results", again.ID))
		} else if then := recorded.Controls[i]; !reflect.DeepEqual(then, again) {
			errs = append(errs, fmt.Errorf("%s: recorded as %s with %d findings, replayed as %s with %d",
				again.ID, then.Status, len(then.Findings), again.Status, len(again.Findings)))
		}
	}
	return errors.Join(errs...)
}
