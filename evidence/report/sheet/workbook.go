package sheet

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/compress/flate"
	"github.com/xuri/excelize/v2"
)

// File is the workbook's name among the files that Workbook returns.
const File = "workbook.xlsx"

const (
	maxRows  = 20_000 // far below a sheet's own limit, to keep the workbook quick to write and to open
	maxText  = 30_000 // bytes; a cell holds 32,767 characters
	maxLinks = 1_000  // per sheet, since each costs as much as all before it; later ones are plain text
)

// Workbook writes the tables as the sheets of workbook.xlsx. A table with more rows or longer text than its sheet
// holds is also returned whole, as overflow/NAME.csv, and the sheet says so where it was cut.
func Workbook(tables ...*Table) (map[string][]byte, error) {
	file := excelize.NewFile().SetZipWriter(fastZip)
	defer file.Close()
	styles, err := addStyles(file)
	if err != nil {
		return nil, err
	}
	b := &book{file: file, styles: styles, rows: rowsByKey(tables), files: map[string][]byte{}}
	if err := b.addSheets(tables); err != nil {
		return nil, err
	}
	for _, table := range tables {
		if err := b.write(table); err != nil {
			return nil, fmt.Errorf("writing the sheet %s: %w", table.Name, err)
		}
	}
	var out bytes.Buffer
	if err := file.Write(&out); err != nil {
		return nil, err
	}
	b.files[File] = out.Bytes()
	return b.files, nil
}

func fastZip(w io.Writer) excelize.ZipWriter {
	archive := zip.NewWriter(w)
	deflater, err := flate.NewWriter(nil, 2) // one for all the members, since it is costly to make
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) {
		deflater.Reset(w)
		return deflater, err
	})
	return archive
}

type book struct {
	file   *excelize.File
	styles map[string]int            // by Cell.Class
	rows   map[string]map[string]int // by sheet and first cell, for links
	files  map[string][]byte
}

func rowsByKey(tables []*Table) map[string]map[string]int {
	sheets := map[string]map[string]int{}
	for _, table := range tables {
		rows := map[string]int{}
		for i, row := range slices.Backward(table.held()) {
			if len(row) > 0 {
				rows[row[0].text] = i + 2
			}
		}
		sheets[table.Name] = rows
	}
	return sheets
}

// held is the rows that the table's sheet holds.
func (t *Table) held() [][]Cell { return t.Rows[:min(len(t.Rows), maxRows)] }

func (t *Table) header() []string {
	if t.Review {
		return slices.Concat(t.Columns, []string{"Reviewer", "Review date", "Review note"})
	}
	return t.Columns
}

// addSheets does all that makes excelize read the other sheets, which it cannot once they are streamed.
func (b *book) addSheets(tables []*Table) error {
	for i, table := range tables {
		var err error
		if i == 0 {
			err = b.file.SetSheetName("Sheet1", table.Name)
		} else {
			_, err = b.file.NewSheet(table.Name)
		}
		if err == nil {
			err = b.layOut(table)
		}
		if err != nil {
			return fmt.Errorf("adding the sheet %s: %w", table.Name, err)
		}
	}
	return b.file.SetDocProps(&excelize.DocProperties{Creator: "assay"})
}

func (b *book) write(table *Table) error {
	if err := b.link(table); err != nil {
		return err
	}
	stream, err := b.file.NewStreamWriter(table.Name)
	if err != nil {
		return err
	}
	widths := widths(table)
	for i, width := range slices.Backward(widths) { // excelize puts each before the last
		if err := stream.SetColWidth(i+1, i+1, width); err != nil {
			return err
		}
	}
	var values []any
	for _, column := range table.header() {
		values = append(values, excelize.Cell{StyleID: b.styles[headerClass], Value: column})
	}
	if err := stream.SetRow("A1", values); err != nil {
		return err
	}
	for i, row := range table.held() {
		values = values[:0]
		for _, cell := range row {
			values = append(values, b.value(table, cell))
		}
		if err := stream.SetRow("A"+strconv.Itoa(i+2), values, excelize.RowOpts{Height: height(row, widths)}); err != nil {
			return err
		}
	}
	if note := b.footnote(table); note != "" {
		cell := excelize.Cell{StyleID: b.styles[noteClass], Value: note}
		if err := stream.SetRow("A"+strconv.Itoa(len(table.held())+2), []any{cell}); err != nil {
			return err
		}
	}
	return stream.Flush()
}

func (b *book) footnote(table *Table) string {
	switch {
	case len(table.Rows) == 0:
		return table.Empty
	case len(table.Rows) > maxRows:
		return fmt.Sprintf("This sheet holds the first %d of %d rows. All are in %s.", maxRows, len(table.Rows), b.overflow(table))
	default:
		return ""
	}
}

func (b *book) value(table *Table, cell Cell) any {
	out := excelize.Cell{StyleID: b.styles[cell.Class()]}
	switch cell.kind {
	case kindNumber:
		out.Value = cell.number
	case kindTime, kindDate:
		out.Value = cell.time()
	default:
		text := cell.String()
		if text == "" {
			return nil
		}
		if len(text) > maxText {
			text = fmt.Sprintf("[Cut short; whole in %s] %s…", b.overflow(table), strings.ToValidUTF8(text[:maxText], ""))
		}
		out.Value = text
	}
	return out
}

// overflow keeps the whole table beside the workbook, and returns that file's name.
func (b *book) overflow(table *Table) string {
	name := "overflow/" + strings.ReplaceAll(strings.ToLower(table.Name), " ", "-") + ".csv"
	if b.files[name] == nil {
		b.files[name] = table.CSV()
	}
	return name
}

func (b *book) link(table *Table) error {
	links := 0
	for y, row := range table.held() {
		for x, cell := range row {
			rows, exists := b.rows[cell.target]
			if cell.kind != kindLink || cell.text == "" || !exists {
				continue
			}
			if links++; links > maxLinks {
				return nil
			}
			target := fmt.Sprintf("'%s'!A%d", cell.target, max(rows[cell.text], 1))
			if err := b.file.SetCellHyperLink(table.Name, cellName(x+1, y+2), target, "Location"); err != nil {
				return err
			}
		}
	}
	return nil
}

// cellName is empty for a place that no sheet has, which whatever takes the name then reports.
func cellName(column, row int) string {
	name, _ := excelize.CoordinatesToCellName(column, row)
	return name
}
