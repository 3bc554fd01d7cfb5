package directory

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"assay/internal/snapshot"
)

func parseCSV(text []byte) (*table, *snapshot.Problem) {
	// Excel for Mac ends its lines with CR, and any Excel may begin with a hint at the separator.
	text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	if first, rest, _ := bytes.Cut(text, []byte("\n")); bytes.HasPrefix(first, []byte("sep=")) {
		text = append([]byte("\n"), rest...)
	}
	reader := csv.NewReader(bytes.NewReader(text))
	reader.Comma = separatorOf(text)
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

// separatorOf gives the one that the header has most of.
func separatorOf(text []byte) rune {
	header, _, _ := bytes.Cut(bytes.TrimSpace(text), []byte("\n"))
	count := func(separator rune) int { return bytes.Count(header, []byte(string(separator))) }
	return slices.MaxFunc([]rune(",;\t|"), func(a, b rune) int { return count(a) - count(b) })
}
