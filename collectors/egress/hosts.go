package egress

import (
	"maps"
	"math/big"
	"slices"
	"strings"
)

// enclosed reports whether another "*." pattern among the known ones covers a host.
func enclosed(host string, known map[string]bool) bool {
	for rest, more := strings.TrimPrefix(host, "*."), true; more; {
		if _, rest, more = strings.Cut(rest, "."); more && known["*."+rest] {
			return true
		}
	}
	return false
}

// hostTable cuts all names into the parts that a configuration can tell apart: each name that it mentions, what is
// left of each pattern, and the rest. A set of names is then a set of bits, negative if it holds the rest.
type hostTable struct {
	hosts   []string       // each pattern is followed by all that it covers
	numbers map[string]int // of the hosts
	ends    []int          // the number after all that each covers
}

func newHostTable(mentioned map[string]bool) hostTable {
	// Read backwards, the names below a domain sort together, and its pattern first, since "*" comes before every letter.
	backwards := make(map[string]string, len(mentioned))
	for host := range mentioned {
		letters := []byte(host)
		slices.Reverse(letters)
		backwards[string(letters)] = host
	}
	var hosts []string
	for _, key := range slices.Sorted(maps.Keys(backwards)) {
		hosts = append(hosts, backwards[key])
	}
	t := hostTable{hosts: hosts, numbers: map[string]int{}, ends: make([]int, len(hosts))}
	for i, host := range hosts {
		t.numbers[host], t.ends[i] = i, i+1
		domain, isPattern := strings.CutPrefix(host, "*")
		for isPattern && t.ends[i] < len(hosts) && strings.HasSuffix(hosts[t.ends[i]], domain) {
			t.ends[i]++
		}
	}
	return t
}

func (t hostTable) set(listed map[string]bool) bits {
	set := new(big.Int)
	for host := range listed {
		for i := t.numbers[host]; i < t.ends[t.numbers[host]]; i++ {
			set.SetBit(set, i, 1)
		}
	}
	return bits{set}
}

// widest names a set that does not hold the rest, leaving out what a pattern in it covers.
func (t hostTable) widest(set bits) []string {
	var hosts []string
	for i := int(set.TrailingZeroBits()); i < set.BitLen(); i++ {
		if set.Bit(i) == 1 {
			hosts, i = append(hosts, t.hosts[i]), t.ends[i]-1
		}
	}
	return hosts
}
