package main

import (
	"fmt"

	"github.com/spf13/cobra"
)

// notifier prints a line on standard error.
func notifier(cmd *cobra.Command) func(format string, args ...any) {
	return func(format string, args ...any) { fmt.Fprintf(cmd.ErrOrStderr(), format+"\n", args...) }
}

func textOrJSON(format string) error {
	if format != "text" && format != "json" {
		return fmt.Errorf("there is no format %q here; choose text or json", format)
	}
	return nil
}
