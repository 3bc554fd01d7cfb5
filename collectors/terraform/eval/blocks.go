package eval

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"assay/collectors/terraform/code"
	"assay/collectors/terraform/fact"
)

// body evaluates the selected part of a block into an object, in which nested blocks are lists.
func (s scope) body(body *hclsyntax.Body, selected fact.Selection) cty.Value {
	values := map[string]cty.Value{}
	for _, name := range slices.Sorted(maps.Keys(body.Attributes)) {
		if attr := body.Attributes[name]; selected.Needs(name) {
			values[name] = openAll(s.value(attr.Expr))
			s.weigh(values[name], attr.SrcRange)
		}
	}
	lists, shapers := map[string][]cty.Value{}, map[string][]cty.Value{}
	for _, block := range body.Blocks {
		switch kind := code.BlockType(block); {
		case !selected.Has(kind):
		case block.Type == "dynamic":
			blocks, collection := s.dynamic(block, selected.Within(kind))
			lists[kind], shapers[kind] = append(lists[kind], blocks...), append(shapers[kind], collection)
		default:
			lists[kind] = append(lists[kind], s.body(block.Body, selected.Within(kind)))
		}
	}
	for kind, list := range lists {
		if len(list) > 0 {
			values[kind] = fact.Inherit(cty.TupleVal(list), shapers[kind]...)
		}
	}
	return cty.ObjectVal(values)
}

// dynamic expands a dynamic block. One unknown value stands for blocks whose number is not known.
func (s scope) dynamic(block *hclsyntax.Block, selected fact.Selection) (blocks []cty.Value, collection cty.Value) {
	forEach, iterator := block.Body.Attributes["for_each"], code.BlockType(block)
	if attr := block.Body.Attributes["iterator"]; attr != nil {
		iterator = hcl.ExprAsKeyword(attr.Expr)
	}
	collection = null()
	if forEach != nil && len(block.Body.Blocks) == 1 {
		collection = open(s.value(forEach.Expr))
	}
	switch {
	case !collection.IsKnown():
		return []cty.Value{fact.Derived(collection)}, collection
	case !isCollection(collection):
		return []cty.Value{invalid(block.TypeRange, "a dynamic block needs a collection in for_each, and one content block")}, collection
	}
	s.admit(size(collection), block.TypeRange)
	for key, element := range elements(collection) {
		blocks = append(blocks, s.with(iterator, pair(key, element)).body(block.Body.Blocks[0].Body, selected))
	}
	return blocks, collection
}
