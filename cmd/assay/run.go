package main

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/spf13/cobra"

	"assay/collectors"
	"assay/controls/judge"
	"assay/controls/pack"
	"assay/evidence/bundle"
	"assay/evidence/report"
	"assay/internal/config"
	"assay/internal/snapshot"
	"assay/internal/verdict"
)

// auditFlags are shared by the commands that collect.
type auditFlags struct {
	config configFlag
	only   []string
	asOf   instantFlag
	exact  bool
}

func (f *auditFlags) register(cmd *cobra.Command) {
	f.config.register(cmd)
	cmd.Flags().StringSliceVar(&f.only, "only", nil, "run only the controls with these `ids`")
	cmd.Flags().Var(&f.asOf, "as-of", "judge as if it were this `time` (RFC 3339)")
	cmd.Flags().BoolVar(&f.exact, "exact", false, "count each table's rows, even where that costs a scan")
	_ = cmd.RegisterFlagCompletionFunc("only", completeControls(&f.config))
}

// prepare loads the configuration and the packs, and returns the judge that they make.
func (f *auditFlags) prepare() (*config.Config, *judge.Judge, error) {
	cfg, p, err := f.config.loadWithPack()
	if err != nil {
		return nil, nil, err
	}
	_, err = p.Select(f.only)
	return cfg, &judge.Judge{Pack: p, Only: f.only}, err
}

// order asks the steps what they need collected.
func (f *auditFlags) order(ctx context.Context, cfg *config.Config, j *judge.Judge, ui *progress) (job *collectors.Job, err error) {
	job = newJob(cfg, f.asOf.Time, ui)
	job.Exact = f.exact
	job.Plan, err = j.Plan(ctx, &snapshot.Snapshot{Config: cfg, Now: job.Now})
	return job, err
}

type runFlags struct {
	audit  auditFlags
	attest attestFlags
	output outputFlags
}

func runCommand() *cobra.Command {
	var flags runFlags
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Collect, judge every control, and sign the evidence",
		Long: `Collect, judge every control, and sign the evidence.

Exits 0 if every control that applies passed or is waived, 1 if one failed, 2 if nothing
could run, and 3 if nothing failed but something is unknown or no control applied.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return flags.run(cmd) },
	}
	flags.audit.register(cmd)
	flags.attest.register(cmd)
	flags.output.register(cmd)
	return cmd
}

func (f *runFlags) run(cmd *cobra.Command) error {
	ctx := cmd.Context()
	cfg, j, err := f.audit.prepare()
	if err != nil {
		return err
	}
	if err := f.output.prepare(); err != nil {
		return err
	}
	ui := startProgress(cmd.ErrOrStderr())
	defer ui.stop()
	attester, err := f.attest.open(ctx, cfg.System().Name, ui.notify)
	if err != nil {
		return err
	}
	defer attester.close()
	job, err := f.audit.order(ctx, cfg, j, ui)
	if err != nil {
		return err
	}
	job.PseudonymKey = attester.pseudonymKey
	memory := attester.memory
	if job.AsOf { // what is seen at a pretended time is not handed on
		memory = &snapshot.Memory{}
		if err := pack.DecodeStrictly(attester.memory, memory); err != nil {
			return err
		}
	}
	snap := collect(ctx, job, memory, everySource)
	snap.History = attester.history

	ctx = context.WithoutCancel(ctx) // an interrupted run leaves its bundle too
	ui.working("judging")
	input, results, err := decide(ctx, j, snap)
	if err != nil {
		return err
	}
	ui.working("signing")
	run := describeRun(results, snap)
	run.Signer, run.Sequence = attester.key.Public.Fingerprint(), snap.History.Sequence+len(snap.History.Rejected)+1
	files, err := evidenceFiles(j.Pack, input, run)
	if err != nil {
		return err
	}
	location, unsaved := attester.attest(ctx, results, files)
	ui.stop()
	if err := errors.Join(f.output.write(cmd, run), unsaved); err != nil {
		return err
	}
	ui.notify("Evidence: %s", location)
	return exitFor(results.Status)
}

func decide(ctx context.Context, j *judge.Judge, snap *snapshot.Snapshot) (*judge.Input, *verdict.Results, error) {
	input, err := judge.NewInput(snap)
	if err != nil {
		return nil, nil, err
	}
	results, err := j.Decide(ctx, input)
	return input, results, err
}

// evidenceFiles is everything that goes into a bundle, but for the memory and the signature.
func evidenceFiles(p *pack.Pack, input *judge.Input, run report.Run) (map[string][]byte, error) {
	files, err := report.Files(run)
	if err != nil {
		return nil, err
	}
	if files[bundle.ResultsFile], err = json.Marshal(run.Results); err != nil {
		return nil, err
	}
	files[bundle.SnapshotFile], files[defaultConfig] = input.JSON, input.Snapshot.Config.Redacted
	for name, text := range pack.Flatten(p.Folders) {
		files[bundle.PackFolder+name] = text
	}
	return files, nil
}

func exitFor(status verdict.Status) error {
	switch status {
	case verdict.Pass, verdict.Waived:
		return nil
	case verdict.Fail:
		return exitFailed
	}
	return exitUnknown
}
