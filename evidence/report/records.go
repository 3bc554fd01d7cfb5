package report

// The sheets that record what a run found and how: deviations, waivers, populations, sources, queries and files.

import (
	"strings"
	"time"

	"assay/evidence/bundle"
	"assay/evidence/report/sheet"
)

func (e entry) controlCell() sheet.Cell { return sheet.Link(e.control.ID, controlsSheet) }

func (e entry) resultCell() sheet.Cell { return sheet.Worded(e.Effective(), e.Result()) }

func (l *queryLog) cell(subject string) sheet.Cell {
	if group := l.about(subject); group != nil {
		return sheet.Link(group.ID(), queriesSheet)
	}
	return sheet.Cell{}
}

func (r arranged) deviationsTable() *sheet.Table {
	t := &sheet.Table{Name: deviationsSheet, Review: true, Empty: "No deviations in this run.", Columns: []string{
		"Control", "Subject", "Result", "Expected", "Observed", "Details", "Remedy", "Place", "Queries from", "Waiver", "Ticket",
		"SQL to look into it or mend it", "Finding id",
	}}
	tickets := map[string]string{}
	for _, waiver := range r.Results.Waivers {
		tickets[waiver.Name] = waiver.Ticket
	}
	for _, control := range gravestControlsFirst(r.Results) {
		for _, e := range deviations(control) {
			t.Add(e.controlCell(), sheet.Text(e.Subject), e.resultCell(), sheet.Text(e.Expected), sheet.Text(e.Observed()),
				sheet.Text(e.Details()), sheet.Text(e.Advice()), sheet.Text(e.Place()), r.queries.cell(e.Subject),
				sheet.Link(e.Waiver, waiversSheet), sheet.Text(tickets[e.Waiver]), sheet.Code(e.SQL), sheet.Code(e.ID))
		}
	}
	return t
}

func (r Run) waiversTable() *sheet.Table {
	t := &sheet.Table{Name: waiversSheet, Review: true, Empty: "No waivers are declared.", Columns: []string{
		"Waiver", "State", "Control", "Subject", "Reason", "Requester", "Approver", "Last day", "Ticket", "Covers", "Findings",
	}}
	for _, w := range r.Results.Waivers {
		covers := "failures"
		if w.CoversUnknown {
			covers = "failures and unknowns"
		}
		t.Add(sheet.Text(w.Name), sheet.WaiverState(w.State), sheet.Link(w.Control, controlsSheet), sheet.Text(w.Subject),
			sheet.Text(w.Reason), sheet.Text(w.Requester), sheet.Text(w.Approver), sheet.Day(w.Expires), sheet.Text(w.Ticket),
			sheet.Text(covers), sheet.Number(len(w.Findings)))
	}
	return t
}

func (r Run) populationsTable() *sheet.Table {
	t := &sheet.Table{Name: "Populations", Review: true, Empty: "No step ran.", Columns: []string{
		"Control", "Step", "Check that", "Result", "Discovered", "Passed", "Failed", "Unknown", "Excluded", "Difference", "Subjects",
	}}
	for control := range controls(r.Results) {
		for i, step := range control.Steps {
			p, subjects := step.Population, sheet.Cell{}
			if len(step.Examined) > 0 {
				subjects = sheet.Link(control.ID, "Examined")
			}
			t.Add(sheet.Link(control.ID, controlsSheet), sheet.Number(i+1), sheet.Text(step.Text), sheet.Worded(step.Status, stepResult(step)),
				sheet.Number(p.Total), sheet.Number(p.Passed), sheet.Number(p.Failed), sheet.Number(p.Unknown), sheet.Number(p.Excluded),
				sheet.Number(p.Total-p.Passed-p.Failed-p.Unknown-p.Excluded), subjects)
		}
	}
	return t
}

func (r arranged) examinedTable() *sheet.Table {
	t := &sheet.Table{Name: "Examined", Review: true, Empty: "Nothing passed or was excluded.", Columns: []string{
		"Control", "Step", "Subject", "Result", "Observed, or why excluded", "Details", "Place", "Queries from",
	}}
	for control := range controls(r.Results) {
		for i, step := range control.Steps {
			for _, e := range entries(control, step.Examined) {
				t.Add(e.controlCell(), sheet.Number(i+1), sheet.Text(e.Subject), e.resultCell(), sheet.Text(e.Observed()),
					sheet.Text(e.Details()), sheet.Text(e.Place()), r.queries.cell(e.Subject))
			}
		}
	}
	return t
}

func (r Run) sourcesTable() *sheet.Table {
	t := &sheet.Table{Name: "Sources", Review: true, Empty: "No source was read.", Columns: []string{
		"Source", "Kind", "Completeness", "Basis", "Identity", "Read as", "Server", "Started (UTC)", "Finished (UTC)",
		"Database's clock (UTC)", "Digest", "Warnings",
	}}
	for _, s := range r.sources() {
		var clock time.Time
		if s.server != nil {
			clock = s.server.Clock
		}
		t.Add(sheet.Text(s.Name), sheet.Text(s.Kind), sheet.Worded(s.Tone(), s.Completeness()), sheet.Text(s.basis()),
			sheet.Text(s.Identity), sheet.Text(s.Reader), sheet.Text(s.describeServer()), sheet.Time(s.Started), sheet.Time(s.Finished),
			sheet.Time(clock), sheet.Code(s.Digest), sheet.Text(strings.Join(s.Warnings(), "\n")))
	}
	return t
}

func (l *queryLog) table() *sheet.Table {
	t := &sheet.Table{Name: queriesSheet, Review: true, Empty: "No query was run.", Columns: []string{
		"Query", "About", "Purpose", "Started (UTC)", "Milliseconds", "Rows returned", "Error", "Same SQL as", "SQL as run",
	}}
	printed := printedSQL{}
	for _, group := range l.groups {
		for _, q := range group.Queries {
			same, sql := printed.sameAs(q), sheet.Code(q.SQL)
			if same != "" {
				sql = sheet.Cell{}
			}
			t.Add(sheet.Text(q.ID), sheet.Text(group.Subject), sheet.Text(q.Purpose), sheet.Time(q.Started), sheet.Number(q.Millis),
				sheet.Number(q.Rows), sheet.Text(q.Error), sheet.Link(same, queriesSheet), sql)
		}
	}
	return t
}

func (r Run) filesTable() *sheet.Table {
	t := &sheet.Table{Name: "Files", Review: true, Empty: "None is listed.", Columns: []string{"File", "Bytes", "SHA-256"}}
	for _, inPack := range []bool{false, true} {
		for _, name := range sortedKeys(r.Records) {
			if strings.HasPrefix(name, bundle.PackFolder) == inPack {
				t.Add(sheet.Text(name), sheet.Number(len(r.Records[name])), sheet.Code(bundle.Digest(r.Records[name])))
			}
		}
	}
	return t
}
