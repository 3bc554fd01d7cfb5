package eval

import (
	"cmp"
	"fmt"
	"math"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"assay/collectors/terraform/code"
	"assay/collectors/terraform/fact"
)

// instance is one repetition of a resource or module block.
type instance struct {
	block     *hclsyntax.Block
	in        scope // with count or each bound
	key       string
	uncertain string
}

func (i instance) name() string { return i.in.module.address + code.Address(i.block) + i.key }

// expansion is all the instances of a block. If their number is not known, one stands for them all.
type expansion struct {
	instances []handle
	value     cty.Value // what a reference to the block gives; NilVal while it is being expanded
}

func (m *module) expand(block *hclsyntax.Block) *expansion {
	if e := m.expansions[block]; e != nil {
		return e
	}
	e := &expansion{}
	m.expansions[block] = e
	one := instance{block: block, in: m.scope(), uncertain: m.uncertain}
	switch attributes := block.Body.Attributes; {
	case attributes["count"] != nil:
		e.count(one, attributes["count"].Expr)
	case attributes["for_each"] != nil:
		e.forEach(one, attributes["for_each"].Expr)
	default:
		e.single(one)
	}
	return e
}

func (e *expansion) referredTo(address string) cty.Value {
	if e.value == cty.NilVal {
		return circular(address)
	}
	return e.value
}

func (e *expansion) add(i instance) cty.Value {
	var h handle
	if i.block.Type == "module" {
		child := i.in.newModule(i.in.module.children[i.block])
		child.call, child.address, child.uncertain = &i, i.name()+".", i.uncertain
		h = child
	} else {
		h = &resource{instance: i}
	}
	e.instances = append(e.instances, h)
	return handleValue(h)
}

func (e *expansion) undecided(i instance, argument string, why cty.Value) {
	i.key, i.uncertain = "[*]", cmp.Or(i.uncertain, fmt.Sprintf("its %s is not known: %s", argument, fact.Cause(why)))
	i.in = i.in.with("count", fact.Derived(why)).with("each", fact.Derived(why))
	e.add(i)
	e.value = fact.Derived(why)
}

// single makes the one instance of a block, unless OpenTofu's `lifecycle { enabled }` switches it off.
func (e *expansion) single(i instance) {
	enabled := cty.True
	for _, block := range i.block.Body.Blocks {
		if attr := block.Body.Attributes["enabled"]; block.Type == "lifecycle" && attr != nil {
			enabled = i.in.valueAs(attr.Expr, cty.Bool)
		}
	}
	i.in.admit(1, i.block.TypeRange)
	switch {
	case !enabled.IsKnown():
		e.undecided(i, "enabled", enabled)
	case fact.Plain(enabled).True():
		e.value = e.add(i)
	default:
		e.value = null()
	}
}

func (e *expansion) count(i instance, expr hclsyntax.Expression) {
	count := i.in.valueAs(expr, cty.Number)
	if !count.IsKnown() {
		e.undecided(i, "count", count)
		return
	}
	n, _ := fact.Plain(count).AsBigFloat().Float64()
	if n < 0 || n != math.Trunc(n) {
		e.undecided(i, "count", invalid(expr.Range(), "count needs a whole number that is not negative"))
		return
	}
	i.in.admit(int(min(n, math.MaxInt32)), expr.Range())
	list, outer := make([]cty.Value, int(n)), i.in
	for n := range list {
		i.key = fmt.Sprintf("[%d]", n)
		i.in = outer.with("count", cty.ObjectVal(map[string]cty.Value{"index": cty.NumberIntVal(int64(n))}))
		list[n] = e.add(i)
	}
	e.value = cty.TupleVal(list)
}

func (e *expansion) forEach(i instance, expr hclsyntax.Expression) {
	collection := i.in.eachOf(expr)
	if !collection.IsKnown() {
		e.undecided(i, "for_each", collection)
		return
	}
	i.in.admit(size(collection), expr.Range())
	object, outer := map[string]cty.Value{}, i.in
	for key, element := range elements(collection) {
		i.key = fact.Key(key)
		i.in = outer.with("each", pair(key, element))
		object[text(key)] = e.add(i)
	}
	e.value = cty.ObjectVal(object)
}

// eachOf evaluates a for_each argument. It is unknown unless its keys are known, and fit to be part of an address.
func (s scope) eachOf(expr hclsyntax.Expression) cty.Value {
	collection := open(s.value(expr))
	switch {
	case !countable(collection):
		return fact.Derived(collection)
	case collection.IsNull() || !fact.IsMapping(collection) && !collection.Type().IsSetType():
		return invalid(expr.Range(), "for_each needs a map or a set")
	}
	for key := range elements(collection) {
		if key.Type() != cty.String || key.IsNull() {
			return invalid(expr.Range(), "for_each needs texts as keys")
		}
		if fact.IsSecret(key) {
			return invalid(expr.Range(), "the keys of for_each are sensitive")
		}
	}
	return collection
}
