package judge

import (
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"
)

// callsPerGeneration is small enough for the processor's cache, and many times what one member needs.
const callsPerGeneration = 1 << 14

// memo is OPA's cache, but forgets a function's result once it is no longer asked for. OPA keeps every one,
// which for a large population is most of the run's memory, and of the garbage collector's work.
type memo struct {
	topdown.VirtualCache // the values of rules, and all that is computed under a `with`

	withs      int
	young, old map[int][]result // by the hash of the call
}

type result struct {
	call  ast.Ref
	value *ast.Term
}

func newMemo() *memo {
	return &memo{VirtualCache: topdown.NewVirtualCache(), young: map[int][]result{}}
}

func (m *memo) Push() { m.withs++; m.VirtualCache.Push() }

func (m *memo) Pop() { m.withs--; m.VirtualCache.Pop() }

// forgetful reports whether the key is a function's name with its arguments, as opposed to a rule's path.
func (m *memo) forgetful(key ast.Ref) bool {
	_, call := key[0].Value.(ast.Ref)
	return call && m.withs == 0
}

func (m *memo) Get(key ast.Ref) (value *ast.Term, undefined bool) {
	if !m.forgetful(key) {
		return m.VirtualCache.Get(key)
	}
	hash := hashOf(key)
	for _, known := range m.young[hash] {
		if known.call.Equal(key) {
			return known.value, false
		}
	}
	for _, known := range m.old[hash] {
		if known.call.Equal(key) {
			m.keep(hash, known)
			return known.value, false
		}
	}
	return nil, false
}

func (m *memo) Put(key ast.Ref, value *ast.Term) {
	if !m.forgetful(key) {
		m.VirtualCache.Put(key, value)
	} else if known, _ := m.Get(key); known == nil {
		m.keep(hashOf(key), result{slices.Clone(key), value}) // OPA uses the key's slice again
	}
}

func (m *memo) keep(hash int, r result) {
	if len(m.young) >= callsPerGeneration {
		m.old, m.young = m.young, make(map[int][]result, callsPerGeneration)
	}
	m.young[hash] = append(m.young[hash], r)
}

// hashOf depends on the order of the arguments, which a Ref's own hash does not.
func hashOf(key ast.Ref) (hash int) {
	for _, term := range key {
		hash = hash*1_000_003 + term.Hash()
	}
	return hash
}
