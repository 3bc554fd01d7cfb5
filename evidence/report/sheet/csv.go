package sheet

import (
	"bytes"
	"encoding/csv"
	"strings"
)

// CSV is the whole table, with the byte order mark that Excel needs in order to read UTF-8.
func (t *Table) CSV() []byte {
	out := bytes.NewBufferString("\ufeff")
	w := csv.NewWriter(out)
	record := make([]string, len(t.Columns))
	for i, column := range t.Columns {
		record[i] = inert(Text(column))
	}
	_ = w.Write(record) // a buffer cannot fail
	for _, row := range t.Rows {
		clear(record)
		for i, cell := range row {
			record[i] = inert(cell)
		}
		_ = w.Write(record)
	}
	w.Flush()
	return out.Bytes()
}

// inert puts an apostrophe before text that a spreadsheet would take for a formula.
func inert(cell Cell) string {
	text := cell.String()
	if cell.kind != kindNumber && strings.IndexAny(strings.TrimSpace(text), "=+-@") == 0 {
		return "'" + text
	}
	return text
}
