package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"assay/evidence/portal"
	"assay/internal/config"
)

type tokenFlags struct{ dir string }

func (f *tokenFlags) register(cmd *cobra.Command) {
	cmd.PersistentFlags().StringVar(&f.dir, "tokens", "", "the `folder` of the portal's tokens (default: in this user's configuration)")
}

func (f *tokenFlags) open() (portal.Tokens, error) {
	if f.dir != "" {
		return portal.Tokens(f.dir), nil
	}
	dir, err := os.UserConfigDir()
	if err != nil {
		return "", fmt.Errorf("no place for tokens (%w); name a folder with --tokens", err)
	}
	return portal.Tokens(filepath.Join(dir, "assay", "tokens")), nil
}

// with makes a command's RunE from a function that needs the tokens.
func (f *tokenFlags) with(run func(*cobra.Command, portal.Tokens, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		tokens, err := f.open()
		if err != nil {
			return err
		}
		return run(cmd, tokens, args)
	}
}

func tokenCommand() *cobra.Command {
	var f tokenFlags
	cmd := &cobra.Command{
		Use: "token", Short: "Create, list and revoke the tokens of the portal", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }, // without it, a mistyped revoke would exit 0
	}
	f.register(cmd)
	cmd.AddCommand(f.createCommand(),
		&cobra.Command{Use: "list", Short: "List the tokens", Args: cobra.NoArgs, RunE: f.with(listTokens)},
		&cobra.Command{Use: "revoke NAME", Short: "End a token at once", Args: cobra.ExactArgs(1), RunE: f.with(revokeToken)})
	return cmd
}

func (f *tokenFlags) createCommand() *cobra.Command {
	var grant portal.Grant
	var valid string
	cmd := &cobra.Command{
		Use:   "create NAME --from DATE --to DATE",
		Short: "Print a new token, which opens the evidence of one period",
		Args:  cobra.ExactArgs(1),
		RunE: f.with(func(cmd *cobra.Command, tokens portal.Tokens, args []string) error {
			lifetime, err := config.ParseDuration(valid)
			if err != nil {
				return fmt.Errorf("--valid: %w", err)
			}
			grant.Name, grant.Expires = args[0], lifetime.After(time.Now()).Truncate(time.Second)
			token, err := tokens.Issue(grant)
			if err != nil {
				return err
			}
			fmt.Fprintln(cmd.OutOrStdout(), token)
			notifier(cmd)("It is shown only this once, and works until %s", grant.Expires.Format(time.RFC3339))
			return nil
		}),
	}
	registerDays(cmd, &grant.From, &grant.To)
	cmd.Flags().StringVar(&grant.System, "system", "", "open only the evidence of the system of this `name`")
	cmd.Flags().StringVar(&valid, "valid", "30d", "the `period` after which the token expires")
	return cmd
}

func listTokens(cmd *cobra.Command, tokens portal.Tokens, _ []string) error {
	grants, err := tokens.List()
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NAME\tFROM\tTO\tSYSTEM\tEXPIRES")
	for _, grant := range grants {
		expires := grant.Expires.Format(time.RFC3339)
		if !time.Now().Before(grant.Expires) {
			expires += " (expired)"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", grant.Name, grant.From, grant.To, cmp.Or(grant.System, "all"), expires)
	}
	return table.Flush()
}

func revokeToken(cmd *cobra.Command, tokens portal.Tokens, args []string) error {
	if err := tokens.Revoke(args[0]); err != nil {
		return err
	}
	fmt.Fprintln(cmd.OutOrStdout(), "Revoked", args[0])
	return nil
}
