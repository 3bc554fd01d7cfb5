package main

import (
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"assay/controls/pack"
)

func lintCommand() *cobra.Command {
	var cfg configFlag
	cmd := &cobra.Command{
		Use:   "lint [PACK...]",
		Short: "Check assay.hcl and the packs, offline",
		RunE: func(cmd *cobra.Command, dirs []string) error {
			p, err := cfg.loadPack(dirs)
			if err == nil {
				err = p.TypeCheck()
			}
			if err == nil {
				fmt.Fprintf(cmd.OutOrStdout(), "No mistakes in %d controls and %d steps.\n", len(p.Controls), len(p.Rules))
			}
			return err
		},
	}
	cfg.register(cmd)
	return cmd
}

func schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "schema",
		Short: "Print the JSON Schema of the snapshot, which is Rego's input",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			encoder := json.NewEncoder(cmd.OutOrStdout())
			encoder.SetIndent("", "  ")
			return encoder.Encode(pack.Schema())
		},
	}
}
