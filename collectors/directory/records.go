package directory

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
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

func parseCSV(text []byte) (*table, *snapshot.Problem) {
	if first, rest, _ := bytes.Cut(text, []byte("\n")); bytes.HasPrefix(first, []byte("sep=")) { // Excel's hint
		text = append([]byte("\n"), rest...)
	}
	header, _, _ := strings.Cut(strings.TrimSpace(string(text[:min(len(text), 1<<16)])), "\n")
	reader := csv.NewReader(bytes.NewReader(text))
	reader.Comma = slices.MaxFunc([]rune(",;\t"), func(a, b rune) int { return strings.Count(header, string(a)) - strings.Count(header, string(b)) })
	reader.FieldsPerRecord, reader.TrimLeadingSpace = -1, reader.Comma != '\t'
	t := &table{columns: map[string]bool{}}
	var names []string
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return t, nil
		}
		if bad, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, malformed(bad.Line, "the CSV has a misplaced quote")
		}
		switch line, _ := reader.FieldPos(0); {
		case strings.TrimSpace(strings.Join(cells, "")) == "":
		case names == nil:
			for _, cell := range cells {
				names = append(names, simplify(cell))
				t.columns[simplify(cell)] = true
			}
		case len(cells) < len(names) || strings.TrimSpace(strings.Join(cells[len(names):], "")) != "":
			return nil, malformed(line, fmt.Sprintf("a row has %d fields and the header %d", len(cells), len(names)))
		default:
			r := record{line, map[string][]string{}}
			for i, name := range names {
				r.add(name, cells[i])
			}
			t.records = append(t.records, r)
		}
	}
}

func (r record) add(name, value string) {
	if value = strings.TrimSpace(value); value != "" {
		r.fields[name] = append(r.fields[name], value)
	}
}

// jsonReader walks a list of accounts, or an object that wraps one, keeping track of lines.
type jsonReader struct {
	*json.Decoder
	text         []byte
	offset, line int
	table
}

func parseJSON(text []byte) (*table, *snapshot.Problem) {
	r := &jsonReader{Decoder: json.NewDecoder(bytes.NewReader(text)), text: text, line: 1, table: table{columns: map[string]bool{}}}
	var top any
	if err := json.Unmarshal(text, &top); err != nil {
		if bad, ok := errors.AsType[*json.SyntaxError](err); ok {
			r.line += bytes.Count(text[:bad.Offset], []byte("\n"))
		}
		return nil, malformed(r.line, "the JSON is not valid")
	}
	wrapper, wrapped := top.(map[string]any)
	if !wrapped {
		r.list()
		return &r.table, nil
	}
	_, _ = r.Token() // the text is known to be valid
	for r.More() {
		key, _ := r.Token()
		name := key.(string)
		if _, isList := wrapper[name].([]any); isList && slices.Contains([]string{"users", "members", "value", "resources", "data"}, simplify(name)) {
			r.list()
		} else {
			_ = r.Decode(new(json.RawMessage))
		}
	}
	total, _ := wrapper["totalResults"].(float64)
	if token, _ := wrapper["nextPageToken"].(string); token != "" || wrapper["@odata.nextLink"] != nil || int(total) > len(r.records) {
		return nil, malformed(1, "the export is only one page of several")
	}
	return &r.table, nil
}

func (r *jsonReader) list() {
	_, _ = r.Token()
	for r.More() {
		var raw json.RawMessage
		var value any
		_ = r.Decode(&raw)
		_ = json.Unmarshal(raw, &value)
		start := int(r.InputOffset()) - len(raw)
		r.line, r.offset = r.line+bytes.Count(r.text[r.offset:start], []byte("\n")), start
		account := record{r.line, map[string][]string{}}
		r.flatten(account, "", value)
		r.records = append(r.records, account)
	}
	_, _ = r.Token()
}

// flatten names nested fields with dots, as profile.login. A list gives its field several values.
func (r *jsonReader) flatten(into record, name string, value any) {
	r.columns[name] = true
	switch value := value.(type) {
	case nil:
	case map[string]any:
		for key, inner := range value {
			r.flatten(into, strings.TrimPrefix(name+"."+simplify(key), "."), inner)
		}
	case []any:
		for _, inner := range value {
			r.flatten(into, name, inner)
		}
	default:
		into.add(name, fmt.Sprint(value))
	}
}
