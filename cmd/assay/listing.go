package main

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"assay/internal/snapshot"
)

// listing is the answer of a command that lists things, with what it could not find out.
type listing[T interface{ cells() []string }] struct {
	Items   []T      `json:"items"`
	Unknown []string `json:"unknown"`
}

func (l *listing[T]) miss(subject string, problems ...snapshot.Problem) {
	for _, problem := range problems {
		l.Unknown = append(l.Unknown, subject+": "+problem.Error())
	}
}

// print writes the list as JSON or as a table. A list with gaps exits as a run with something unknown does.
func (l *listing[T]) print(out io.Writer, format string, heading ...string) (err error) {
	if format == "json" {
		err = json.NewEncoder(out).Encode(listing[T]{append([]T{}, l.Items...), append([]string{}, l.Unknown...)})
	} else {
		table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, strings.Join(heading, "\t"))
		for _, item := range l.Items {
			cells := item.cells()
			for i := range cells {
				cells[i] = printable(cells[i])
			}
			fmt.Fprintln(table, strings.TrimRight(strings.Join(cells, "\t"), "\t"))
		}
		for _, gap := range l.Unknown {
			fmt.Fprintln(table, "unknown:", printable(gap))
		}
		err = table.Flush()
	}
	if err == nil && len(l.Unknown) > 0 {
		return exitUnknown
	}
	return err
}
