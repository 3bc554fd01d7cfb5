package report

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"assay/internal/verdict"
)

// gauge is one bar against its limits. Positions are percentages of the row's width, and zero where there is no mark.
type gauge struct {
	Subject, Note, Reading string
	Status                 verdict.Status
	Bar, Floor, Limit      float64
	Clipped                bool // the bar would run off the row
}

// Every limit stands at one place, so that each bar that passes it can be seen at a glance.
const limitAt, floorAloneAt, fullBar = 70, 35, 98

const maxReading = 160

// scale places a value, a floor and a limit. It is given at least one of the last two.
func (g *gauge) scale(value, floor, limit float64) {
	unit := floorAloneAt / floor
	if limit > 0 {
		unit = limitAt / limit
	}
	at := func(n float64) float64 { return math.Round(min(max(n*unit, 0), fullBar)*10) / 10 }
	g.Bar, g.Floor, g.Limit, g.Clipped = max(at(value), 0.5), at(floor), at(limit), value*unit > fullBar
}

// retentionGauges has each store that was measured against a floor or a ceiling: a table by its oldest record, and a
// cloud store by how long it is set to keep one. A store that deviates is there even without a measurement.
func retentionGauges(rows []entry) []gauge {
	var gauges []gauge
	for _, s := range bySubject(rows) {
		g := gauge{Subject: s.subject, Note: s.class, Status: s.status}
		lead := "oldest "
		days, measured := s.figures["oldest_days"]
		if !measured {
			lead = "keeps up to "
			days, measured = s.figures["kept_days"]
		}
		floor, ceiling := s.figures["floor_days"], cmp.Or(s.figures["ceiling_days"], s.figures["limit_days"])
		switch {
		case measured && (floor > 0 || ceiling > 0):
			g.Reading = joined(" · ", lead+span(days), bound("floor", floor), bound("ceiling", ceiling),
				s.tally("overdue"), s.tally("held"), s.tally("exempt"))
			if g.scale(days, floor, ceiling); deviates(s.status) && s.figures["overdue"] == 0 { // the bar does not tell why
				g.Reading = shortened(s.observed, maxReading) + " · " + g.Reading
			}
		case deviates(s.status):
			g.Reading = shortened(s.observed, maxReading)
		default:
			continue
		}
		gauges = append(gauges, g)
	}
	return byUrgency(gauges)
}

// erasureGauges has each erasure time that was measured against a service level.
func erasureGauges(rows []entry) []gauge {
	var gauges []gauge
	for _, e := range rows {
		for _, level := range []fact{{"p99", "99th percentile"}, {"worst", "slowest"}} {
			hours, measured := e.Figures[level.Name+"_hours"]
			limit := e.Figures[level.Name+"_limit_hours"]
			if !measured || limit <= 0 {
				continue
			}
			g := gauge{Subject: e.Subject, Note: level.Value, Status: e.Effective()}
			g.Reading = joined(" · ", span(hours/24), bound("limit", limit/24))
			g.scale(hours, 0, limit)
			gauges = append(gauges, g)
		}
	}
	return byUrgency(gauges)
}

func bound(name string, days float64) string {
	if days <= 0 {
		return ""
	}
	return name + " " + span(days)
}

// byUrgency puts the gravest first, and among equals the nearest to its limit.
func byUrgency(gauges []gauge) []gauge {
	slices.SortStableFunc(gauges, func(a, b gauge) int {
		if order := graverFirst(a.Status, b.Status); order != 0 {
			return order
		}
		return int(b.Bar*b.Limit - a.Bar*a.Limit)
	})
	return gauges
}

// store is all that the findings say about one subject under one class, since one control knows its floor and another its ceiling.
type store struct {
	subject, class string
	observed       string // by its gravest finding
	status         verdict.Status
	figures        map[string]float64
}

// bySubject takes rows with the gravest first. A finding that names no class counts for every class of its subject.
func bySubject(rows []entry) []*store {
	var stores []*store
	index := map[string][]*store{}
	for _, e := range rows {
		subject, class := joined(".", e.Subject, e.Labels["column"]), e.Labels["class"]
		_, aged := e.Figures["oldest_days"]
		if (class != "" || aged) && !slices.ContainsFunc(index[subject], func(s *store) bool { return s.class == class }) {
			s := &store{subject: subject, class: class, status: verdict.NotApplicable, figures: map[string]float64{}}
			stores, index[subject] = append(stores, s), append(index[subject], s)
		}
	}
	for _, e := range slices.Backward(rows) { // so that the gravest finding's words and figures stand
		subject := joined(".", e.Subject, e.Labels["column"])
		if index[subject] == nil && index[parent(subject)] != nil {
			subject = parent(subject)
		} else if index[subject] == nil {
			index[subject] = []*store{{subject: subject, figures: map[string]float64{}}}
			stores = append(stores, index[subject]...)
		}
		for _, s := range index[subject] {
			if class := e.Labels["class"]; class == "" || class == s.class {
				s.status, s.observed = e.Effective(), e.Observed()
				maps.Copy(s.figures, e.Figures)
			}
		}
	}
	return stores
}

func (s *store) tally(figure string) string {
	if s.figures[figure] == 0 {
		return ""
	}
	return grouped(s.figures[figure]) + " " + figure
}
