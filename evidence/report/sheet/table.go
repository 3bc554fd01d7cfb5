// Package sheet holds flat tables, and writes them as a workbook or as CSV. Text is never a formula, and what a
// workbook cannot hold goes to a side file that the workbook names.
package sheet

import (
	"strconv"
	"strings"
	"time"

	"assay/evidence/report/style"
	"assay/internal/verdict"
)

// Table is one sheet: a header and rows. A row may be shorter than the header.
type Table struct {
	Name    string // at most 31 characters, none of them []:*?/\'
	Columns []string
	Rows    [][]Cell
	Empty   string // what to say in place of no rows
	Review  bool   // adds empty columns for a reviewer's name, date and note
}

// Add appends a row.
func (t *Table) Add(cells ...Cell) { t.Rows = append(t.Rows, cells) }

// kind says how a cell is shown.
type kind string

// The zero kind is plain text.
const (
	kindText   kind = ""
	kindCode   kind = "code"
	kindLink   kind = "link"
	kindStatus kind = "status"
	kindNumber kind = "number"
	kindTime   kind = "time"
	kindDate   kind = "date"
)

// Cell is one value. The zero Cell is empty.
type Cell struct {
	kind   kind
	text   string
	target string  // a link's sheet, or a status
	number float64 // for a time, Unix seconds
}

// Text is a cell of prose.
func Text(text string) Cell { return Cell{text: text} }

// Code is text in a fixed-width font: SQL, a digest.
func Code(text string) Cell { return Cell{kind: kindCode, text: text} }

// Link is text that leads to the first row of the named sheet whose first cell has the same text, or else to its top.
func Link(text, sheet string) Cell { return Cell{kind: kindLink, text: text, target: sheet} }

// Status is an outcome, in words and in colour.
func Status(status verdict.Status) Cell { return Worded(status, style.Word(status)) }

// Worded is any text in the colour of a status.
func Worded(status verdict.Status, text string) Cell {
	return Cell{kind: kindStatus, text: text, target: style.Class(status)}
}

// Number is a cell that sums and sorts as one.
func Number[T int | int64 | float64](n T) Cell { return Cell{kind: kindNumber, number: float64(n)} }

// Time is an instant in UTC, to the second. The zero time is an empty cell.
func Time(t time.Time) Cell { return instant(kindTime, t) }

// Date is a UTC day. The zero time is an empty cell.
func Date(t time.Time) Cell { return instant(kindDate, t.Truncate(24*time.Hour)) }

func instant(kind kind, t time.Time) Cell {
	if t.IsZero() {
		return Cell{}
	}
	return Cell{kind: kind, number: float64(t.Unix())}
}

// Class is the cell's class in the stylesheet.
func (c Cell) Class() string {
	if c.kind == kindStatus {
		return "result " + c.target
	}
	return string(c.kind)
}

func (c Cell) String() string {
	switch c.kind {
	case kindNumber:
		return strconv.FormatFloat(c.number, 'f', -1, 64)
	case kindTime:
		return c.time().Format(time.DateTime)
	case kindDate:
		return c.time().Format(time.DateOnly)
	default:
		return strings.Map(visible, c.text)
	}
}

func (c Cell) time() time.Time { return time.Unix(int64(c.number), 0).UTC() }

// visible turns a control character, which XML cannot carry, into its Unicode picture.
func visible(r rune) rune {
	if r < ' ' && r != '\t' && r != '\n' && r != '\r' {
		return '␀' + r
	}
	return r
}
