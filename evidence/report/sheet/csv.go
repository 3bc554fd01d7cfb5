package sheet

import (
	"bytes"
	"encoding/csv"
	"strings"
)

// CSV is the whole table, with the byte order mark that Excel needs in order to read UTF-8.
func (t *Table) CSV() []byte {
	file := t.whole
	if file == nil {
		file = newCSV(t)
	}
	file.writer.Flush()
	return file.text.Bytes()
}

type csvFile struct {
	text   *bytes.Buffer
	writer *csv.Writer
	record []string
}

// newCSV starts with the header and the rows that the table holds.
func newCSV(t *Table) *csvFile {
	text := bytes.NewBufferString("\ufeff")
	file := &csvFile{text, csv.NewWriter(text), make([]string, len(t.Columns))}
	header := make([]Cell, len(t.Columns))
	for i, column := range t.Columns {
		header[i] = Text(column)
	}
	file.add(header)
	for _, row := range t.rows {
		file.add(row)
	}
	return file
}

func (f *csvFile) add(row []Cell) {
	clear(f.record)
	for i, cell := range row {
		f.record[i] = inert(cell)
	}
	_ = f.writer.Write(f.record) // a buffer cannot fail
}

// inert puts an apostrophe before text that a spreadsheet would take for a formula.
func inert(cell Cell) string {
	text := cell.String()
	if start := strings.TrimSpace(text); cell.kind != kindNumber && strings.ContainsAny(start[:min(len(start), 1)], "=+-@") {
		return "'" + text
	}
	return text
}
