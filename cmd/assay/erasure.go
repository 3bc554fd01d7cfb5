package main

import "github.com/spf13/cobra"

// erasureCommands are the commands that work with one subject.
func erasureCommands() []*cobra.Command { return []*cobra.Command{locateCommand()} }
