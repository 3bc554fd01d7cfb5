package change

import (
	"cmp"
	"math"
	"slices"
)

// classify says what kind of change a setting underwent, and its direction where that is plain.
func (c *comparison) classify(path []string, before, after any) (Kind, Direction) {
	was, _ := before.(object)
	is, _ := after.(object)
	kind, direction := Setting, Changed
	if len(path) >= 2 && (isBlock(was) || isBlock(is)) {
		kind, direction = Scope, byPresence(was != nil, is != nil, c.addingBlock(path[len(path)-2]))
	} else if len(path) >= 2 {
		kind, direction = c.classifySetting(path, before, after)
	}
	switch path[0] {
	case "waivers":
		kind = Waiver
	case "disabled":
		kind = Disabled
	}
	return kind, direction
}

// addingBlock is the direction of a new block of a kind.
func (c *comparison) addingBlock(kind string) Direction {
	switch {
	case kind == "waivers", kind == "disabled", kind == "subprocessors", kind == "holds":
		return Loosened
	case kind == "tables", kind == "subjects", c.before.Sources[kind] != nil, c.after.Sources[kind] != nil:
		return Tightened
	}
	return Changed
}

func (c *comparison) classifySetting(path []string, before, after any) (Kind, Direction) {
	parent, name := path[len(path)-2], path[len(path)-1]
	was, is := render(before), render(after)
	wasSet, isSet := was != "" && before != false, is != "" && after != false
	if parent == "columns" && (!wasSet || !isSet) { // a column's own class adds to its table's
		return Scope, byPresence(wasSet, isSet, Tightened)
	}
	if parent == "columns" || name == "class" {
		return Threshold, c.betweenClasses(was, is)
	}
	if path[0] == "classes" && name == "max_age" { // without one, there is no ceiling
		return Threshold, byGrowth(cmp.Compare(length(after, math.Inf(1)), length(before, math.Inf(1))), Loosened)
	}
	switch name {
	case "min_age":
		return Threshold, byGrowth(cmp.Compare(length(after, 0), length(before, 0)), Tightened)
	case "grace":
		return Threshold, byGrowth(cmp.Compare(length(after, 0), length(before, 0)), Loosened)
	case "max_age", "deadline", "max_lag", "purge_after", "mark_within", "deletion_term", "max_transaction_age", "key_rotation",
		"dormant_after", "max_silence", "seal_after", "recheck_within", "tolerance":
		if !wasSet || !isSet { // a default applies, which the snapshot does not give
			return Threshold, Changed
		}
		return Threshold, byGrowth(cmp.Compare(length(after, 0), length(before, 0)), Loosened)
	case "expires":
		return Threshold, byGrowth(cmp.Compare(is, was), Loosened)
	case "on_erasure":
		leaves := map[string]int{"pseudonymize": 1, "keep": 2}
		return Setting, byGrowth(cmp.Compare(leaves[is], leaves[was]), Loosened)
	case "regions", "jurisdictions", "tenant_regions":
		if !wasSet || !isSet { // without the list, any place will do
			return Scope, byPresence(wasSet, isSet, Tightened)
		}
		return Scope, byMembers(before, after, Loosened)
	case "hosts", "cidrs", "exclude", "seal_except", "read", "write", "member_of":
		return Scope, byMembers(before, after, Loosened)
	case "app_roles", "packs":
		return Scope, byMembers(before, after, Tightened)
	case "personal", "append_only", "write_once", "customer_key", "encrypt_in_transit":
		return Scope, byPresence(wasSet, isSet, Tightened)
	case "encrypt_at_rest": // if absent, it follows another setting
		rank := map[string]int{"false": -1, "true": 1}
		return Scope, byGrowth(cmp.Compare(rank[is], rank[was]), Tightened)
	case "exempt", "out_of_scope", "egress_excluded", "keep_forever", "covers_unknown":
		return Scope, byPresence(wasSet, isSet, Loosened)
	}
	if length(before, -1) >= 0 || length(after, -1) >= 0 {
		return Threshold, Changed
	}
	return Setting, Changed
}

// length is a period in seconds, or the fallback for anything else.
func length(value any, fallback float64) float64 {
	const averageMonth = 365.2425 * 86400 / 12
	period, _ := value.(object)
	if !isPeriod(period) {
		return fallback
	}
	months, _ := period["months"].(float64)
	seconds, _ := period["seconds"].(float64)
	return months*averageMonth + seconds
}

// byGrowth is the direction for something whose growing has the given one; growth is the sign of after minus before.
func byGrowth(growth int, growing Direction) Direction {
	return byPresence(growth < 0, growth > 0, growing)
}

// byMembers is the direction for a list whose gaining has the given one. If it both gains and loses, it is loosened.
func byMembers(before, after any, gaining Direction) Direction {
	exceeds := func(a, b []string) bool {
		return slices.ContainsFunc(a, func(member string) bool { return !slices.Contains(b, member) })
	}
	was, is := elements(before), elements(after)
	gained, lost := exceeds(is, was), exceeds(was, is)
	if gained && lost {
		return Loosened
	}
	return byPresence(lost, gained, gaining)
}

// betweenClasses is the direction of moving data from one class to another: loosened if it is in any respect.
func (c *comparison) betweenClasses(from, to string) Direction {
	classesBefore, _ := c.before.Config["classes"].(object)
	classesAfter, _ := c.after.Config["classes"].(object)
	if classesBefore[from] == nil || classesAfter[to] == nil {
		return Changed
	}
	classes := &comparison{before: c.before, after: c.after}
	classes.compare([]string{"classes", to}, classesBefore[from], classesAfter[to])
	for _, direction := range []Direction{Loosened, Tightened} {
		if slices.ContainsFunc(classes.changes, func(change Change) bool { return change.Direction == direction }) {
			return direction
		}
	}
	return Changed
}
