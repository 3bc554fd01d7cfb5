package report

import (
	"bytes"
	"embed"
	"html/template"
	"slices"

	"assay/evidence/report/sheet"
	"assay/evidence/report/style"
	"assay/internal/config"
	"assay/internal/verdict"
)

//go:embed page
var templates embed.FS

// How much of each list the page shows. It gives the true total, and the workbook has the rest.
const (
	maxDeviations   = 100 // per control
	maxExamined     = 25  // per step
	maxGauges       = 30
	maxQueryGroups  = 100 // beyond those that a deviation links to
	maxGroupQueries = 60
	maxWarnings     = 20
	maxWaivers      = 200
)

// page is what report.html shows.
type page struct {
	System, Now  string
	Audit        config.SystemAudit
	Headline     string
	Status       verdict.Status
	Caveats      []string
	Counts       []count
	Identity     []fact
	Attention    []controlCard
	Frameworks   []framework
	Controls     []controlCard
	Retention    capped[gauge]
	Erasure      capped[gauge]
	Placement    *flow
	Egress       *flow
	Waivers      capped[[]sheet.Cell]
	WaiverTitles []string
	Sources      []source
	Queries      capped[*queryGroup]
	Limits       []fact
	Verification []fact
}

type controlCard struct {
	*verdict.Control
	Own        config.OwnControl
	Supports   []support
	Procedure  []stepCard
	Deviations capped[findingCard]
}

type stepCard struct {
	verdict.Step
	Opens    bool // it is its scenario's first step
	Subjects capped[findingCard]
}

type findingCard struct {
	entry
	Queries *queryGroup // nil unless the page has them
}

func (r Run) html(views map[view][]entry, recipients []*recipient) ([]byte, error) {
	t, err := template.New("report.html").Funcs(template.FuncMap{
		"css": style.CSS, "word": style.Word, "class": style.Class,
		"controlResult": controlResult, "stepResult": stepResult, "deviates": deviates, "supportLine": supportLine,
		"counted": counted[int], "rows": func(n int64) string { return counted(n, "row") }, "moment": moment,
		"grouped": grouped, "number": func(n int) string { return grouped(float64(n)) },
		"someQueries":  func(all []query) capped[query] { return first(maxGroupQueries, all) },
		"someWarnings": func(all []string) capped[string] { return first(maxWarnings, all) },
	}).ParseFS(templates, "page/*")
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = t.Execute(&out, r.page(views, recipients))
	return out.Bytes(), err
}

func (r Run) page(views map[view][]entry, recipients []*recipient) *page {
	waivers := r.waiversTable()
	p := &page{
		System: r.Results.System, Now: moment(r.Results.Now), Audit: r.config().System().SystemAudit,
		Caveats: r.caveats(), Counts: r.counts(), Identity: r.identity(), Frameworks: r.frameworks(),
		Retention: first(maxGauges, retentionGauges(views[retentionView])), Erasure: first(maxGauges, erasureGauges(views[erasureView])),
		Placement: placementFlow(views[placementView]), Egress: egressFlow(recipients),
		Waivers: first(maxWaivers, waivers.Rows), WaiverTitles: waivers.Columns,
		Sources: r.sources(), Limits: limits(), Verification: verification(),
	}
	p.Headline, p.Status = r.headline()
	queries := r.queries()
	shown := shownQueries(r.Results, queries)
	p.Queries = capped[*queryGroup]{slices.DeleteFunc(queries.groups(), func(g *queryGroup) bool { return !shown[g] }), len(queries)}
	cards := func(n int, all []entry) capped[findingCard] {
		list := capped[findingCard]{Total: len(all)}
		for _, e := range first(n, all).Items {
			card := findingCard{entry: e}
			if group := queries.about(e.Subject); shown[group] {
				card.Queries = group
			}
			list.Items = append(list.Items, card)
		}
		return list
	}
	for _, control := range gravestControlsFirst(r.Results) {
		card := controlCard{Control: control, Own: r.own(control), Supports: r.supports(control)}
		card.Deviations = cards(maxDeviations, deviations(control))
		for i, step := range control.Steps {
			opens := i == 0 || step.Scenario != control.Steps[i-1].Scenario
			card.Procedure = append(card.Procedure, stepCard{step, opens, cards(maxExamined, entries(control, step.Examined))})
		}
		p.Controls = append(p.Controls, card)
		if deviates(control.Status) {
			p.Attention = append(p.Attention, card)
		}
	}
	return p
}

// shownQueries picks the queries behind each deviation on the page, and the first of the others.
func shownQueries(results *verdict.Results, queries queryLog) map[*queryGroup]bool {
	shown := map[*queryGroup]bool{}
	for _, group := range first(maxQueryGroups, queries.groups()).Items {
		shown[group] = true
	}
	for control := range controls(results) {
		for _, e := range first(maxDeviations, deviations(control)).Items {
			if group := queries.about(e.Subject); group != nil {
				shown[group] = true
			}
		}
	}
	return shown
}
