package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"assay/collectors"
	"assay/collectors/postgres/catalog"
	"assay/internal/config"
	"assay/internal/snapshot"
)

// databasesOf lists the postgres blocks by name, or only the named one.
func databasesOf(cfg *config.Config, only string) ([]*config.Postgres, error) {
	if only != "" && cfg.Postgres[only] == nil {
		return nil, fmt.Errorf("%s has no postgres %q.%s", cfg.File, only, config.Suggest(only, cfg.Postgres))
	}
	if len(cfg.Postgres) == 0 {
		return nil, fmt.Errorf("%s has no postgres block", cfg.File)
	}
	var chosen []*config.Postgres
	for _, name := range slices.Sorted(maps.Keys(cfg.Postgres)) {
		if only == "" || only == name {
			chosen = append(chosen, cfg.Postgres[name])
		}
	}
	return chosen, nil
}

// withCatalog opens a database outside any run, so with no memory, and returns what could not be read of it.
func withCatalog(ctx context.Context, job *collectors.Job, source *config.Postgres, use func(*catalog.Database)) []snapshot.Problem {
	job.Progress("reading postgres %q", source.Name)
	db, problem := catalog.Open(ctx, job, source, &snapshot.PostgresMemory{})
	if problem != nil {
		return []snapshot.Problem{*problem}
	}
	defer db.Close()
	use(db)
	problems := db.Facts.Source.Problems
	for _, key := range slices.Sorted(maps.Keys(source.Tables)) {
		if db.Facts.Relations[key] == nil && source.Tables[key].OutOfScope == "" {
			problems = append(problems, snapshot.Problem{
				Cause: "the declared table " + key + " does not exist", Remedy: "Name it as the catalog spells it, or remove its block.",
			})
		}
	}
	return problems
}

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
