package main

import "github.com/spf13/cobra"

// setupCommands are the commands that help to set assay up on a database.
func setupCommands() []*cobra.Command { return nil }
