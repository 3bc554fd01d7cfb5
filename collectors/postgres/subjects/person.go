package subjects

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"assay/collectors/postgres/catalog"
	"assay/collectors/postgres/session"
	"assay/internal/snapshot"
)

// Person is whom an access request is about.
type Person struct {
	Keys        map[Home][]string
	Identifiers []string
}

// HasKey reports whether any kind of subject knows the person.
func (p Person) HasKey() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(p.Keys)), func(keys []string) bool { return len(keys) > 0 })
}

// Sighting is a place in a store that holds a person, or that could not be searched.
type Sighting struct {
	Place   string            `json:"place"` // SOURCE/THING
	By      string            `json:"by,omitempty"`
	Count   int64             `json:"count"` // rows, objects or documents
	Fields  []string          `json:"fields,omitempty"`
	Problem *snapshot.Problem `json:"problem,omitempty"`
}

// KeysOf gives a person's keys in the key's own spelling: those of the given ones that can be a key of this kind,
// and those of the rows of the key's table in which a text column is one of the identifiers.
func (k *Kind) KeysOf(ctx context.Context, keys, identifiers []string) ([]string, *snapshot.Problem) {
	folding, problem := FoldingOf(ctx, k.db)
	if problem != nil {
		return nil, problem
	}
	texts := []string{"NULL"}
	for _, column := range k.Table.Columns {
		if !column.Array && slices.Contains([]string{"text", "varchar", "bpchar", "citext"}, column.BaseType) {
			texts = append(texts, folding.Fold(Trim("t."+session.Ident(column.Name)+"::text")))
		}
	}
	sql := fmt.Sprintf(`SELECT key::text COLLATE "C" FROM (SELECT %s AS key FROM unnest($1::text[]) given) parsed WHERE key IS NOT NULL
UNION SELECT t.%[2]s::text FROM %[3]s t WHERE cardinality($2::text[]) > 0 AND t.%[2]s IS NOT NULL
  AND ARRAY[%[4]s] && ARRAY(SELECT %[5]s FROM unnest($2::text[]) given)`,
		k.form.parse("given"), session.Ident(k.Column.Name), catalog.Quoted(k.Table),
		strings.Join(texts, ", "), folding.Fold(Trim("given")))
	return k.texts(ctx, session.Statement{Purpose: "find a person's keys", SQL: sql, Args: []any{keys, identifiers}})
}

// KnowsAny reports whether one of the keys, in any spelling, is in the key's table.
func (k *Kind) KnowsAny(ctx context.Context, keys []string) (known bool, problem *snapshot.Problem) {
	problem = k.db.Row(ctx, session.Statement{
		Purpose: "see whether a store's names hold keys of subject " + k.Name, Args: []any{keys},
		SQL: fmt.Sprintf("SELECT EXISTS (SELECT FROM %s t WHERE %s IN (SELECT %s FROM unnest($1::text[]) given(key)))",
			catalog.Quoted(k.Table), k.convert("t."+session.Ident(k.Column.Name), k.form, k.form), k.convert("given.key", asText, k.form)),
	}, &known)
	return known, problem
}

// texts runs a statement that gives one column of text.
func (k *Kind) texts(ctx context.Context, st session.Statement) (texts []string, problem *snapshot.Problem) {
	problem = k.db.Read(ctx, st, func(rows pgx.Rows) (err error) {
		texts, err = pgx.CollectRows(rows, pgx.RowTo[string])
		return err
	})
	return texts, problem
}

// ByKeys is a ledger in which the given keys are due, for a search for one person.
func ByKeys(keys []string) *Ledger {
	ledger := &Ledger{form: asText}
	for _, key := range keys {
		ledger.Requests = append(ledger.Requests, Request{Key: key, Due: true})
	}
	return ledger
}

// ByIdentifiers is a ledger in which one person, who is known by the given values, is due.
func ByIdentifiers(ctx context.Context, db *catalog.Database, identifiers []string) (*Ledger, *snapshot.Problem) {
	folding, problem := FoldingOf(ctx, db)
	if problem != nil {
		return nil, problem
	}
	var digests []byte
	var shapes int32
	problem = db.Row(ctx, session.Statement{
		Purpose: "hash a person's identifiers", Args: []any{identifiers},
		SQL: "SELECT digests, coalesce(shapes, 0) FROM " + plainDigests("$1::text[]", folding) + " p",
	}, &digests, &shapes)
	ledger := &Ledger{}
	ledger.addIdentifiers(digests, shapes)
	ledger.Requests = []Request{{Due: true}}
	return ledger, problem
}
