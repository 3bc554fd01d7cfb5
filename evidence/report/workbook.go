package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"assay/evidence/report/sheet"
	"assay/internal/config"
	"assay/internal/verdict"
)

// The sheets that others link to.
const (
	controlsSheet   = "Controls"
	deviationsSheet = "Deviations"
	waiversSheet    = "Waivers"
	queriesSheet    = "Queries"
)

func (r Run) sheets(views map[view][]entry, recipients []*recipient) []*sheet.Table {
	queries := r.queries()
	tables := []*sheet.Table{
		r.criteriaTable(), r.controlsTable(), r.mappingsTable(), r.deviationsTable(queries), r.waiversTable(),
		r.populationsTable(), r.examinedTable(queries), r.sourcesTable(), queries.table(),
	}
	for _, v := range []view{retentionView, erasureView, holdsView, accessView, placementView} {
		tables = append(tables, v.table(views[v]))
	}
	tables = append(tables, registerTable(recipients))
	return slices.Insert(tables, 0, r.coverTable(tables))
}

func (r Run) coverTable(others []*sheet.Table) *sheet.Table {
	t := &sheet.Table{Name: "Cover", Columns: []string{"Field", "Value"}}
	headline, status := r.headline()
	t.Add(sheet.Text("Result"), sheet.Worded(status, headline))
	for _, caveat := range r.caveats() {
		t.Add(sheet.Text("Take note"), sheet.Worded(verdict.Unknown, caveat))
	}
	add := func(prefix string, facts []fact) {
		for _, f := range facts {
			t.Add(sheet.Text(prefix+f.Name), sheet.Text(f.Value))
		}
	}
	t.Add(sheet.Text("Judged as of (UTC)"), sheet.Time(r.Results.Now))
	add("", r.identity())
	t.Add()
	for _, c := range r.counts() {
		t.Add(sheet.Status(c.Status), sheet.Text(counted(c.N, "control")))
	}
	t.Add()
	for _, other := range others {
		t.Add(sheet.Link(other.Name, other.Name), sheet.Text(counted(len(other.Rows), "row")))
	}
	t.Add()
	add("Limit: ", limits())
	t.Add()
	add("To verify: ", verification())
	t.Add(sheet.Text("To annotate"), sheet.Text("Work on a copy. The signed workbook stays in the bundle."))
	return t
}

func (r Run) criteriaTable() *sheet.Table {
	t := &sheet.Table{Name: "Criteria", Review: true, Columns: []string{
		"Criterion", "Framework", "Summary", "In scope", "Supporting controls", "Worst result", "Your control ids",
		"Applicability", "Why excluded",
	}}
	for _, f := range r.frameworks() {
		for _, c := range f.Criteria {
			var ids, own []string
			for _, control := range c.Controls {
				ids, own = append(ids, control.ID), append(own, r.own(control).ID)
			}
			t.Add(sheet.Text(c.ID), sheet.Text(f.Title), sheet.Text(c.Title), sheet.Text(cmp.Or(c.InScope, "not stated")),
				sheet.Link(strings.Join(ids, "\n"), controlsSheet), sheet.Status(c.Worst), sheet.Text(joined("\n", own...)),
				sheet.Text(c.Applicability), sheet.Text(c.Justification))
		}
	}
	return t
}

func (r Run) controlsTable() *sheet.Table {
	t := &sheet.Table{Name: controlsSheet, Review: true, Columns: []string{
		"Control", "Result", "Title", "Statement", "Procedure", "Population", "Tested", "Deviations", "Waived", "Evidence",
		"Your id", "Owner", "Frequency", "Supports",
	}}
	for _, control := range gravestControlsFirst(r.Results) {
		var population, tested, waived int
		for _, step := range control.Steps {
			population += step.Population.Total
			tested += step.Population.Passed + step.Population.Failed
		}
		for _, finding := range control.Findings {
			if finding.Waiver != "" {
				waived++
			}
		}
		var supports []string
		for _, s := range r.supports(control) {
			supports = append(supports, s.Framework+" "+s.Criterion)
		}
		result := sheet.Worded(control.Status, joined(": ", controlResult(control), control.Disabled))
		evidence, own := sheet.Link(control.ID, "Populations"), r.own(control)
		if len(control.Findings) > 0 {
			evidence = sheet.Link(control.ID, deviationsSheet)
		}
		t.Add(sheet.Text(control.ID), result, sheet.Text(control.Title), sheet.Text(control.Statement), sheet.Text(procedure(control)),
			sheet.Number(population), sheet.Number(tested), sheet.Number(len(control.Findings)), sheet.Number(waived), evidence,
			sheet.Text(own.ID), sheet.Text(own.Owner), sheet.Text(r.config().System().Frequency), sheet.Text(strings.Join(supports, ", ")))
	}
	return t
}

func (r Run) mappingsTable() *sheet.Table {
	t := &sheet.Table{Name: "Mappings", Review: true, Columns: []string{"Control", "Framework", "Supports", "Reason"}}
	for control := range controls(r.Results) {
		for _, s := range r.supports(control) {
			t.Add(sheet.Link(control.ID, controlsSheet), sheet.Text(s.Framework), sheet.Link(s.Criterion, "Criteria"), sheet.Text(s.Reason))
		}
	}
	return t
}

// procedure is a control's steps as a numbered list.
func procedure(control *verdict.Control) string {
	var lines []string
	for i, step := range control.Steps {
		lines = append(lines, joined("\n", fmt.Sprintf("%d. Check that %s", i+1, step.Text), step.Argument))
	}
	return strings.Join(lines, "\n")
}

func (e entry) controlCell() sheet.Cell { return sheet.Link(e.control.ID, controlsSheet) }

func (e entry) resultCell() sheet.Cell { return sheet.Worded(e.Effective(), e.Result()) }

func (l queryLog) cell(subject string) sheet.Cell {
	if group := l.about(subject); group != nil {
		return sheet.Link(group.ID(), queriesSheet)
	}
	return sheet.Cell{}
}

func (r Run) deviationsTable(queries queryLog) *sheet.Table {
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
				sheet.Text(e.Details()), sheet.Text(e.Advice()), sheet.Text(e.Place()), queries.cell(e.Subject),
				sheet.Link(e.Waiver, waiversSheet), sheet.Text(tickets[e.Waiver]), sheet.Code(e.SQL), sheet.Code(e.ID))
		}
	}
	return t
}

func (r Run) waiversTable() *sheet.Table {
	t := &sheet.Table{Name: waiversSheet, Review: true, Empty: "No waivers are declared.", Columns: []string{
		"Waiver", "State", "Control", "Subject", "Reason", "Approver", "Last day", "Ticket", "Covers", "Findings",
	}}
	for _, w := range r.Results.Waivers {
		tone, covers := verdict.NotApplicable, "failures"
		switch w.State {
		case verdict.WaiverActive:
			tone = verdict.Waived
		case verdict.WaiverExpired:
			tone = verdict.Fail
		}
		if w.CoversUnknown {
			covers = "failures and unknowns"
		}
		t.Add(sheet.Text(w.Name), sheet.Worded(tone, heading(string(w.State))), sheet.Link(w.Control, controlsSheet), sheet.Text(w.Subject),
			sheet.Text(w.Reason), sheet.Text(w.Approver), day(w.Expires), sheet.Text(w.Ticket), sheet.Text(covers),
			sheet.Number(len(w.Findings)))
	}
	return t
}

func day(date config.Date) sheet.Cell {
	parsed, _ := time.Parse(time.DateOnly, string(date)) // an absent date gives an empty cell
	return sheet.Date(parsed)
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

func (r Run) examinedTable(queries queryLog) *sheet.Table {
	t := &sheet.Table{Name: "Examined", Review: true, Empty: "Nothing passed or was excluded.", Columns: []string{
		"Control", "Step", "Subject", "Result", "Observed, or why excluded", "Details", "Place", "Queries from",
	}}
	for control := range controls(r.Results) {
		for i, step := range control.Steps {
			for _, e := range entries(control, step.Examined) {
				t.Add(e.controlCell(), sheet.Number(i+1), sheet.Text(e.Subject), e.resultCell(), sheet.Text(e.Observed()),
					sheet.Text(e.Details()), sheet.Text(e.Place()), queries.cell(e.Subject))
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

func (l queryLog) table() *sheet.Table {
	t := &sheet.Table{Name: queriesSheet, Review: true, Empty: "No query was run.", Columns: []string{
		"Query", "About", "Purpose", "Started (UTC)", "Milliseconds", "Rows returned", "Error", "SQL as run",
	}}
	for _, group := range l.groups() {
		for _, q := range group.Queries {
			t.Add(sheet.Text(q.ID), sheet.Text(group.Subject), sheet.Text(q.Purpose), sheet.Time(q.Started), sheet.Number(q.Millis),
				sheet.Number(q.Rows), sheet.Text(q.Error), sheet.Code(q.SQL))
		}
	}
	return t
}
