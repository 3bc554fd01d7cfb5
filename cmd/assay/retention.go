package main

import "github.com/spf13/cobra"

// retentionCommands are the commands that work with the retention declarations.
func retentionCommands() []*cobra.Command { return nil }
