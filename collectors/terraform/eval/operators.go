package eval

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"assay/collectors/terraform/fact"
)

func (s scope) operate(op *hclsyntax.Operation, at hcl.Range, exprs ...hclsyntax.Expression) (cty.Value, error) {
	operands, err := s.evalAll(exprs...)
	if err != nil {
		return cty.DynamicVal, err
	}
	if op == hclsyntax.OpEqual || op == hclsyntax.OpNotEqual {
		same := s.equal(operands[0], operands[1], at)
		if op == hclsyntax.OpNotEqual {
			return same.Not(), nil
		}
		return same, nil
	}
	for i, param := range op.Impl.Params() {
		if operands[i], err = as(operands[i], param.Type, at); err != nil {
			return cty.DynamicVal, err
		}
	}
	result, err := compute(op.Impl, operands)
	if err != nil {
		return fail(at, "the operation fails")
	}
	return result, nil
}

func (s scope) equal(a, b cty.Value, at hcl.Range) cty.Value {
	switch {
	case a.IsNull() && b.IsKnown(), b.IsNull() && a.IsKnown():
		return fact.Inherit(cty.BoolVal(a.IsNull() && b.IsNull()), a, b)
	case neverEmpty(a) && isEmptyText(b), neverEmpty(b) && isEmptyText(a):
		return fact.Inherit(cty.False, a, b)
	}
	s.weigh(a, at)
	a, b = openAll(a), openAll(b)
	return fact.Computed(unmarked(a).Equals(unmarked(b)), a, b)
}

// logic evaluates && and ||, which either operand can decide alone.
func (s scope) logic(e *hclsyntax.BinaryOpExpr) (cty.Value, error) {
	decisive := cty.BoolVal(e.Op == hclsyntax.OpLogicalOr)
	left, leftErr := s.evalAs(e.LHS, cty.Bool)
	if leftErr == nil && fact.Plain(left).RawEquals(decisive) {
		return left, nil
	}
	right, rightErr := s.evalAs(e.RHS, cty.Bool)
	switch decided := rightErr == nil && fact.Plain(right).RawEquals(decisive); {
	case leftErr != nil && (decided || !right.IsKnown() && rightErr == nil):
		return orUnknown(left, leftErr), nil // whether this is an error depends on Terraform's version
	case leftErr != nil:
		return left, leftErr
	case !left.IsKnown() && !decided:
		return fact.Derived(left), nil
	case rightErr != nil:
		return right, rightErr
	}
	return fact.Inherit(right, left), nil
}

func (s scope) conditional(e *hclsyntax.ConditionalExpr) (cty.Value, error) {
	condition, err := s.evalAs(e.Condition, cty.Bool)
	if err != nil || !condition.IsKnown() {
		return fact.Derived(condition), err
	}
	taken, other := e.TrueResult, e.FalseResult
	if fact.Plain(condition).False() {
		taken, other = other, taken
	}
	result, err := s.eval(taken)
	// The other branch can change the result's type, as in `true ? 1 : "a"`, unless that is a text already.
	if err == nil && (result.Type() != cty.String || s.guard != nil) {
		result = s.unify(result, other)
	}
	return fact.Inherit(result, condition), err
}

// unify converts the result of a conditional to the type that it has in common with the other branch.
func (s scope) unify(v cty.Value, branch hclsyntax.Expression) cty.Value {
	guarded := s.guard != nil
	if guarded {
		s.guard = &guard{} // a failure of that branch does not count
	}
	other, err := s.eval(branch)
	switch {
	case guarded && mayClash(v, other, err != nil, isLookUp(branch)):
		return invalid(branch.Range(), "the two results may have different types")
	case err != nil || untyped(v) || other.Type() == cty.DynamicPseudoType || v.Type().Equals(other.Type()):
		return v
	case v.Type() == cty.DynamicPseudoType:
		return cty.NullVal(other.Type()).WithSameMarks(v)
	}
	if common := commonType([]cty.Type{v.Type(), other.Type()}); common != cty.NilType {
		if converted, err := coerce(v, common); err == nil && converted.IsKnown() == v.IsKnown() {
			return converted
		}
	}
	if !guarded && (vague(v) || vague(other)) {
		return v // their real types are the provider's
	}
	return invalid(branch.Range(), "the two results have different types")
}

// mayClash reports whether the branch that is not taken may have a type that makes the whole conditional fail.
func mayClash(v, other cty.Value, failed, lookUp bool) bool {
	switch {
	case !lookUp && (failed || untyped(other)):
		return true
	case failed || untyped(other):
		return isCollection(v)
	}
	return holdsUntyped(other)
}
