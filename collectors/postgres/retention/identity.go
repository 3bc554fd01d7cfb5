package retention

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"assay/collectors/postgres/catalog"
	"assay/collectors/postgres/session"
	"assay/internal/snapshot"
)

// identity is what tells one row from another, so that a backdated row cannot stand in for a lost one.
type identity struct {
	columns []string // none: the clock
	keyed   bool     // they are surrogate keys, which no update changes
	broken  bool     // a member of the family lacks one of them
}

// identityOf is the same for a whole family. It prefers the integers and UUIDs of the primary key or of a column id,
// then the clock, and then any primary key or the whole row. It is nil where inserted_at tells new rows from old.
func identityOf(r *rules) *identity {
	head := r.db.Facts.Relations[r.family()]
	keys := slices.Clone(head.PrimaryKey)
	if len(keys) == 0 {
		keys = []string{"id"}
	}
	keys = slices.DeleteFunc(keys, func(name string) bool { return hashOfKey(head, name) == "" })
	switch {
	case r.InsertedAt != "":
		return nil
	case len(keys) > 0:
		return &identity{columns: keys, keyed: true}
	case r.Clock != "":
		return &identity{}
	case len(head.PrimaryKey) > 0:
		return &identity{columns: head.PrimaryKey}
	}
	return &identity{columns: head.ColumnNames()}
}

// hashOfKey is "" unless the column is an integer or a UUID. Stored hash indexes keep the server from changing these functions.
func hashOfKey(relation *snapshot.Relation, name string) string {
	switch column := relation.Column(name); {
	case column == nil || column.Array:
	case column.BaseType == "uuid":
		return "uuid_hash(t." + session.Ident(name) + ")"
	case slices.Contains([]string{"int2", "int4", "int8"}, column.BaseType):
		return "hashint8(t." + session.Ident(name) + ")"
	}
	return ""
}

// admit checks that a member of the family has the columns.
func (id *identity) admit(relation *snapshot.Relation) {
	lacks := func(name string) bool {
		return relation.Column(name) == nil || id.keyed && hashOfKey(relation, name) == ""
	}
	if id != nil && slices.ContainsFunc(id.columns, lacks) {
		id.broken = true
	}
}

// name is the same in two runs only if their fingerprints can be compared: by the same columns, under the same signing key.
func (id *identity) name(db *catalog.Database) string {
	if id == nil || id.broken {
		return ""
	}
	return pseudonym(db, fmt.Sprintf("identity %q %v", id.columns, id.keyed))
}

// pseudonym names things in the memory of earlier runs too, so its prefix has to stay.
func pseudonym(db *catalog.Database, text string) string {
	mac := hmac.New(sha256.New, db.Job.PseudonymKey)
	mac.Write([]byte("hold\x00" + text))
	return hex.EncodeToString(mac.Sum(nil)[:10])
}

// fingerprint is keyed, since the sum of a few rows' hashes would give their keys away.
func fingerprint(db *catalog.Database, sum int64) string {
	return pseudonym(db, fmt.Sprint("rows ", sum))
}

// lasts reports whether a row of the cohort keeps its identity. In the open one, a clock may yet be set.
func (id *identity) lasts(cohort snapshot.Cohort) bool { return id.keyed || cohort.Until != openEnd }

func (id *identity) hashSQL(r *rules) string {
	switch {
	case id == nil || id.broken:
		return "0"
	case id.keyed:
		var hashes []string
		for _, name := range id.columns {
			hashes = append(hashes, hashOfKey(r.relation, name))
		}
		return strings.Join(hashes, " # ")
	case r.clock != nil:
		return "hash_array(ARRAY[" + r.clock.Instant() + "])"
	}
	return "hashtext(" + id.rowSQL() + `::text COLLATE "C")`
}

func (id *identity) rowSQL() string {
	var columns []string
	for _, name := range id.columns {
		columns = append(columns, "t."+session.Ident(name))
	}
	return "ROW(" + strings.Join(columns, ", ") + ")"
}
