package eval

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"assay/collectors/terraform/fact"
)

var policyArguments = fact.Selection{
	"version": nil, "policy_id": nil, "statement": nil,
	"source_policy_documents": nil, "source_json": nil, "override_policy_documents": nil, "override_json": nil,
}

// policyDocument describes the JSON of data.aws_iam_policy_document. The text stays unknown: its layout is the provider's.
func policyDocument(written, unknown cty.Value) cty.Value {
	var statements []cty.Value
	for _, source := range items(field(written, "source_policy_documents"), field(written, "source_json")) {
		statements = append(statements, statementsOf(source)...)
	}
	for _, block := range items(field(written, "statement")) {
		statements = override(statements, statement(block))
	}
	for _, document := range items(field(written, "override_policy_documents"), field(written, "override_json")) {
		for _, next := range statementsOf(document) {
			statements = override(statements, next)
		}
	}
	document := cty.ObjectVal(map[string]cty.Value{
		"Version": orText(field(written, "version"), "2012-10-17"), "Id": field(written, "policy_id"), "Statement": cty.TupleVal(statements),
	})
	return fact.Text(unknown).Mark(&fact.Detail{JSON: document})
}

// override adds a statement, in place of an earlier one with the same Sid.
func override(statements []cty.Value, next cty.Value) []cty.Value {
	sid := field(next, "Sid")
	if sid.IsNull() || isEmptyText(sid) {
		return append(statements, next)
	}
	for i, earlier := range statements {
		switch other := field(earlier, "Sid"); {
		case other.IsNull() || isEmptyText(other):
		case !sid.IsKnown() || !other.IsKnown():
			statements[i] = fact.Derived(sid, other) // it may have been replaced
		case unmarked(sid).RawEquals(unmarked(other)):
			statements[i] = next
			return statements
		}
	}
	return append(statements, next)
}

func statementsOf(document cty.Value) []cty.Value {
	if detail := fact.DetailOf(document); detail != nil && detail.JSON != cty.NilVal {
		return items(field(fact.Inherit(detail.JSON, document), "Statement"))
	}
	if isEmptyText(document) {
		return nil
	}
	if document.IsKnown() && document.Type() == cty.String {
		document = fact.Inherit(decodeJSON(text(document)), document)
	}
	return items(field(document, "Statement"))
}

func statement(block cty.Value) cty.Value {
	if !block.IsKnown() {
		return block
	}
	return cty.ObjectVal(map[string]cty.Value{
		"Sid": field(block, "sid"), "Effect": orText(field(block, "effect"), "Allow"),
		"Action": field(block, "actions"), "NotAction": field(block, "not_actions"),
		"Resource": field(block, "resources"), "NotResource": field(block, "not_resources"),
		"Principal": principals(field(block, "principals")), "NotPrincipal": principals(field(block, "not_principals")),
		"Condition": group(items(field(block, "condition")), "test", func(conditions []cty.Value) cty.Value {
			return group(conditions, "variable", gather("values"))
		}),
	})
}

func principals(blocks cty.Value) cty.Value {
	byType := group(items(blocks), "type", gather("identifiers"))
	if everyone := field(byType, "*"); everyone.IsWhollyKnown() && !everyone.IsNull() && size(byType) == 1 {
		return fact.Computed(cty.StringVal("*"), byType)
	}
	return byType
}

// group makes an object of blocks, keyed by one of their attributes. Of no blocks it makes null.
func group(blocks []cty.Value, key string, combine func([]cty.Value) cty.Value) cty.Value {
	if len(blocks) == 0 {
		return null()
	}
	groups, keys := map[string][]cty.Value{}, []cty.Value{}
	for _, block := range blocks {
		name := field(block, key)
		if !name.IsKnown() || name.IsNull() || name.Type() != cty.String {
			return fact.Derived(name)
		}
		groups[text(name)], keys = append(groups[text(name)], block), append(keys, name)
	}
	object := map[string]cty.Value{}
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		object[name] = combine(groups[name])
	}
	return fact.Inherit(cty.ObjectVal(object), keys...)
}

func gather(list string) func([]cty.Value) cty.Value {
	return func(blocks []cty.Value) cty.Value {
		var all []cty.Value
		for _, block := range blocks {
			all = append(all, items(field(block, list))...)
		}
		return cty.TupleVal(all)
	}
}

// field is an attribute, or null if there is none.
func field(object cty.Value, name string) cty.Value {
	if v, err := attribute(object, name, noPlace); err == nil {
		return v
	}
	return null()
}

// items joins lists. Null counts as no element, and anything else that is no known list as one.
func items(lists ...cty.Value) (all []cty.Value) {
	for _, list := range lists {
		switch {
		case list.IsNull():
		case list.IsKnown() && isSequence(list):
			all = append(all, slices.DeleteFunc(listOf(list), cty.Value.IsNull)...)
		default:
			all = append(all, list)
		}
	}
	return all
}

func orText(v cty.Value, fallback string) cty.Value {
	if v.IsNull() {
		return cty.StringVal(fallback)
	}
	return v
}
