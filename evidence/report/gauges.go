package report

import (
	"cmp"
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
func retentionGauges(rows []entry) capped[*gauge] {
	var gauges []*gauge
	stores := map[*gauge]*store{}
	for _, s := range storesOf(rows) {
		days, floor, ceiling, measured := s.measurement()
		if !measured && !deviates(s.status()) {
			continue
		}
		g := &gauge{Subject: s.subject, Note: s.class, Status: s.status()}
		if measured {
			g.scale(days, floor, ceiling)
		}
		gauges = append(gauges, g)
		stores[g] = s
	}
	shown := mostUrgent(gauges)
	for _, g := range shown.Items {
		g.Reading = stores[g].reading()
	}
	return shown
}

// erasureGauges has each erasure time that was measured against a service level, and each that the same rule
// could not measure.
func erasureGauges(rows []entry) capped[*gauge] {
	var gauges []*gauge
	var unmeasured []entry
	timing := map[string]bool{}
	for _, e := range rows {
		before := len(gauges)
		for _, level := range []struct{ hours, limit, name string }{
			{"p99_hours", "p99_limit_hours", "99th percentile"}, {"worst_hours", "worst_limit_hours", "slowest"},
		} {
			hours, measured := e.Figures[level.hours]
			if limit := e.Figures[level.limit]; measured && limit > 0 {
				g := &gauge{Subject: e.Subject, Note: level.name, Status: e.Effective()}
				g.Reading = span(hours/24) + " · " + bound("limit", limit/24)
				g.scale(hours, 0, limit)
				gauges = append(gauges, g)
				timing[e.Rule] = true
			}
		}
		if len(gauges) == before && deviates(e.Status) {
			unmeasured = append(unmeasured, e)
		}
	}
	for _, e := range unmeasured {
		if timing[e.Rule] {
			gauges = append(gauges, &gauge{Subject: e.Subject, Status: e.Effective(), Reading: shortened(e.Observed(), maxReading)})
		}
	}
	return mostUrgent(gauges)
}

func bound(name string, days float64) string {
	if days <= 0 {
		return ""
	}
	return name + " " + span(days)
}

// mostUrgent puts the gravest first, and among equals the nearest to its limit.
func mostUrgent(gauges []*gauge) capped[*gauge] {
	slices.SortStableFunc(gauges, func(a, b *gauge) int {
		return cmp.Or(graverFirst(a.Status, b.Status), cmp.Compare(b.Bar*b.Limit, a.Bar*a.Limit))
	})
	return first(maxGauges, gauges)
}
