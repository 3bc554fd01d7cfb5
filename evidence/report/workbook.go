package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"assay/evidence/report/sheet"
	"assay/internal/verdict"
)

// The sheets that others link to.
const (
	controlsSheet   = "Controls"
	deviationsSheet = "Deviations"
	waiversSheet    = "Waivers"
	queriesSheet    = "Queries"
)

func (r arranged) sheets() []*sheet.Table {
	tables := []*sheet.Table{
		r.criteriaTable(), r.controlsTable(), r.mappingsTable(), r.deviationsTable(), r.waiversTable(),
		r.populationsTable(), r.examinedTable(), r.sourcesTable(), r.queries.table(),
	}
	for _, v := range []view{retentionView, erasureView, holdsView, accessView, placementView} {
		tables = append(tables, v.table(r.views[v]))
	}
	tables = append(tables, registerTable(r.recipients), r.filesTable())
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
	t.AddContents(others)
	add("Limit: ", limits())
	t.Add()
	add("To verify: ", verification())
	t.Add(sheet.Text("To annotate"), sheet.Text("Work on a copy. The signed workbook stays in the bundle."))
	return t
}

func (r Run) criteriaTable() *sheet.Table {
	t := &sheet.Table{Name: "Criteria", Review: true, Columns: []string{
		"Criterion", "Framework", "Summary", "In scope", "Supporting controls", "Worst result", "Controls with nothing to test",
		"Your control ids", "Applicability", "Why excluded",
	}}
	for _, f := range r.frameworks() {
		for _, c := range f.Criteria {
			var ids, own []string
			for _, control := range c.Controls {
				ids, own = append(ids, control.ID), append(own, r.own(control).ID)
			}
			supporters := sheet.Text(strings.Join(ids, "\n")) // a cell holds one link; Mappings has one for each
			if len(ids) == 1 {
				supporters = sheet.Link(ids[0], controlsSheet)
			}
			t.Add(sheet.Text(c.ID), sheet.Text(f.Title), sheet.Text(c.Title), sheet.Text(cmp.Or(c.InScope, "not stated")),
				supporters, sheet.Worded(c.Worst, c.Result()), sheet.Text(strings.Join(c.Idle, ", ")), sheet.Text(joined("\n", own...)),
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
		var population, decided, waived int
		for _, step := range control.Steps {
			population += step.Population.Total
			decided += step.Population.Passed + step.Population.Failed
		}
		for _, finding := range control.Findings {
			if finding.Waiver != "" {
				waived++
			}
		}
		result := sheet.Worded(control.Status, joined(": ", controlResult(control), control.Disabled))
		evidence, own := sheet.Link(control.ID, "Populations"), r.own(control)
		if len(control.Findings) > 0 {
			evidence = sheet.Link(control.ID, deviationsSheet)
		}
		t.Add(sheet.Text(control.ID), result, sheet.Text(control.Title), sheet.Text(control.Statement), sheet.Text(procedure(control)),
			sheet.Number(population), sheet.Number(decided), sheet.Number(len(control.Findings)), sheet.Number(waived), evidence,
			sheet.Text(own.ID), sheet.Text(own.Owner), sheet.Text(r.config().System().Frequency), sheet.Text(supportLine(r.supports(control))))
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
