package subjects

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"assay/collectors/postgres/catalog"
	"assay/internal/snapshot"
)

// mentions reports whether a column's name is a word in one of the pieces of SQL.
func mentions(sql []string, column string) bool {
	return slices.ContainsFunc(sql, func(text string) bool {
		return strings.Contains(text, column) && regexp.MustCompile(`(^|\W)`+regexp.QuoteMeta(column)+`(\W|$)`).MatchString(text)
	})
}

// Suspects lists the columns that are no links, but look as if they held the key.
func (k *Kind) Suspects(ctx context.Context, relation *snapshot.Relation) (links []Link) {
	if _, declared := k.Declared(relation); declared || relation.Unpopulated || k.HasKey(relation) {
		return nil
	}
	suspects := slices.Concat(k.namedLikeKey(relation), k.views[relation].doubtful)
	if !k.Linked(relation) {
		suspects = append(suspects, k.takenFromLinks(relation)...)
	}
	slices.Sort(suspects)
	for _, written := range slices.Compact(suspects) {
		if k.isExplained(relation, written) {
			continue
		}
		if link, mismatch := k.link(ctx, relation, written); mismatch == nil {
			if !slices.Contains(k.views[relation].computed, written) { // nothing says that it must hold keys
				link.text = ""
			}
			links = append(links, link)
		}
	}
	return links
}

// isExplained reports whether a column is known to be a link, of this kind or another, or to refer to something else.
func (k *Kind) isExplained(relation *snapshot.Relation, column string) bool {
	known := k.written(relation)
	for _, key := range k.foreignKeys[relation] {
		known = append(known, key.Columns...)
	}
	if relation.Declared != nil {
		for _, links := range relation.Declared.Subject {
			known = append(known, links...)
		}
	}
	return mentions(known, column)
}

// takenFromLinks lists what a materialised view makes of links, and the links of the tables that a relation seems to be
// a copy of, as id is in users_old.
func (k *Kind) takenFromLinks(relation *snapshot.Relation) []string {
	taken := slices.Concat(k.views[relation].computed, k.views[relation].extracted)
	for original := range k.distance {
		if resembles(relation, original) && (original != k.Table || !k.standsAlone(relation)) {
			taken = append(taken, k.written(original)...)
		}
	}
	return taken
}

// namedLikeKey lists columns such as user_id and userId.
func (k *Kind) namedLikeKey(relation *snapshot.Relation) (columns []string) {
	plain := func(name string) string {
		return strings.TrimSuffix(strings.ToLower(strings.ReplaceAll(name, "_", "")), "s")
	}
	key := plain(k.Column.Name)
	names := []string{plain(k.Name) + "id", plain(k.Name) + key, plain(k.Table.Name) + key}
	for _, column := range relation.Columns {
		if slices.Contains(names, plain(column.Name)) {
			columns = append(columns, column.Name)
		}
	}
	return columns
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

var copyWord = regexp.MustCompile(`(?i)old|bak|backup|copy|archiv|legacy|prev|orig|deprecated|te?mp|\d`)

// standsAlone reports whether a relation that resembles the key's table has ids of its own. That of another kind of subject has.
// So has user_role beside user: a linked table refers to it, and neither its name nor its columns are those of a copy.
func (k *Kind) standsAlone(relation *snapshot.Relation) bool {
	name := catalog.KeyOf(relation)
	for _, other := range k.db.Config.Subjects {
		if other.Key == name+"."+k.Column.Name {
			return true
		}
	}
	lacksSome := slices.ContainsFunc(k.Table.Columns, func(column snapshot.Column) bool { return relation.Column(column.Name) == nil })
	if !lacksSome || copyWord.MatchString(strings.Replace(relation.Name, k.Table.Name, "", 1)) {
		return false
	}
	for linked := range k.distance {
		if slices.ContainsFunc(k.foreignKeys[linked], func(key snapshot.ForeignKey) bool { return key.Target == name }) {
			return true
		}
	}
	return false
}
