// Package sheet holds flat tables, and writes them as a workbook or as CSV. Text is never a formula, and what a
// workbook cannot hold goes to a side file that the workbook names.
package sheet

import (
	"fmt"
	"slices"
	"strings"

	"assay/internal/verdict"
)

// maxRows is far below a sheet's own limit, to keep the workbook quick to write and to open.
const maxRows = 20_000

// Table is one sheet: a header and rows. A row may be shorter than the header.
type Table struct {
	Name    string // at most 31 characters, none of them []:*?/\'
	Columns []string
	Empty   string // what to say in place of no rows
	Review  bool   // adds empty columns for a reviewer's name, date and note

	rows  [][]Cell // those that the sheet holds
	total int
	whole *csvFile // once there are more than that
}

// Add appends a row. One that the sheet has no room for is kept only as CSV, which takes far less memory.
func (t *Table) Add(cells ...Cell) {
	t.total++
	if t.total <= maxRows {
		t.rows = append(t.rows, slices.Clone(cells))
		return
	}
	if t.whole == nil {
		t.whole = newCSV(t)
	}
	t.whole.add(cells)
}

// AddContents adds to a cover a link to each of the other sheets, with how much that holds.
func (t *Table) AddContents(others []*Table) {
	t.Add()
	for _, other := range others {
		extent := Text(fmt.Sprint(other.total, " rows"))
		if other.total == 1 {
			extent = Text("1 row")
		} else if other.total > maxRows {
			extent = Worded(verdict.Unknown, other.cutNote())
		}
		t.Add(Link(other.Name, other.Name), extent)
	}
	t.Add()
}

func (t *Table) cutNote() string {
	return fmt.Sprintf("This sheet holds the first %d of %d rows. All are in %s.", maxRows, t.total, t.overflowFile())
}

func (t *Table) overflowFile() string {
	return "overflow/" + strings.ReplaceAll(strings.ToLower(t.Name), " ", "-") + ".csv"
}

func (t *Table) header() []string {
	if t.Review {
		return slices.Concat(t.Columns, []string{"Reviewer", "Review date", "Review note"})
	}
	return t.Columns
}

// Excerpt is as much of a table as suits a page.
type Excerpt struct {
	Name, Empty string
	Columns     []string
	Rows        [][]Cell
	Omitted     int
}

// Excerpt takes the named columns of the first rows.
func (t *Table) Excerpt(rows int, columns ...string) Excerpt {
	rows = min(rows, len(t.rows))
	e := Excerpt{Name: t.Name, Empty: t.Empty, Columns: columns, Omitted: t.total - rows}
	for _, row := range t.rows[:rows] {
		cells := make([]Cell, len(columns))
		for i, column := range columns {
			cells[i] = row[slices.Index(t.Columns, column)]
		}
		e.Rows = append(e.Rows, cells)
	}
	return e
}
