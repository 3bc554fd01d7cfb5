package subjects

import (
	"context"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"assay/collectors/postgres/catalog"
	"assay/collectors/postgres/session"
	"assay/internal/snapshot"
)

// A view's stored query names the table and column behind each output that is a plain column. Its own outputs are
// two braces deep, and those of the branches of its union four. A union further down hides them, and goes by names.
const originsSQL = `SELECT DISTINCT n.nspname || '.' || v.relname, own.attname, sn.nspname || '.' || s.relname, a.attname
FROM pg_class v JOIN pg_namespace n ON n.oid = v.relnamespace JOIN pg_rewrite r ON r.ev_class = v.oid,
  LATERAL (SELECT m, depth, min(depth) FILTER (WHERE m[1] = ':setOperations ') OVER () AS union_depth FROM (
    SELECT m, sum(CASE m[1] WHEN '{' THEN 1 WHEN '}' THEN -1 ELSE 0 END) OVER (ORDER BY i) AS depth
    FROM regexp_matches(r.ev_action::text, '(\\.|[{}]|:setOperations (?=[{])|'
      ':resno (\d+) :resname ((?:\\.|\S)+) :ressortgroupref \d+ :resorigtbl (\d+) :resorigcol (\d+))', 'g') WITH ORDINALITY token(m, i)) nested) output,
  pg_attribute own, pg_attribute a JOIN pg_class s ON s.oid = a.attrelid JOIN pg_namespace sn ON sn.oid = s.relnamespace
WHERE (v.relkind = 'm' OR v.relkind = 'v' AND v.oid >= 16384 AND EXISTS (
    SELECT FROM pg_depend d WHERE d.classid = 'pg_rewrite'::regclass AND d.refobjid = v.oid AND d.objid <> r.oid))
  AND own.attrelid = v.oid AND a.attrelid = m[4]::oid AND a.attnum = m[5]::int2
  AND (own.attnum = m[2]::int2 AND depth = CASE union_depth WHEN 1 THEN 4 ELSE 2 END
    OR union_depth IS NOT NULL AND own.attname = regexp_replace(m[3], '\\(.)', '\1', 'g'))`

// traceViews links the materialised views that copy a key, since they can have no foreign key.
func (k *Kind) traceViews(ctx context.Context) *snapshot.Problem {
	relations := k.db.Facts.Relations
	if !slices.ContainsFunc(slices.Collect(maps.Values(relations)), func(r *snapshot.Relation) bool { return r.Kind == "matview" }) {
		return nil
	}
	origins, problem := session.Structs[struct{ View, Column, Source, SourceColumn string }](
		ctx, k.db.Session, session.Statement{Purpose: "trace the columns of materialised views", SQL: originsSQL})
	k.copied = map[*snapshot.Relation][]string{}
	inPlainViews := map[[2]string]bool{}
	for grown := true; grown; { // a view may copy from another
		grown = false
		for _, origin := range origins {
			view, source := relations[origin.View], relations[origin.Source]
			if !inPlainViews[[2]string{origin.Source, origin.SourceColumn}] && (source == nil || !slices.Contains(k.written(source), origin.SourceColumn)) {
				continue
			}
			if own := [2]string{origin.View, origin.Column}; view == nil {
				inPlainViews[own], grown = true, grown || !inPlainViews[own]
			} else if _, declared := k.Declared(view); !declared && !slices.Contains(k.copied[view], origin.Column) {
				k.copied[view], grown = append(k.copied[view], origin.Column), true
			}
		}
	}
	return problem
}

// Suspects lists the columns of an unlinked relation that look as if they held the key: user_id, or the link of
// the table that it seems to be a copy of, as id is in users_old.
func (k *Kind) Suspects(ctx context.Context, relation *snapshot.Relation) (links []Link) {
	if k.Linked(relation) || relation.Unpopulated || relation.Declared != nil && len(relation.Declared.Subject) > 0 {
		return nil
	}
	plain := func(name string) string {
		return strings.TrimSuffix(strings.ToLower(strings.ReplaceAll(name, "_", "")), "s")
	}
	key := plain(k.Column.Name)
	names := []string{plain(k.Name) + "id", plain(k.Name) + key, plain(k.Table.Name) + key}
	var suspects []string
	for _, column := range relation.Columns {
		if slices.Contains(names, plain(column.Name)) {
			suspects = append(suspects, column.Name)
		}
	}
	for original := range k.distance {
		if resembles(relation, original) {
			suspects = append(suspects, k.written(original)...)
		}
	}
	slices.Sort(suspects)
	for _, written := range slices.Compact(suspects) {
		if slices.ContainsFunc(k.keys[relation], func(key snapshot.ForeignKey) bool { return slices.Contains(key.Columns, written) }) {
			continue // it is known to be something else
		}
		if link, mismatch := k.Link(ctx, relation, written); mismatch == nil {
			links = append(links, link)
		}
	}
	return links
}

// resembles reports whether a relation has the columns of a partitioned table, or of one that it is named after.
// If it begins with that name, it may also have some that the original has lost since.
func resembles(relation, original *snapshot.Relation) bool {
	before, _, named := strings.Cut(relation.Name, original.Name)
	if last, _ := utf8.DecodeLastRuneInString(before); !named || unicode.IsLower(last) { // preorders is no copy of orders
		return relation.Resembles == catalog.KeyOf(original)
	}
	extra := 0
	for _, column := range relation.Columns {
		if original.Column(column.Name) == nil {
			extra++
		}
	}
	return extra == 0 || before == "" && 2*extra < len(relation.Columns)
}
