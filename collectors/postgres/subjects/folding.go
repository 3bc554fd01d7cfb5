package subjects

import (
	"context"
	"fmt"

	"assay/collectors/postgres/catalog"
	"assay/collectors/postgres/session"
	"assay/internal/snapshot"
)

// Folding writes the SQL that brings text to one letter case and Unicode form, whatever the database's locale.
type Folding struct {
	Collation string // one that knows the case of every letter
	Unicode   bool   // the database's encoding is UTF8, which normalize() needs
}

const foldingSQL = `SELECT coalesce((SELECT collname::text FROM pg_collation, unnest(ARRAY[
    'und-x-icu', 'pg_unicode_fast', 'pg_c_utf8', 'C.utf8', 'C.UTF-8', 'en_US.utf8', 'en_US.UTF-8', 'en_US'
  ]) WITH ORDINALITY known(name, rank)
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
