package main

import (
	"github.com/spf13/cobra"

	"assay/internal/snapshot"
)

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
