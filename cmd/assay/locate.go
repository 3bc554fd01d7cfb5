package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"assay/collectors"
	"assay/collectors/postgres/erasure"
	"assay/collectors/postgres/subjects"
	"assay/internal/config"
)

func locateCommand() *cobra.Command {
	var file configFlag
	var kind, format string
	var identifiers []string
	cmd := &cobra.Command{
		Use:   "locate SUBJECT",
		Short: "Say which copies hold a person, for an access request",
		Long: `Say which copies hold a person, for an access request. It prints counts, and writes no bundle.

SUBJECT is a key, or an identifier such as an address. An identifier is searched for in all text, and leads to
the key of each row of the key's table that has it.`,
		Example: "  assay locate 1042 --identifier ada@example.com\n  assay locate ada@example.com",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := textOrJSON(format); err != nil {
				return err
			}
			cfg, err := file.load()
			if err != nil {
				return err
			}
			given := strings.TrimSpace(args[0])
			if err := checkLocate(cfg, given, kind); err != nil {
				return err
			}
			ui := startProgress(cmd.ErrOrStderr())
			person, sightings := locate(cmd.Context(), newJob(cfg, time.Time{}, ui), given, kind, identifiers)
			ui.stop()
			if person.Identifiers == nil {
				notifier(cmd)("Only keys were followed. To search text too, add --identifier with the person's address or name")
			}
			return printSightings(cmd.OutOrStdout(), sightings, format)
		},
	}
	file.register(cmd)
	cmd.Flags().StringVar(&kind, "kind", "", "the `kind` of subject, if there are several")
	cmd.Flags().StringArrayVar(&identifiers, "identifier", nil, "also search all text for this `value` (repeatable)")
	cmd.Flags().StringVar(&format, "format", "text", "what to print: text or json")
	return cmd
}

// checkLocate insists on a kind for a bare number, since customer 7 and employee 7 are two people.
func checkLocate(cfg *config.Config, given, kind string) error {
	var kinds []string
	for _, db := range cfg.Postgres {
		for name := range db.Subjects {
			kinds = append(kinds, name)
		}
	}
	kinds = slices.Compact(slices.Sorted(slices.Values(kinds)))
	switch {
	case given == "":
		return errors.New("SUBJECT is empty: give a key or an identifier")
	case kinds == nil:
		return fmt.Errorf("%s declares no subject: add a subject block to a postgres block", cfg.File)
	case kind != "" && !slices.Contains(kinds, kind), kind == "" && len(kinds) > 1 && isNumber(given):
		return fmt.Errorf("say with --kind which kind of subject is meant: %s", strings.Join(kinds, " or "))
	}
	return nil
}

func isNumber(text string) bool { return strings.Trim(text, "0123456789") == "" }

// locate takes SUBJECT for an identifier too, unless it is a plain number, which all sorts of text would match.
func locate(
	ctx context.Context, job *collectors.Job, given, kind string, identifiers []string,
) (subjects.Person, []subjects.Sighting) {
	person := subjects.Person{Identifiers: identifiers}
	if !isNumber(given) {
		person.Identifiers = append(person.Identifiers, given)
	}
	sightings := erasure.Identify(ctx, job, &person, given, kind)
	sightings = slices.Concat(sightings, erasure.Locate(ctx, job, person), locateInCopies(ctx, job, person))
	slices.SortStableFunc(sightings, func(a, b subjects.Sighting) int { return cmp.Compare(a.Place, b.Place) })
	return person, slices.CompactFunc(sightings, func(a, b subjects.Sighting) bool {
		return a.Place == b.Place && a.Problem != nil && b.Problem != nil && *a.Problem == *b.Problem
	})
}

func printSightings(out io.Writer, sightings []subjects.Sighting, format string) (err error) {
	answer := struct {
		Found      []subjects.Sighting `json:"found"`
		Unsearched []subjects.Sighting `json:"unsearched"`
	}{[]subjects.Sighting{}, []subjects.Sighting{}}
	for _, sighting := range sightings {
		if sighting.Problem == nil {
			answer.Found = append(answer.Found, sighting)
		} else {
			answer.Unsearched = append(answer.Unsearched, sighting)
		}
	}
	if format == "json" {
		err = json.NewEncoder(out).Encode(answer)
	} else {
		err = printPlaces(out, answer.Found, answer.Unsearched)
	}
	if err == nil && len(answer.Unsearched) > 0 {
		return exitUnknown
	}
	return err
}

func printPlaces(out io.Writer, found, unsearched []subjects.Sighting) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	if len(found) == 0 {
		fmt.Fprintln(table, "Nothing that was searched holds this person.")
	} else {
		fmt.Fprintln(table, "PLACE\tCOUNT\tFOUND BY\tIN")
	}
	for _, s := range found {
		fmt.Fprintf(table, "%s\t%d\t%s\t%s\n", s.Place, s.Count, s.By, strings.Join(s.Fields, ", "))
	}
	for _, s := range unsearched {
		fmt.Fprintf(table, "Not searched: %s: %v\n", s.Place, s.Problem)
	}
	return table.Flush()
}
