package directory

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"assay/internal/snapshot"
)

// No column's name is longer, so what is nested further is left unread.
const maxNameLength = 256

// jsonReader walks valid JSON, keeping track of lines. So it meets no errors.
type jsonReader struct {
	*json.Decoder
	text         []byte
	offset, line int
	table
}

// parseJSON reads a list of accounts, or an object that wraps one.
func parseJSON(text []byte) (*table, *snapshot.Problem) {
	if bad, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(struct{}))); ok {
		return nil, malformed(1+bytes.Count(text[:bad.Offset], []byte("\n")), "the JSON is not valid")
	}
	r := &jsonReader{Decoder: json.NewDecoder(bytes.NewReader(text)), text: text, line: 1, table: table{columns: map[string]bool{}}}
	r.UseNumber()
	if r.next() == '[' {
		r.accounts()
		return &r.table, nil
	}
	wrapper := record{fields: map[string][]string{}}
	for _, _ = r.Token(); r.More(); {
		key, _ := r.Token()
		name := simplify(fmt.Sprint(key))
		if r.next() == '[' && slices.Contains([]string{"users", "members", "value", "resources", "data"}, name) {
			r.accounts()
		} else {
			flatten(wrapper, map[string]bool{}, name, r.value())
		}
	}
	if isOnePage(wrapper, len(r.records)) {
		return nil, malformed(1, "the export is only one page of several")
	}
	return &r.table, nil
}

// isOnePage reports whether what stands beside the accounts points to more of them.
func isOnePage(wrapper record, accounts int) bool {
	for path, values := range wrapper.fields {
		switch path[strings.LastIndex(path, ".")+1:] {
		case "next", "nextpage", "nextpagetoken", "nexttoken", "nextcursor", "nextlink", "hasmore", "istruncated":
			if values[0] != "false" {
				return true
			}
		case "total", "totalresults", "totalcount", "count":
			if total, _ := strconv.Atoi(values[0]); total > accounts {
				return true
			}
		}
	}
	return false
}

// next moves the line on to the next value, and gives its first character.
func (r *jsonReader) next() byte {
	start := len(r.text) - len(bytes.TrimLeft(r.text[r.InputOffset():], " \t\r\n,:"))
	r.line, r.offset = r.line+bytes.Count(r.text[r.offset:start], []byte("\n")), start
	return r.text[start]
}

func (r *jsonReader) value() (value any) {
	_ = r.Decode(&value)
	return value
}

func (r *jsonReader) accounts() {
	for _, _ = r.Token(); r.More(); {
		r.next()
		account := record{r.line, map[string][]string{}}
		flatten(account, r.columns, "", r.value())
		r.records = append(r.records, account)
	}
	_, _ = r.Token()
}

// flatten names nested fields with dots, as profile.login. A list gives its field several values.
func flatten(into record, columns map[string]bool, name string, value any) {
	if len(name) > maxNameLength {
		return
	}
	columns[name] = true
	switch value := value.(type) {
	case nil:
	case map[string]any:
		for key, inner := range value {
			flatten(into, columns, strings.TrimPrefix(name+"."+simplify(key), "."), inner)
		}
	case []any:
		for _, inner := range value {
			flatten(into, columns, name, inner)
		}
	default:
		into.add(name, fmt.Sprint(value))
	}
}
