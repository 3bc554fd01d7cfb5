package session

import (
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5"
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

var commentedEnd = regexp.MustCompile(`;([\s;]*--[^\n]*)+$`)

// Enclose puts SQL that a person wrote in brackets, allowing for a final semicolon and comment.
func Enclose(sql string) string {
	sql = strings.TrimRight(strings.TrimSpace(sql), "; \t\r\n")
	if end := commentedEnd.FindStringIndex(sql); end != nil && strings.Count(sql[:end[0]], "'")%2 == 0 {
		sql = sql[:end[0]]
	}
	if strings.Contains(sql, "--") {
		sql += "\n"
	}
	return "(" + sql + ")"
}
