package eval

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"assay/collectors/terraform/fact"
)

func (s scope) comprehension(e *hclsyntax.ForExpr) (cty.Value, error) {
	collection, err := s.eval(e.CollExpr)
	if collection = open(collection); err != nil || !countable(collection) {
		return fact.Derived(collection), err
	}
	if !isCollection(collection) {
		return fail(e.SrcRange, "for needs a collection")
	}
	if s.guard != nil && e.CondExpr != nil && size(collection) == 0 { // Terraform tries the condition even so
		if _, err := s.with(e.KeyVar, cty.DynamicVal).with(e.ValVar, cty.DynamicVal).attempt(e.CondExpr); err != nil {
			return cty.DynamicVal, err
		}
	}
	var keys, values []cty.Value
	shapers := []cty.Value{collection} // whatever decides which elements the result has
	for key, element := range elements(collection) {
		inner := s.with(e.KeyVar, key).with(e.ValVar, element)
		if e.CondExpr != nil {
			keep, err := inner.evalAs(e.CondExpr, cty.Bool)
			if err != nil || !keep.IsKnown() {
				return fact.Derived(keep), err
			}
			if shapers = append(shapers, keep); fact.Plain(keep).False() {
				continue
			}
		}
		if e.KeyExpr != nil {
			if key, err = inner.evalAs(e.KeyExpr, cty.String); err != nil || !key.IsKnown() {
				return fact.Derived(key), err
			}
			keys = append(keys, key)
		}
		if element, err = inner.eval(e.ValExpr); err != nil {
			return element, err
		}
		values = append(values, element)
	}
	if e.KeyExpr == nil {
		return fact.Inherit(cty.TupleVal(values), shapers...), nil
	}
	object, err := keyed(e, keys, values)
	return fact.Inherit(object, append(shapers, keys...)...), err
}

func keyed(e *hclsyntax.ForExpr, keys, values []cty.Value) (cty.Value, error) {
	groups := make(map[string][]cty.Value, len(keys))
	for i, key := range keys {
		groups[text(key)] = append(groups[text(key)], values[i])
	}
	attributes := make(map[string]cty.Value, len(groups))
	for key, group := range groups {
		switch {
		case e.Group:
			attributes[key] = cty.TupleVal(group)
		case len(group) > 1:
			return fail(e.SrcRange, "for gives one key twice")
		default:
			attributes[key] = group[0]
		}
	}
	return cty.ObjectVal(attributes), nil
}

func (s scope) splat(e *hclsyntax.SplatExpr) (cty.Value, error) {
	source, err := s.eval(e.Source)
	switch {
	case err != nil || !countable(source):
		return fact.Derived(source), err
	case source.IsNull() && isSequence(source):
		return fail(e.SrcRange, "a splat is applied to a null list")
	case source.IsNull():
		return fact.Inherit(cty.EmptyTupleVal, source), nil
	case !isSequence(source):
		source = cty.TupleVal([]cty.Value{source})
	}
	var results []cty.Value
	for _, element := range elements(source) {
		result, err := s.with(splatItem, element).eval(e.Each)
		if err != nil {
			return result, err
		}
		results = append(results, result)
	}
	switch {
	case source.Type().IsTupleType() || !cty.CanListVal(results):
		return fact.Inherit(cty.TupleVal(results), source), nil
	case len(results) == 0:
		return s.emptySplat(e, source)
	}
	return fact.Inherit(cty.ListVal(results), source), nil
}

// emptySplat gives an empty list the type that its elements would have had.
func (s scope) emptySplat(e *hclsyntax.SplatExpr, source cty.Value) (cty.Value, error) {
	guarded, ty := s.guard != nil, source.Type().ElementType()
	s.guard = nil
	sample, err := s.with(splatItem, cty.UnknownVal(ty)).eval(e.Each)
	if guarded && err == nil && untyped(sample) && !ty.HasDynamicTypes() && !hasHandle(ty) {
		return invalid(e.SrcRange, "the splat may not fit the type of its list"), nil
	}
	return fact.Inherit(cty.ListValEmpty(sample.Type()), source), err
}
