package report

import (
	"cmp"
	"slices"
	"strings"

	"assay/evidence/report/sheet"
	"assay/internal/config"
	"assay/internal/verdict"
)

// recipient is a vendor in the register, a destination that is allowed without being there,
// or a source that may let data out to anyone.
type recipient struct {
	name     string
	vendor   *config.Subprocessor // nil if it is not in the register
	status   verdict.Status       // the worst of its findings
	allowed  []string             // the destinations that egress rules open to it
	places   []string             // where they do
	problems []string
	unused   bool // egress was read, and no rule leads to it
}

// recipients joins the declared register with the findings about it, the gravest first.
func (r Run) recipients(findings []entry) []*recipient {
	byName := map[string]*recipient{}
	for name, vendor := range r.config().Subprocessors {
		byName[name] = &recipient{name: name, vendor: vendor, status: verdict.NotApplicable}
	}
	strangers := map[string]*recipient{} // apart, since a destination may be spelled like a vendor
	for _, e := range findings {
		registered := false
		for name := range strings.SplitSeq(e.Labels["vendor"], ", ") {
			if byName[name] != nil {
				byName[name].add(e)
				registered = true
			}
		}
		if !registered && deviates(e.Status) { // what passes with no vendor is private, or denied
			name := cmp.Or(e.Labels["destination"], e.Subject)
			if strangers[name] == nil {
				strangers[name] = &recipient{name: name, status: verdict.NotApplicable}
			}
			strangers[name].add(e)
		}
	}
	var all []*recipient
	for _, group := range []map[string]*recipient{strangers, byName} {
		for _, name := range sortedKeys(group) {
			all = append(all, group[name])
		}
	}
	slices.SortStableFunc(all, func(a, b *recipient) int { return graverFirst(a.status, b.status) })
	return all
}

func (r *recipient) add(e entry) {
	if e.Status == verdict.Excluded {
		r.unused = r.unused || e.Labels["use"] == "unused"
		return
	}
	r.status = verdict.Worst(r.status, e.Effective())
	if destination := e.Labels["destination"]; destination != "" {
		r.allowed, r.places = append(r.allowed, destination), append(r.places, e.Place())
	}
	if e.Status != verdict.Pass {
		r.problems = append(r.problems, e.sentence())
	}
}

func registerTable(recipients []*recipient) *sheet.Table {
	t := &sheet.Table{Name: "Subprocessors", Review: true, Empty: "None is declared, and no egress to one was found.", Columns: []string{
		"Recipient", "Result", "Standing", "Allowed destinations", "Allowed at", "Deviations", "Declared addresses", "Region",
		"Data classes", "Deletion term", "Transfer mechanism", "Attestation", "Attestation's last day",
	}}
	for _, r := range recipients {
		row := []sheet.Cell{sheet.Text(r.name), sheet.Status(r.status), sheet.Text(r.standing())}
		row = append(row, lines(r.allowed), lines(r.places), lines(r.problems))
		if v := r.vendor; v != nil {
			var addresses []string
			for _, host := range v.Hosts {
				addresses = append(addresses, string(host))
			}
			for _, cidr := range v.CIDRs {
				addresses = append(addresses, string(cidr))
			}
			row = append(row, lines(addresses), lines(v.Region), lines(v.Classes), sheet.Text(v.DeletionTerm.String()),
				sheet.Text(v.Transfer), sheet.Text(v.Attestation), sheet.Day(v.AttestationExpires))
		}
		t.Add(row...)
	}
	return t
}

func (r *recipient) standing() string {
	switch {
	case r.vendor == nil && len(r.allowed) == 0:
		return "egress is open, or was not read"
	case r.vendor == nil:
		return "not in the register"
	case r.unused && len(r.allowed) == 0:
		return "registered, but unused"
	default:
		return "registered"
	}
}

// lines is a cell with each different value on a line of its own.
func lines(values []string) sheet.Cell {
	return sheet.Text(joined("\n", slices.Compact(slices.Sorted(slices.Values(values)))...))
}
