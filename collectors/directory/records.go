package directory

import (
	"bytes"
	"strings"
	"unicode"

	"assay/internal/snapshot"
)

// record is one row or object of an export. Its fields are keyed by their simplified names.
type record struct {
	line   int
	fields map[string][]string
}

// table is an export. It has columns even if it has no records.
type table struct {
	columns map[string]bool
	records []record
}

// simplify makes "Last Sign In [READ ONLY]", "last_sign_in" and "lastSignIn" one name.
func simplify(name string) string {
	name, _, _ = strings.Cut(name, "[")
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '.' {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// Errors name a line, and never quote it.
func malformed(line int, cause string) *snapshot.Problem {
	return &snapshot.Problem{Cause: cause, Remedy: "Export it again, whole, as CSV with a header or as a JSON list of accounts.", Line: line}
}

func parse(text []byte) (*table, *snapshot.Problem) {
	if trimmed := bytes.TrimSpace(text); bytes.HasPrefix(trimmed, []byte("[")) || bytes.HasPrefix(trimmed, []byte("{")) {
		return parseJSON(text)
	}
	return parseCSV(text)
}

func (r record) add(name, value string) {
	if value = strings.TrimSpace(value); value != "" {
		r.fields[name] = append(r.fields[name], value)
	}
}
