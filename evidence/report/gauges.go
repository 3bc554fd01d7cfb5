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
	for _, s := range bySubject(rows) {
		days, floor, ceiling, measured := s.measurement()
		if !measured && !deviates(s.status()) {
			continue
		}
		g := &gauge{Subject: s.subject, Note: s.class, Status: s.status()}
		if measured {
			g.scale(days, floor, ceiling)
		}
		gauges, stores[g] = append(gauges, g), s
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
				gauges, timing[e.Rule] = append(gauges, g), true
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

// store is all that the findings say about one subject under one class, since one control knows its floor and another its ceiling.
type store struct {
	subject, class string
	findings       []entry // the gravest first; never empty
}

// bySubject takes rows with the gravest first. A finding that names no class counts for every class of its subject.
func bySubject(rows []entry) []*store {
	var stores []*store
	index := map[string][]*store{}
	open := func(subject, class string) {
		s := &store{subject: subject, class: class}
		stores, index[subject] = append(stores, s), append(index[subject], s)
	}
	for _, e := range rows {
		subject, class := joined(".", e.Subject, e.Labels["column"]), e.Labels["class"]
		_, aged := e.Figures["oldest_days"]
		if (class != "" || aged) && !slices.ContainsFunc(index[subject], func(s *store) bool { return s.class == class }) {
			open(subject, class)
		}
	}
	for _, e := range rows {
		subject := joined(".", e.Subject, e.Labels["column"])
		if index[subject] == nil && index[parent(subject)] != nil {
			subject = parent(subject)
		} else if index[subject] == nil {
			open(subject, "")
		}
		for _, s := range index[subject] {
			if class := e.Labels["class"]; class == "" || class == s.class {
				s.findings = append(s.findings, e)
			}
		}
	}
	return stores
}

func (s *store) status() verdict.Status { return s.findings[0].Effective() }

// figure is the first of the names that a finding gives, by the gravest that does.
func (s *store) figure(names ...string) (value float64, measured bool) {
	for _, name := range names {
		for _, e := range s.findings {
			if value, measured = e.Figures[name]; measured {
				return value, true
			}
		}
	}
	return 0, false
}

func (s *store) measurement() (days, floor, ceiling float64, measured bool) {
	days, measured = s.figure("oldest_days", "kept_days")
	floor, _ = s.figure("floor_days")
	ceiling, _ = s.figure("ceiling_days", "limit_days")
	return days, floor, ceiling, measured && (floor > 0 || ceiling > 0)
}

// reading is the store's bar in words, after what was observed if the bar does not tell why it deviates.
func (s *store) reading() string {
	var parts []string
	days, floor, ceiling, measured := s.measurement()
	if overdue, _ := s.figure("overdue"); !measured || deviates(s.status()) && overdue == 0 {
		parts = append(parts, shortened(s.findings[0].Observed(), maxReading))
	}
	if measured {
		lead := "keeps up to "
		if _, aged := s.figure("oldest_days"); aged {
			lead = "oldest "
		}
		parts = append(parts, lead+span(days), bound("floor", floor), bound("ceiling", ceiling))
		for _, name := range []string{"overdue", "held", "exempt"} {
			if n, _ := s.figure(name); n != 0 {
				parts = append(parts, grouped(n)+" "+name)
			}
		}
	}
	return joined(" · ", parts...)
}
