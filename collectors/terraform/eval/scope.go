package eval

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// scope is where an expression stands: its module, and the names that count, for_each, for and dynamic have bound.
type scope struct {
	*run
	module *module // nil in a template file and in a file of values
	bound  *binding
	guard  *guard // nil outside try() and can()
}

type binding struct {
	name  string
	value cty.Value
	outer *binding
}

// splatItem is the name under which a splat binds its element; no expression can spell it.
const splatItem = "*"

func (s scope) with(name string, value cty.Value) scope {
	s.bound = &binding{name, value, s.bound}
	return s
}

func (s scope) lookup(name string) (cty.Value, bool) {
	for b := s.bound; b != nil; b = b.outer {
		if b.name == name {
			return b.value, true
		}
	}
	return cty.NilVal, false
}

// occurrence is an expression in one instance of its module.
type occurrence struct {
	module *module
	expr   hclsyntax.Expression
}

// once remembers what stands in a loop but uses none of its names, as the list does in element(a[*].id, count.index).
// Otherwise such code would take quadratic time.
func (s scope) once(expr hclsyntax.Expression) (cty.Value, error) {
	if s.bound == nil || s.module == nil || s.guard != nil || !s.isInvariant(expr) {
		return s.work(expr)
	}
	if v, made := s.results[occurrence{s.module, expr}]; made {
		return v, nil
	}
	v, err := s.work(expr)
	if err == nil {
		s.results[occurrence{s.module, expr}] = v
	}
	return v, err
}

func (s scope) isInvariant(expr hclsyntax.Expression) bool {
	invariant, seen := s.invariant[expr]
	if !seen {
		_, inSplat := s.lookup(splatItem) // whose element has no name to be found by
		invariant = !inSplat && !slices.ContainsFunc(expr.Variables(), func(reference hcl.Traversal) bool {
			_, bound := s.lookup(reference.RootName())
			return bound
		})
		s.invariant[expr] = invariant
	}
	return invariant
}
