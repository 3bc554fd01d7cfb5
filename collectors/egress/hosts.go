package egress

import (
	"cmp"
	"maps"
	"math/big"
	"slices"
	"strings"
)

// enclosing returns the narrowest other "*." pattern among the known ones that covers a host, or "".
func enclosing(host string, known map[string]bool) string {
	for rest, more := strings.TrimPrefix(host, "*."), true; more; {
		if _, rest, more = strings.Cut(rest, "."); more && known["*."+rest] {
			return "*." + rest
		}
	}
	return ""
}

// hostTable cuts all names into the parts that a configuration can tell apart: each name that it mentions, what is
// left of each pattern, and the rest. A set of names is then a set of bits, negative if it holds the rest.
type hostTable struct {
	hosts   []string // a pattern comes before what it covers
	parents []int    // the narrowest pattern that covers each, or -1
}

func newHostTable(mentioned map[string]bool) hostTable {
	// Among hosts of as many labels the pattern comes first, since "*" sorts before every character of a name.
	t := hostTable{hosts: slices.SortedFunc(maps.Keys(mentioned), func(a, b string) int {
		return cmp.Or(strings.Count(a, ".")-strings.Count(b, "."), strings.Compare(a, b))
	})}
	patterns := map[string]int{"": -1}
	for i, host := range t.hosts {
		t.parents = append(t.parents, patterns[enclosing(host, mentioned)])
		if strings.HasPrefix(host, "*.") {
			patterns[host] = i
		}
	}
	return t
}

func (t hostTable) set(listed map[string]bool) bits {
	set := new(big.Int)
	for i, host := range t.hosts {
		if listed[host] || t.parents[i] >= 0 && set.Bit(t.parents[i]) == 1 {
			set.SetBit(set, i, 1)
		}
	}
	return bits{set}
}

// widest names a set that does not hold the rest, leaving out what a pattern in it covers.
func (t hostTable) widest(set bits) []string {
	var hosts []string
	for i, host := range t.hosts[:set.BitLen()] {
		if set.Bit(i) == 1 && (t.parents[i] < 0 || set.Bit(t.parents[i]) == 0) {
			hosts = append(hosts, host)
		}
	}
	return hosts
}
