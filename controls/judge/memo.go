package judge

import (
	"slices"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"
)

const (
	callsPerGeneration = 1 << 14 // many times what one member needs
	// A function that takes longer may be an index. Two of those could push each other out, and be built anew for each member.
	costly = 2 * time.Millisecond
)

// memo is OPA's cache, but forgets a cheap function's result once it is no longer asked for. OPA keeps every one,
// which for a large population is most of the run's memory, and of the garbage collector's work.
type memo struct {
	topdown.VirtualCache // the values of rules, and all that is computed under a `with`

	withs            int
	young, old, kept map[int][]result // by the hash of the call
	running          []start          // the calls that were missed; an undefined one never ends
}

type result struct {
	call  ast.Ref
	value *ast.Term
}

type start struct {
	hash int
	at   time.Time
}

func newMemo() *memo {
	return &memo{VirtualCache: topdown.NewVirtualCache(), young: map[int][]result{}, kept: map[int][]result{}}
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
	if value = m.find(hash, key); value == nil {
		m.running = append(m.running, start{hash, time.Now()})
	}
	return value, false
}

func (m *memo) find(hash int, key ast.Ref) *ast.Term {
	for age, results := range [...]map[int][]result{m.kept, m.young, m.old} {
		for _, known := range results[hash] {
			if known.call.Equal(key) {
				if age == 2 {
					m.renew(hash, known)
				}
				return known.value
			}
		}
	}
	return nil
}

func (m *memo) Put(key ast.Ref, value *ast.Term) {
	if !m.forgetful(key) {
		m.VirtualCache.Put(key, value)
		return
	}
	hash := hashOf(key)
	if m.find(hash, key) != nil { // another way to the same result
		return
	}
	r := result{slices.Clone(key), value} // OPA uses the key's slice again
	if m.end(hash) > costly {
		m.kept[hash] = append(m.kept[hash], r)
	} else {
		m.renew(hash, r)
	}
}

// end says how long a call took. Those that it made are over too.
func (m *memo) end(hash int) time.Duration {
	for i, started := range slices.Backward(m.running) {
		if started.hash == hash {
			m.running = m.running[:i]
			return time.Since(started.at)
		}
	}
	return 0
}

func (m *memo) renew(hash int, r result) {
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
