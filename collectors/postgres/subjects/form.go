package subjects

import (
	"context"
	"fmt"
	"strings"

	"assay/collectors/postgres/catalog"
	"assay/collectors/postgres/session"
	"assay/internal/snapshot"
)

// form is the type in which keys are compared. Its value is that type's name.
type form string

const (
	asInteger form = "int8"
	asNumber  form = "numeric"
	asUUID    form = "uuid"
	asText    form = "text"
)

func formOf(baseType string) form {
	switch baseType {
	case "int2", "int4", "int8":
		return asInteger
	case "numeric":
		return asNumber
	case "uuid":
		return asUUID
	}
	return asText
}

// excludes reports whether no key can be of both forms.
func (f form) excludes(other form) bool {
	return f != asText && other != asText && (f == asUUID) != (other == asUUID)
}

// parse reads text in any spelling of the form: 0042, 42.0, an upper-case uuid without its dashes.
// What is no such spelling, like "system" in a column of user ids, gives NULL and no error.
func (f form) parse(text string) string {
	const number = `'^[[:space:]]*[+-]?[0-9]{1,200}([.][0-9]{0,200})?[[:space:]]*$'`
	text = "(" + text + `)::text COLLATE "C"`
	switch f {
	case asInteger:
		return fmt.Sprintf("CASE WHEN %[1]s !~ %[2]s THEN NULL WHEN abs((%[1]s)::numeric) <= 9223372036854775807 "+
			"AND (%[1]s)::numeric %% 1 = 0 THEN (%[1]s)::numeric::int8 END", text, number)
	case asNumber:
		return fmt.Sprintf("CASE WHEN %[1]s ~ %[2]s THEN trim_scale((%[1]s)::numeric) END", text, number)
	case asUUID: // the backslash and x are those of a bytea
		digits := fmt.Sprintf(`translate(replace(lower(%s), 'urn:uuid:', ''), E'-{}" \t\r\n\\x', '')`, text)
		return fmt.Sprintf("CASE WHEN %[1]s ~ '^[0-9a-f]{32}$' THEN %[1]s::uuid END", digits)
	}
	return text
}

// split is the array of the parts of a text that lists keys, as [1, "2"] does. A uuid is one whatever stands before
// it, as in user:UUID, but a number there may count something else.
func (f form) split(text string) string {
	marks := `[]{}"';|`
	if f == asUUID {
		marks += ":/_= "
	}
	return fmt.Sprintf("string_to_array(translate((%s)::text COLLATE \"C\", %s, '%s'), ',')", text, session.Literal(marks), strings.Repeat(",", len(marks)))
}

// common is the form in which a link's values meet the keys. A typed link keeps its type, and so its index.
func (k *Kind) common(link Link) form {
	if link.form == asText {
		return k.form
	}
	return link.form
}

// convert turns a value of one form into another.
func (k *Kind) convert(value string, from, to form) string {
	switch {
	case to == asText && k.folding != nil:
		return k.folding.Fold("btrim(" + value + "::text)")
	case to == asText:
		return value + "::text"
	case from == to:
		return value
	}
	return to.parse(value)
}

// Folding writes the SQL that brings text to one letter case and Unicode form, whatever the database's locale.
type Folding struct {
	Collation string // one that knows the case of every letter
	Unicode   bool   // the database's encoding is UTF8, which normalize() needs
}

const foldingSQL = `SELECT coalesce((SELECT collname::text FROM pg_collation, unnest(ARRAY[
    'und-x-icu', 'pg_unicode_fast', 'pg_c_utf8', 'C.utf8', 'C.UTF-8', 'en_US.utf8', 'en_US.UTF-8', 'en_US']) WITH ORDINALITY known(name, rank)
  WHERE collname = name AND collnamespace = 'pg_catalog'::regnamespace AND getdatabaseencoding() <> 'SQL_ASCII'
    AND collencoding IN (-1, pg_char_to_encoding(getdatabaseencoding())) ORDER BY rank LIMIT 1), ''), getdatabaseencoding() = 'UTF8'`

// FoldingOf finds out how a database can fold text.
func FoldingOf(ctx context.Context, db *catalog.Database) (Folding, *snapshot.Problem) {
	var f Folding
	problem := db.Row(ctx, session.Statement{Purpose: "find a Unicode collation", SQL: foldingSQL}, &f.Collation, &f.Unicode)
	if problem == nil && f.Collation == "" {
		problem = &snapshot.Problem{
			Cause:  "the database has no collation that knows the letter case of Unicode text",
			Remedy: "Use the UTF8 encoding, and import the collations with pg_import_system_collations('pg_catalog').",
		}
	}
	return f, problem
}

// IsASCII is true of text that needs no Unicode tables, which is most text.
func (f Folding) IsASCII(text string) string {
	if f.Unicode {
		return fmt.Sprintf("octet_length(%[1]s) = length(%[1]s)", text)
	}
	return fmt.Sprintf("octet_length(convert_to(%[1]s, 'UTF8')) = length(%[1]s)", text)
}

// Lower is the text in lower case.
func (f Folding) Lower(text string) string {
	return fmt.Sprintf(`lower(%s COLLATE %s) COLLATE "C"`, text, session.Ident(f.Collation))
}

// Normal is the text in a Unicode normal form.
func (f Folding) Normal(text, normalForm string) string {
	if !f.Unicode {
		return text
	}
	return fmt.Sprintf("normalize(%s, %s)", text, normalForm)
}

// Fold is the text in lower case and NFKC.
func (f Folding) Fold(text string) string {
	return fmt.Sprintf(`CASE WHEN %s THEN lower(%s COLLATE "C") ELSE %s END`, f.IsASCII(text), text, f.Lower(f.Normal(text, "NFKC")))
}
