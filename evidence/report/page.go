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
	Retention    capped[*gauge]
	Erasure      capped[*gauge]
	Placement    *flow
	Egress       *flow
	Waivers      sheet.Excerpt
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

func (r arranged) html() ([]byte, error) {
	t, err := style.Templates().Funcs(template.FuncMap{
		"controlResult": controlResult, "stepResult": stepResult, "deviates": deviates, "supportLine": supportLine,
		"counted": counted[int], "rows": func(n int64) string { return counted(n, "row") }, "moment": moment,
		"grouped": grouped, "number": func(n int) string { return grouped(float64(n)) }, "sameAs": printedSQL{}.sameAs,
		"someQueries":  func(all []query) capped[query] { return first(maxGroupQueries, all) },
		"someWarnings": func(all []string) capped[string] { return first(maxWarnings, all) },
	}).ParseFS(templates, "page/*")
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = t.ExecuteTemplate(&out, "report.html", r.page())
	return out.Bytes(), err
}

func (r arranged) page() *page {
	p := &page{
		System: r.Results.System, Now: moment(r.Results.Now), Audit: r.config().System().SystemAudit,
		Caveats: r.caveats(), Counts: r.counts(), Identity: r.identity(), Frameworks: r.frameworks(),
		Retention: retentionGauges(r.views[retentionView]), Erasure: erasureGauges(r.views[erasureView]),
		Placement: placementFlow(r.views[placementView]), Egress: egressFlow(r.recipients),
		Waivers: r.waiversTable().Excerpt(maxWaivers, "Waiver", "State", "Control", "Subject", "Reason", "Approver", "Last day", "Covers"),
		Sources: r.sources(), Limits: limits(), Verification: verification(),
	}
	p.Headline, p.Status = r.headline()
	shown := r.shownQueries()
	p.Queries.Items = slices.DeleteFunc(slices.Clone(r.queries.groups), func(g *queryGroup) bool { return !shown[g] })
	p.Queries.Total = len(r.queries.groups)
	for _, control := range gravestControlsFirst(r.Results) {
		card := r.controlCard(control, shown)
		p.Controls = append(p.Controls, card)
		if deviates(control.Status) {
			p.Attention = append(p.Attention, card)
		}
	}
	return p
}

func (r arranged) controlCard(control *verdict.Control, shown map[*queryGroup]bool) controlCard {
	card := controlCard{Control: control, Own: r.own(control), Supports: r.supports(control)}
	card.Deviations = r.findingCards(first(maxDeviations, deviations(control)), shown)
	for i, step := range control.Steps {
		opens := i == 0 || step.Scenario != control.Steps[i-1].Scenario
		subjects := r.findingCards(first(maxExamined, entries(control, step.Examined)), shown)
		card.Procedure = append(card.Procedure, stepCard{step, opens, subjects})
	}
	return card
}

func (r arranged) findingCards(findings capped[entry], shown map[*queryGroup]bool) capped[findingCard] {
	cards := capped[findingCard]{Total: findings.Total}
	for _, e := range findings.Items {
		card := findingCard{entry: e}
		if group := r.queries.about(e.Subject); shown[group] {
			card.Queries = group
		}
		cards.Items = append(cards.Items, card)
	}
	return cards
}

// shownQueries picks the queries behind each deviation on the page, and the first of the others.
func (r arranged) shownQueries() map[*queryGroup]bool {
	shown := map[*queryGroup]bool{}
	for _, group := range first(maxQueryGroups, r.queries.groups).Items {
		shown[group] = true
	}
	for control := range controls(r.Results) {
		for _, e := range first(maxDeviations, deviations(control)).Items {
			if group := r.queries.about(e.Subject); group != nil {
				shown[group] = true
			}
		}
	}
	return shown
}
