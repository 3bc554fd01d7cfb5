package erasure

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"assay/collectors/postgres/catalog"
	"assay/collectors/postgres/session"
	"assay/internal/config"
	"assay/internal/snapshot"
)

// detector finds one kind of personal data. Its hint is a quick pattern that every match contains,
// and its check is SQL that the match, m[1], must meet.
type detector struct{ name, hint, pattern, check string }

const (
	octet = `(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])`
	luhn  = `(SELECT sum(CASE WHEN i % 2 = 1 THEN d::int ELSE d::int * 2 % 10 + d::int / 5 END) % 10 = 0
    FROM unnest(string_to_array(reverse(translate(m[1], ' -', '')), NULL)) WITH ORDINALITY digit(d, i))`
)

func builtinDetectors() []detector {
	return []detector{
		{ // but not logo@2x.png
			name: "email", hint: `@`, pattern: `[^[:space:]@<>()"',;:/=]+@(?:[0-9a-zA-Z\u00c0-\uffff-]+[.])+[a-zA-Z\u00c0-\u1fff]{2,}`,
			check: `m[1] !~* '@[0-9.]+x[.](png|jpe?g|gif|svg|webp)$'`,
		},
		{ // an issuer's prefix, in the groups that cards are printed in, and not a part of a uuid or a decimal
			name: "card", hint: `[0-9]{4}[ -]?[0-9]{6}|[0-9]{4}[ -][0-9]{4}[ -][0-9]{4}`, check: luhn,
			pattern: `(?<![0-9a-zA-Z]|[0-9][.]|[0-9a-f]{4}-)(?:(?:4[0-9]|5[1-5]|2[2-7]|35|6[0245])[0-9]{2}(?:[ -]?[0-9]{4}){3}` +
				`|3[04678][0-9]{2}[ -]?[0-9]{6}[ -]?[0-9]{4,5})(?![0-9a-zA-Z]|-[0-9a-f]{4})`,
		},
		{ // but not the loopback address, nor a network or a browser's version, such as 120.0.0.0
			name: "ip", hint: `[0-9][.][0-9]{1,3}[.][0-9]|[23][0-9a-fA-F]{3}:`, check: `m[1] !~ '^(127|0)[.]|[.]0[.]0$'`,
			pattern: `(?<![0-9a-zA-Z]|[0-9][.])(?:` + octet + `(?:[.]` + octet + `){3}|[23][0-9a-fA-F]{3}` +
				`(?:(?::[0-9a-fA-F]{1,4}){7}|(?::[0-9a-fA-F]{1,4}){1,6}:(?::[0-9a-fA-F]{1,4}){1,5}))(?![0-9a-zA-Z]|[.][0-9])`,
		},
	}
}

func detectors(scan *config.ContentScan) []detector {
	all := slices.DeleteFunc(builtinDetectors(), func(d detector) bool { return scan.Detect != nil && !slices.Contains(scan.Detect, d.name) })
	for _, name := range slices.Sorted(maps.Keys(scan.Patterns)) {
		pattern := serverPattern(string(scan.Patterns[name]))
		all = append(all, detector{name: name, hint: pattern, pattern: pattern, check: "true"})
	}
	return all
}

var leadingFlags = regexp.MustCompile(`^\(\?[a-z]+\)`)

// sql is the detector's name if the value has a match that is not allowed, and else NULL.
func (d detector) sql(allow config.Pattern) string {
	flags := leadingFlags.FindString(d.pattern)
	check := d.check
	if allow != "" {
		check += " AND m[1] !~ " + session.Literal(serverPattern(string(allow)))
	}
	return fmt.Sprintf("CASE WHEN value ~ %s AND EXISTS (SELECT FROM regexp_matches(value, %s, 'g') m WHERE %s) THEN %s END",
		session.Literal(d.hint), session.Literal(flags+"("+d.pattern[len(flags):]+")"), check, session.Literal(d.name))
}

// scanContent searches the columns whose class is not personal, in one scan of each relation.
func scanContent(ctx context.Context, db *catalog.Database) map[string]*snapshot.Content {
	tests := []string{fmt.Sprintf("CASE WHEN strpos(value, %s) > 0 THEN %s END", session.Literal(binaryMark), session.Literal(snapshot.BinaryContent))}
	for _, d := range detectors(db.Config.ContentScan) {
		tests = append(tests, d.sql(db.Config.ContentScan.Allow))
	}
	all := map[string]*snapshot.Content{}
	for _, relation := range db.Scannable() {
		table, key := declared(relation), catalog.KeyOf(relation)
		columns := slices.DeleteFunc(searchable(relation), func(column snapshot.Column) bool {
			class := db.Job.Config.Classes[cmp.Or(table.Columns[column.Name], table.Class)]
			return class != nil && class.Personal
		})
		content := &snapshot.Content{Columns: len(columns)}
		if all[key] = content; len(columns) == 0 {
			continue
		}
		db.Job.Progress("looking for personal data in %s", key)
		content.Found, content.Problem = session.Structs[snapshot.ContentHit](ctx, db.Session, session.Statement{
			Purpose: "look for personal data", Subject: key,
			SQL: fmt.Sprintf(`SELECT place, detector, count(DISTINCT (rel, tid)) FROM (SELECT rel, tid, place, unnest(ARRAY[
%s]) AS detector FROM (%s) texts) matches WHERE detector IS NOT NULL GROUP BY 1, 2 ORDER BY 1, 2`,
				strings.Join(tests, ",\n"), texts(db, relation, columns, func(string) string { return "true" })),
		})
	}
	return all
}
