package sheet

import (
	"archive/zip"
	"bytes"
	"encoding/csv"
	"io/fs"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"assay/evidence/bundle"
	"assay/internal/verdict"
)

func write(t *testing.T, tables ...*Table) (*excelize.File, map[string][]byte) {
	files, err := Workbook(tables...)
	require.NoError(t, err)
	book, err := excelize.OpenReader(bytes.NewReader(files[bundle.WorkbookFile]))
	require.NoError(t, err)
	t.Cleanup(func() { _ = book.Close() })
	return book, files
}

func firstSheetXML(t *testing.T, workbook []byte) string {
	archive, err := zip.NewReader(bytes.NewReader(workbook), int64(len(workbook)))
	require.NoError(t, err)
	text, err := fs.ReadFile(archive, "xl/worksheets/sheet1.xml")
	require.NoError(t, err)
	return string(text)
}

func TestTypesLinksAndFilters(t *testing.T) {
	at := time.Date(2026, 6, 1, 21, 0, 0, 0, time.FixedZone("Tokyo", 9*3600))
	from := &Table{Name: "From", Columns: []string{"A", "B", "C", "D", "E", "F"}, Review: true}
	from.Add(Link("b", "To here"), Time(at), Date(at), Number(1.5), Status(""), Time(time.Time{}))
	from.Add(Link("absent", "To here"), Status(verdict.Waived))
	to := &Table{Name: "To here", Columns: []string{"Key"}}
	for _, key := range []string{"a", "b", "b"} {
		to.Add(Text(key))
	}
	book, files := write(t, from, to, &Table{Name: "None", Columns: []string{"Key"}, Empty: "Nothing."})

	rows, err := book.GetRows("From")
	require.NoError(t, err)
	assert.Equal(t, [][]string{
		{"A", "B", "C", "D", "E", "F", "Reviewer", "Review date", "Review note"},
		{"b", "2026-06-01 12:00:00", "2026-06-01", "1.5", "Unknown"},
		{"absent", "Waived"},
	}, rows)
	raw, _ := book.GetCellValue("From", "B2", excelize.Options{RawCellValue: true})
	assert.Equal(t, "46174.5", raw, "a time is a real date")
	for cell, want := range map[string]string{"A2": "'To here'!A3", "A3": "'To here'!A1"} {
		_, target, _ := book.GetCellHyperLink("From", cell)
		assert.Equal(t, want, target)
	}
	panes, _ := book.GetPanes("From")
	assert.True(t, panes.Freeze)
	assert.Contains(t, firstSheetXML(t, files[bundle.WorkbookFile]), `<autoFilter ref="$A$1:$I$3"`)
	note, _ := book.GetCellValue("None", "A2")
	assert.Equal(t, "Nothing.", note)
	assert.Len(t, files, 1)
}

func TestTextStaysText(t *testing.T) {
	pieces := []string{"=1+1", "+", "-", "@", " ", "\t", "\n", "<f>", "&amp;", `"`, ",", "é", "😀", "_x0041_", "007", "1e9", "\x00", "\x1b"}
	random := rand.New(rand.NewPCG(1, 2))
	table := &Table{Name: "Text", Columns: []string{"=A2"}}
	for range 500 {
		var text strings.Builder
		for range 1 + random.IntN(5) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		table.Add(Text(text.String()))
	}
	book, files := write(t, table)
	assert.NotContains(t, firstSheetXML(t, files[bundle.WorkbookFile]), "<f>")
	rows, err := book.GetRows("Text")
	require.NoError(t, err)
	for i, row := range table.rows {
		assert.Equal(t, []string{strings.NewReplacer("\x00", "␀", "\x1b", "␛").Replace(row[0].text)}, rows[i+1])
	}
	records, err := csv.NewReader(bytes.NewReader(bytes.TrimPrefix(table.CSV(), []byte("\ufeff")))).ReadAll()
	require.NoError(t, err)
	require.Len(t, records, 501)
	for _, record := range records {
		assert.NotRegexp(t, `^\s*[=+@-]`, record[0])
	}
}

func TestNothingIsCutSilently(t *testing.T) {
	long := strings.Repeat("😀", 20_000)
	wide := &Table{Name: "Long text", Columns: []string{"SQL"}}
	wide.Add(Code(long))
	tall := &Table{Name: "Tall", Columns: []string{"N"}}
	for i := range maxRows + 1 {
		tall.Add(Number(-i))
	}
	cover := &Table{Name: "Cover", Columns: []string{"Field", "Value"}}
	cover.AddContents([]*Table{tall})
	book, files := write(t, cover, wide, tall)

	cut, _ := book.GetCellValue("Long text", "A2")
	assert.True(t, strings.HasPrefix(cut, "[Cut short; whole in overflow/long-text.csv] 😀"))
	assert.Contains(t, string(files["overflow/long-text.csv"]), long)
	note, _ := book.GetCellValue("Tall", cellName(1, maxRows+2))
	assert.Equal(t, "This sheet holds the first 20000 of 20001 rows. All are in overflow/tall.csv.", note)
	onCover, _ := book.GetCellValue("Cover", "B3")
	assert.Equal(t, note, onCover, "nobody scrolls to the end")
	assert.Equal(t, 1+maxRows+1, bytes.Count(files["overflow/tall.csv"], []byte("\n")))
	assert.True(t, bytes.HasSuffix(files["overflow/tall.csv"], []byte("\n-20000\n")))
}
