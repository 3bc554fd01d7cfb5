package eval

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"assay/collectors/terraform/code"
	"assay/collectors/terraform/fact"
	"assay/internal/snapshot"
)

// resource is one instance of a managed resource or a data source.
type resource struct {
	instance
	values memo
}

// isMeta reports whether a name in a resource block is Terraform's own, and not the provider's.
func isMeta(name string) bool {
	return slices.Contains([]string{"count", "for_each", "provider", "depends_on", "lifecycle", "provisioner", "connection"}, name)
}

// isIdentifier reports whether an attribute is one that every resource which has it fills with a text.
func isIdentifier(attribute string) bool { return attribute == "id" || attribute == "arn" }

func (r *resource) record() fact.Recorded {
	kind, at := r.block.Labels[0], r.block.TypeRange
	provider := r.provider()
	r.in.weigh(provider, at)
	return fact.Instance{
		Type: kind, ID: r.in.Prefix + r.name(), Provider: provider, Values: r.in.body(r.block.Body, r.in.Wanted[kind]),
		Resource: snapshot.Resource{Root: r.in.Folder, File: at.Filename, Line: at.Start.Line, Uncertain: r.uncertain},
	}.Record(r.in.Wanted)
}

// attribute is what is written. Whatever is not may be set by the provider, so it exists, and is unknown.
func (r *resource) attribute(name string) (cty.Value, bool) {
	if r.values == nil {
		r.values = memo{}
	}
	return r.values.get(name, func() cty.Value {
		if attr := r.block.Body.Attributes[name]; attr != nil && !isMeta(name) {
			if v := r.in.value(attr.Expr); fact.HoldsSecret(r.block.Labels[0], name) {
				return fact.Sensitive(v)
			} else if !v.IsNull() {
				return r.naming(name, v)
			}
		}
		if r.block.Type == "data" {
			return r.read(name)
		}
		reference := r.whole().Mark(&fact.Detail{Ref: r.in.Prefix + r.name(), Attr: name})
		if isIdentifier(name) {
			return fact.Text(reference)
		}
		return reference
	}), true
}

// naming makes a reference of a resource's own name where that is not known, since others link to it by that name.
func (r *resource) naming(attribute string, v cty.Value) cty.Value {
	isName := slices.Contains([]string{"name", "bucket", "identifier", "cluster_identifier", "dataset_id"}, attribute)
	written := cmp.Or(fact.DetailOf(v), &fact.Detail{})
	if !isName || v.IsKnown() || r.block.Type == "data" || written.Ref != "" {
		return v
	}
	// The parts still show that the name is not empty.
	detail := &fact.Detail{Ref: r.in.Prefix + r.name(), Attr: attribute, Parts: written.Parts}
	return fact.Inherit(fact.Plain(v), v).Mark(detail)
}

func (r *resource) whole() cty.Value {
	if r.block.Type == "data" {
		return fact.Unknown("%s is read only when Terraform runs", code.Address(r.block))
	}
	return fact.Unknown("it depends on what %s will be after apply", code.Address(r.block))
}

// read answers for the two data sources that ask nothing of the cloud.
func (r *resource) read(name string) cty.Value {
	switch kind, written := r.block.Labels[0], r.block.Body.Attributes; {
	case kind == "aws_iam_policy_document" && (name == "json" || name == "minified_json"):
		return policyDocument(r.in.body(r.block.Body, policyArguments), r.whole())
	case kind == "aws_region" && (name == "name" || name == "region" || name == "id") &&
		written["name"] == nil && written["region"] == nil && written["endpoint"] == nil:
		return r.provider().GetAttr("region")
	}
	return r.whole()
}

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
	collection = cty.NullVal(cty.DynamicPseudoType)
	if forEach != nil && len(block.Body.Blocks) == 1 {
		collection = open(s.value(forEach.Expr))
	}
	switch {
	case !collection.IsKnown():
		return []cty.Value{fact.Derived(collection)}, collection
	case !isCollection(collection):
		return []cty.Value{invalid(block.TypeRange, "a dynamic block needs a collection in for_each, and one content block")}, collection
	}
	s.admit(fact.Plain(collection).LengthInt(), block.TypeRange)
	for key, element := range elements(collection) {
		blocks = append(blocks, s.with(iterator, pair(key, element)).body(block.Body.Blocks[0].Body, selected))
	}
	return blocks, collection
}
