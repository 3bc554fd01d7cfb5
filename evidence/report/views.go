package report

import (
	"slices"
	"strings"

	"assay/evidence/report/sheet"
	"assay/internal/verdict"
)

// view is one topic's findings across controls. Its value is that of the label "view" by which a finding joins it.
type view string

const (
	retentionView     view = "retention"
	erasureView       view = "erasure"
	holdsView         view = "holds"
	accessView        view = "access"
	placementView     view = "placement"
	subprocessorsView view = "subprocessors"
)

// viewOf is the view that a control's findings join unless their label names another.
func viewOf(controlID string) view {
	switch topic, _, _ := strings.Cut(controlID, "-"); {
	case controlID == "legal-holds":
		return holdsView
	case topic == "retention", controlID == "storage-expiry":
		return retentionView
	case topic == "erasure":
		return erasureView
	case topic == "access", controlID == "accounts-reviewed":
		return accessView
	case topic == "residency":
		return placementView
	case topic == "subprocessors", controlID == "egress-registered":
		return subprocessorsView
	default:
		return ""
	}
}

// viewsOf sorts findings into views, each with the gravest first.
func viewsOf(results *verdict.Results) map[view][]entry {
	views := map[view][]entry{}
	for control := range controls(results) {
		usual := viewOf(control.ID)
		for _, e := range slices.Concat(deviations(control), examined(control)) {
			v := usual
			if label := e.Labels["view"]; label != "" {
				v = view(label)
			}
			if v != "" {
				views[v] = append(views[v], e)
			}
		}
	}
	for _, rows := range views {
		slices.SortStableFunc(rows, func(a, b entry) int { return graverFirst(a.Effective(), b.Effective()) })
	}
	return views
}

// table has a column for every label and figure that its findings carry.
func (v view) table(rows []entry) *sheet.Table {
	labels := keysOf(rows, func(e entry) map[string]string { return e.Labels },
		"class", "column", "clock", "region", "jurisdiction", "role", "object", "privilege", "via")
	labels = slices.DeleteFunc(labels, func(key string) bool { return key == "view" })
	figures := keysOf(rows, func(e entry) map[string]float64 { return e.Figures },
		"floor_days", "ceiling_days", "oldest_days", "limit_days", "kept_days",
		"rows", "overdue", "due", "remaining", "held", "exempt", "no_clock",
		"p99_hours", "p99_limit_hours", "worst_hours", "worst_limit_hours")
	t := &sheet.Table{
		Name: heading(string(v)), Columns: []string{"Subject", "Control", "Result"}, Review: true,
		Empty: "No automated evidence: no control of this run reported on " + string(v) + ".",
	}
	for _, key := range slices.Concat(labels, figures) {
		t.Columns = append(t.Columns, heading(key))
	}
	t.Columns = append(t.Columns, "Observed", "Place")
	row := make([]sheet.Cell, 0, len(t.Columns))
	for _, e := range rows {
		row = append(row[:0], sheet.Text(e.Subject), e.controlCell(), e.resultCell())
		for _, key := range labels {
			row = append(row, sheet.Text(e.Labels[key]))
		}
		for _, key := range figures {
			var cell sheet.Cell // an absent figure is not zero
			if figure, measured := e.Figures[key]; measured {
				cell = sheet.Number(figure)
			}
			row = append(row, cell)
		}
		t.Add(append(row, sheet.Text(e.Observed()), sheet.Text(e.Place()))...)
	}
	return t
}

// keysOf is every key that the rows have: the leading ones in their order, then the rest by name.
func keysOf[T any](rows []entry, of func(entry) map[string]T, leading ...string) []string {
	rest := map[string]bool{}
	for _, e := range rows {
		for key := range of(e) {
			rest[key] = true
		}
	}
	var keys []string
	for _, key := range leading {
		if rest[key] {
			keys = append(keys, key)
			delete(rest, key)
		}
	}
	return append(keys, sortedKeys(rest)...)
}
