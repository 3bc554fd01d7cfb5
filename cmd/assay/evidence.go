package main

import "github.com/spf13/cobra"

// evidenceCommands are the commands that work on bundles and keys.
func evidenceCommands() []*cobra.Command {
	return []*cobra.Command{keygenCommand(), verifyCommand()}
}
