package period

import (
	_ "embed"
	"fmt"
	"html/template"
	"slices"
	"time"

	"assay/evidence/report/sheet"
	"assay/evidence/report/style"
	"assay/internal/verdict"
)

//go:embed period.html
var pageText string

// Templates gives a new set with the page of a package, and the parts that the portal shares with it:
// "head" takes a title, and "summary" and "findings" take a Report's Page.
func Templates() *template.Template {
	return template.Must(template.New("period").Funcs(template.FuncMap{
		"css": style.CSS, "word": word, "class": class,
		"minute": func(t time.Time) string { return t.UTC().Format(minute) },
	}).Parse(pageText))
}

func class(status verdict.Status) string {
	if status == Missed || status == Disabled {
		return string(status)
	}
	return style.Class(status)
}

// Page is a report, arranged for reading.
type Page struct {
	*Report
	Months                             []Month
	Calendars                          []Calendar
	Inapplicable                       []string
	Deviations, Changes, Waivers, Runs Excerpt
	Limits, HowToVerify                string
}

// Month is a label on the calendars' axis. X is in hundredths of the period, like all places and widths here.
type Month struct {
	Name string
	X    float64
}

// Calendar is one strip across the period.
type Calendar struct {
	Coverage
	Bars       []Bar
	Exceptions []string // the strip in words
}

// Bar is one stretch of a strip.
type Bar struct {
	Status   verdict.Status
	X, Width float64
	Title    string
}

// Excerpt is as much of a sheet as suits a page.
type Excerpt struct {
	sheet.Table
	Omitted int
}

// Page arranges the report.
func (r *Report) Page() *Page {
	p := &Page{
		Report: r, Months: r.months(), Limits: limits, HowToVerify: howToVerify,
		Deviations: excerpt(r.deviationTable(),
			"Control", "Subject", "Found", "Message", "First seen", "Last seen", "Outcome", "Days to fix", "Why", "Waiver"),
		Changes: excerpt(r.changeTable(), "Date", "Direction", "Kind", "What", "Before", "After"),
		Waivers: excerpt(r.waiverTable(), "Waiver", "Control", "Subject", "Reason", "Approver", "First seen", "Expires", "Last state"),
		Runs:    excerpt(r.runTable(), "Bundle", "Time (UTC)", "Result", "Counts", "File"),
	}
	for _, c := range r.coverages() {
		if c.Status == verdict.NotApplicable {
			p.Inapplicable = append(p.Inapplicable, c.ID)
		} else {
			p.Calendars = append(p.Calendars, r.calendar(c))
		}
	}
	return p
}

func excerpt(table *sheet.Table, columns ...string) Excerpt {
	const maxRows = 500
	e := Excerpt{sheet.Table{Name: table.Name, Columns: columns, Empty: table.Empty}, max(0, len(table.Rows)-maxRows)}
	for _, row := range table.Rows[:len(table.Rows)-e.Omitted] {
		cells := make([]sheet.Cell, len(columns))
		for i, column := range columns {
			cells[i] = row[slices.Index(table.Columns, column)]
		}
		e.Add(cells...)
	}
	return e
}

func (s Span) place(t time.Time) float64 {
	return 100 * float64(t.Unix()-s.start.Unix()) / float64(s.end.Unix()-s.start.Unix())
}

func (s Span) months() []Month {
	const apart = 7.5 // so that labels never touch
	months := []Month{{s.start.Format("2 Jan"), 0}}
	for t := s.start.AddDate(0, 0, 1-s.start.Day()).AddDate(0, 1, 0); s.place(t) < 100-apart/2; t = t.AddDate(0, 1, 0) {
		name := t.Format("Jan")
		if t.Month() == time.January || s.end.Year()-s.start.Year() > 1 {
			name = t.Format("Jan 06")
		}
		if x := s.place(t); x-months[len(months)-1].X >= apart {
			months = append(months, Month{name, x})
		}
	}
	return months
}

func (s Span) calendar(c Coverage) Calendar {
	const named = 6
	calendar := Calendar{Coverage: c}
	for _, stretch := range c.Calendar {
		title := word(stretch.Status) + " " + stretch.dates()
		x := s.place(stretch.From)
		calendar.Bars = append(calendar.Bars, Bar{stretch.Status, x, s.place(stretch.To) - x, title})
		if stretch.Status != verdict.Pass {
			calendar.Exceptions = append(calendar.Exceptions, title)
		}
	}
	// The gravest is drawn last, so that one red hour in a year stays in sight.
	slices.SortStableFunc(calendar.Bars, func(a, b Bar) int { return prominence(a.Status) - prominence(b.Status) })
	if more := len(calendar.Exceptions) - named; more > 0 {
		calendar.Exceptions = append(calendar.Exceptions[:named], fmt.Sprintf("and %d more", more))
	}
	return calendar
}

func prominence(status verdict.Status) int {
	if status == verdict.Pass {
		return -1
	}
	return gravity(status)
}

func (s Stretch) dates() string {
	const day = 24 * time.Hour
	if !s.From.Truncate(day).Equal(s.From) || !s.To.Truncate(day).Equal(s.To) {
		return s.From.Format("2006-01-02 15:04") + " to " + s.To.Format("2006-01-02 15:04")
	}
	if last := s.To.Add(-day); last.After(s.From) {
		return s.From.Format(time.DateOnly) + " to " + last.Format(time.DateOnly)
	}
	return s.From.Format(time.DateOnly)
}
