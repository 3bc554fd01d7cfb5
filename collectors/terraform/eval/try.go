package eval

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"assay/collectors/terraform/fact"
)

// guard watches an argument of try() or can(). Elsewhere valid code does not fail, but here a step that gave an
// unknown value may yet turn out to be a failure, and then nothing of the result holds.
type guard struct{ doubt *cty.Value }

func (g *guard) watch(expr hclsyntax.Expression, v cty.Value) {
	if g != nil && g.doubt == nil && !v.IsKnown() && !isReference(expr) && !isIdentifierOf(v) {
		g.doubt = new(fact.Derived(v))
	}
}

func isReference(expr hclsyntax.Expression) bool {
	_, ok := expr.(*hclsyntax.ScopeTraversalExpr)
	return ok
}

func isIdentifierOf(v cty.Value) bool {
	detail := fact.DetailOf(v)
	return detail != nil && isIdentifier(detail.Attr)
}

func (s scope) try(e *hclsyntax.FunctionCallExpr) (cty.Value, error) {
	for _, arg := range e.Args {
		if v, err := s.attempt(arg); err == nil {
			return v, nil
		}
	}
	return fail(e.Range(), "every argument of try fails")
}

func (s scope) can(expr hclsyntax.Expression) cty.Value {
	v, err := s.attempt(expr)
	if err == nil && !v.IsKnown() && !isIdentifierOf(v) {
		return fact.Derived(v)
	}
	return cty.BoolVal(err == nil)
}

func (s scope) attempt(expr hclsyntax.Expression) (cty.Value, error) {
	s.guard = &guard{}
	v, err := s.eval(expr)
	switch {
	case err != nil || isReference(expr):
		return v, err
	case s.guard.doubt != nil:
		return *s.guard.doubt, nil
	case !isLookUp(expr) && !settled(v): // a reference within it may have gone through something unknown
		return fact.Derived(v), nil
	}
	return v, nil
}

func isLookUp(expr hclsyntax.Expression) bool {
	switch expr.(type) {
	case *hclsyntax.ScopeTraversalExpr, *hclsyntax.RelativeTraversalExpr, *hclsyntax.IndexExpr:
		return true
	}
	return false
}

// settled reports whether all that is unknown in a value is the identifiers of resources.
func settled(v cty.Value) bool {
	if !v.IsKnown() || !isCollection(v) {
		return v.IsKnown() || isIdentifierOf(v)
	}
	return !slices.ContainsFunc(listOf(v), func(element cty.Value) bool { return !settled(element) })
}

// disputed reports whether a call fails in some versions of Terraform, or for some of the types that a provider may give.
func (s scope) disputed(name string, args []cty.Value) bool {
	switch {
	case s.guard == nil || len(args) == 0:
		return false
	case name == "contains":
		return args[len(args)-1].IsNull()
	case name == "tolist" || name == "tomap" || name == "toset" || name == "setproduct":
		return slices.ContainsFunc(args, holdsUntyped)
	case name == "signum":
		n, err := as(args[0], cty.Number, noPlace)
		return err == nil && n.IsKnown() && !fact.Plain(n).AsBigFloat().IsInt()
	}
	return name == "coalesce" && slices.ContainsFunc(args, untyped)
}
