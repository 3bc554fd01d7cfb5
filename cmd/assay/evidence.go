package main

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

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

// printable keeps text from a bundle or a file's name from steering the terminal.
func printable(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsGraphic(r) }) {
		return strconv.Quote(text)
	}
	return text
}

// printSome prints a titled list, if it has entries, and as many of them as suit a terminal.
func printSome[T any](out io.Writer, title string, list []T, describe func(T) string) {
	const shown = 100
	if len(list) > 0 {
		fmt.Fprintf(out, "\n%s:\n", title)
	}
	for _, entry := range list[:min(len(list), shown)] {
		fmt.Fprintln(out, "  "+printable(describe(entry)))
	}
	if len(list) > shown {
		fmt.Fprintf(out, "  and %d more\n", len(list)-shown)
	}
}

func printProblems(out io.Writer, problems []string) {
	printSome(out, "NOT INTACT", problems, func(problem string) string { return problem })
}
