package report

import (
	"slices"
	"strings"

	"assay/internal/verdict"
)

// store is all that the findings say about one subject under one class,
// since one control knows its floor and another its ceiling.
type store struct {
	subject, class string
	findings       []entry // the gravest first; never empty
}

// storesOf takes rows with the gravest first. A finding that names no class counts for every class of its subject.
func storesOf(rows []entry) []*store {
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

// parent is the subject that this one is a part of.
func parent(subject string) string { return subject[:max(strings.LastIndex(subject, "/"), 0)] }
