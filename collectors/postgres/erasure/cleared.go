package erasure

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"assay/collectors/postgres/catalog"
	"assay/collectors/postgres/session"
	"assay/collectors/postgres/subjects"
	"assay/internal/snapshot"
)

// cleared lists the columns that must hold nothing personal in a row that outlives its subject's erasure.
// A table's class does not reach the columns that the row is kept for: its keys and its clock.
func cleared(ctx context.Context, db *catalog.Database, kind *subjects.Kind, relation *snapshot.Relation) ([]string, *snapshot.Problem) {
	table := declared(relation)
	if table.OnErasure != "pseudonymize" && table.OnErasure != "destroy_key" || !kind.Linked(relation) {
		return nil, nil
	}
	named := slices.Concat(slices.Collect(maps.Keys(table.Columns)), slices.Collect(maps.Keys(table.PersonalKeys)), table.Encrypted)
	for _, name := range slices.Sorted(slices.Values(named)) {
		if relation.Column(name) == nil && relation.Governor == nil {
			return nil, &snapshot.Problem{Cause: "the declared column " + name + " does not exist", Remedy: "Name it as the catalog spells it."}
		}
	}
	links, problem := kind.Links(ctx, relation)
	structural := []string{table.Clock, table.DeletedAt}
	for _, link := range links {
		structural = append(structural, link.Written)
	}
	for _, key := range relation.ForeignKeys {
		structural = append(structural, key.Columns...)
	}
	var columns []string
	for _, column := range relation.Columns {
		own := table.Columns[column.Name]
		class := db.Job.Config.Classes[cmp.Or(own, table.Class)]
		personal := class != nil && class.Personal && (own != "" || !slices.Contains(structural, column.Name) && !isSerial(column))
		unreadable := table.OnErasure == "destroy_key" && slices.Contains(table.Encrypted, column.Name)
		if (personal || table.PersonalKeys[column.Name] != nil) && !unreadable {
			columns = append(columns, column.Name)
		}
	}
	return columns, problem
}

// isSerial reports whether a column is the row's own number.
func isSerial(column snapshot.Column) bool {
	return column.Name == "id" && !column.Array && (catalog.IsNumber(column.BaseType) || column.BaseType == "uuid")
}

// uncleared is an array, over t, with the names of those of the columns that still hold something; "" if there are no columns.
func uncleared(relation *snapshot.Relation, columns []string) string {
	if columns == nil {
		return ""
	}
	var cases []string
	for _, name := range columns {
		cases = append(cases, fmt.Sprintf("CASE WHEN %s THEN %s END", holdsSomething(relation, relation.Column(name)), session.Literal(name)))
	}
	return "ARRAY[" + strings.Join(cases, ", ") + "]"
}

// holdsSomething is true of a value other than NULL or a tombstone. In JSON and arrays that goes for every leaf,
// or with personal_keys for every leaf below such a key, at any depth.
func holdsSomething(relation *snapshot.Relation, column *snapshot.Column) string {
	table, value := declared(relation), "t."+session.Ident(column.Name)
	live := func(text string) string {
		if table.Tombstone == "" {
			return text + " IS NOT NULL"
		}
		return fmt.Sprintf(`%s COLLATE "C" !~ %s`, text, session.Literal(serverPattern(string(table.Tombstone))))
	}
	keys := table.PersonalKeys[column.Name]
	isJSON := strings.HasPrefix(column.BaseType, "json")
	if !column.Array && !isJSON && len(keys) == 0 {
		return live(value + "::text")
	}
	document, paths := "to_jsonb("+value+")", []string{"strict $.**"}
	if !column.Array && !isJSON { // JSON that is kept as text
		document = value + "::text::jsonb"
	}
	if len(keys) > 0 {
		paths = nil
		for _, key := range keys {
			paths = append(paths, "lax $.**."+strconv.Quote(key)+".**")
		}
	}
	var tests []string
	for _, path := range paths {
		tests = append(tests, fmt.Sprintf("EXISTS (SELECT FROM jsonb_path_query(%s, %s) leaf WHERE jsonb_typeof(leaf) NOT IN ('object', 'array') AND %s)",
			document, session.Literal(path), live("(leaf #>> '{}')")))
	}
	return strings.Join(tests, " OR ")
}

// serverPattern respells the word boundaries, which PostgreSQL would take for a backspace and a backslash.
func serverPattern(pattern string) string {
	return strings.NewReplacer(`\\`, `\\`, `\b`, `\y`, `\B`, `\Y`).Replace(pattern)
}
