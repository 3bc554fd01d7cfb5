package session

import (
	"strings"

	"github.com/jackc/pgx/v5"

	"assay/collectors/postgres/sqltext"
	"assay/internal/snapshot"
)

// Literal quotes text for SQL, whatever standard_conforming_strings is.
func Literal(text string) string {
	quoted := "'" + strings.ReplaceAll(text, "'", "''") + "'"
	if strings.Contains(text, `\`) {
		return "E" + strings.ReplaceAll(quoted, `\`, `\\`)
	}
	return quoted
}

// Ident quotes a name, or the parts of a qualified one.
func Ident(parts ...string) string { return pgx.Identifier(parts).Sanitize() }

// unenclosable stands in for SQL that would reach out of its brackets, and so change the meaning of assay's own.
// No server accepts it, and Read refuses it.
const unenclosable = "(/* unbalanced SQL */,)"

// Enclose puts SQL that a person wrote in brackets, allowing for a final semicolon and comment.
func Enclose(sql string) string {
	body, ok := sqltext.Enclosable(strings.TrimSpace(sql))
	if !ok {
		return unenclosable
	}
	return "(" + body + ")"
}

// Check refuses SQL for which Enclose was given something that it could not enclose.
func Check(sql string) *snapshot.Problem {
	if !strings.Contains(sql, unenclosable) {
		return nil
	}
	return problem("the declared SQL is not one whole query or expression",
		"Close each bracket, quote and comment that it opens, and no other, and put nothing after a semicolon.")
}
