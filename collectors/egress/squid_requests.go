package egress

import (
	"maps"
	"math/big"
	"slices"

	"go4.org/netipx"
)

// values is a set of the values that one trait of a request can take.
type values interface {
	and(values) values
	not() values
	empty() bool
	equal(values) bool
	cost() int
}

// bits numbers a trait's values. All those past the highest bit count as one, which a negative number holds.
type bits struct{ *big.Int }

func yes() values { return bits{big.NewInt(1)} }

func (b bits) and(other values) values { return bits{new(big.Int).And(b.Int, other.(bits).Int)} }
func (b bits) not() values             { return bits{new(big.Int).Not(b.Int)} }
func (b bits) empty() bool             { return b.Sign() == 0 }
func (b bits) equal(other values) bool { return b.Cmp(other.(bits).Int) == 0 }
func (b bits) cost() int               { return 1 + b.BitLen()/4096 }

type addresses struct{ *netipx.IPSet }

func (a addresses) and(other values) values {
	return addresses{without(a.IPSet, other.not().(addresses).IPSet)}
}
func (a addresses) not() values             { return addresses{without(everywhere(), a.IPSet)} }
func (a addresses) empty() bool             { return isEmpty(a.IPSet) }
func (a addresses) equal(other values) bool { return a.Equal(other.(addresses).IPSet) }
func (a addresses) cost() int               { return 4 + len(a.Ranges()) }

// trait is something that an access rule can ask about a request. Any other question is a trait of its own.
type trait string

// The traits that make up a request's destination.
const (
	hostName  trait = "host"        // as requested or, for a bare address, as its reverse DNS has it
	isBare    trait = "bare"        // the request names an address
	toAddress trait = "destination" // as requested or resolved
)

func (t trait) isDestination() bool { return t == hostName || t == isBare || t == toAddress }

// box is the requests whose traits all have one of the given values. A list of boxes is their union.
type box map[trait]values

func (b box) destination() box {
	kept := maps.Clone(b)
	maps.DeleteFunc(kept, func(t trait, _ values) bool { return !t.isDestination() })
	return kept
}

// maxWork bounds the search at some seconds. Whether a list of access rules allows anything is NP-hard.
const maxWork = 5_000_000

// solver computes with sets of requests. Its answers mean nothing once it is spent.
type solver struct{ work int }

func (s *solver) spent() bool { return s.work > maxWork }

// meet returns nil if the boxes have no request in common.
func (s *solver) meet(a, b box) box {
	s.work += 1 + len(a)
	both := box{}
	maps.Copy(both, a)
	for t, set := range b {
		if own, limited := a[t]; limited {
			s.work += own.cost() + set.cost()
			set = own.and(set)
		}
		if set.empty() {
			return nil
		}
		both[t] = set
	}
	return both
}

// minus cuts a into the boxes that lie outside b, those that keep all of its destinations first.
func (s *solver) minus(a, b box) []box {
	if s.meet(a, b) == nil {
		return []box{a}
	}
	traits := slices.Sorted(maps.Keys(b))
	slices.SortStableFunc(traits, func(x, y trait) int { return count(x.isDestination()) - count(y.isDestination()) })
	var outside []box
	for _, t := range traits {
		if piece := s.meet(a, box{t: b[t].not()}); piece != nil {
			outside = append(outside, piece)
		}
		a = s.meet(a, box{t: b[t]})
	}
	return outside
}

func count(is bool) int {
	if is {
		return 1
	}
	return 0
}

func (s *solver) and(these, those []box) []box {
	var both []box
	for _, a := range these {
		for _, b := range those {
			if s.spent() {
				return nil
			}
			if common := s.meet(a, b); common != nil {
				both = append(both, common)
			}
		}
	}
	return both
}

// or adds boxes to a union. One that differs from a recent member in a single trait is merged with it, so that a
// long run of like rules stays one box.
func (s *solver) or(union, more []box) []box {
	const recent = 8
next:
	for _, b := range more {
		for i := max(0, len(union)-recent); i < len(union); i++ {
			if t, ok := s.soleDifference(union[i], b); ok {
				union[i] = maps.Clone(union[i])
				union[i][t] = union[i][t].not().and(b[t].not()).not()
				continue next
			}
		}
		union = append(union, b)
	}
	return union
}

func (s *solver) soleDifference(a, b box) (trait, bool) {
	var differing []trait
	for t, set := range a {
		if b[t] == nil {
			return "", false
		}
		if s.work += set.cost(); !set.equal(b[t]) {
			differing = append(differing, t)
		}
	}
	if len(a) != len(b) || len(differing) != 1 {
		return "", false
	}
	return differing[0], true
}

func (s *solver) not(boxes []box) []box {
	rest := []box{{}}
	for _, b := range boxes {
		rest = s.and(rest, s.minus(box{}, b))
	}
	return rest
}

// reach adds to found the destinations of the requests that are allowed and not denied.
func (s *solver) reach(found, allowed, denied []box) []box {
	// With the denies that hold for everybody first, the first way past the others tends to reach all that any does.
	denied = slices.Clone(denied)
	s.work += len(denied)
	slices.SortStableFunc(denied, func(a, b box) int { return count(a.conditional()) - count(b.conditional()) })
	var search func(box, []box)
	search = func(b box, denied []box) {
		target := b.destination()
		if s.spent() || slices.ContainsFunc(found, func(f box) bool { return len(s.minus(target, f)) == 0 }) {
			return
		}
		next := slices.IndexFunc(denied, func(deny box) bool { return s.meet(b, deny) != nil })
		if next < 0 {
			found = append(found, target)
			return
		}
		for _, piece := range s.minus(b, denied[next]) {
			search(piece, denied[next+1:])
		}
	}
	for _, b := range allowed {
		search(b, denied)
	}
	return found
}

func (b box) conditional() bool {
	for t := range b {
		if !t.isDestination() {
			return true
		}
	}
	return false
}
