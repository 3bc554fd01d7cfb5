package eval

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"assay/collectors/terraform/fact"
	"assay/internal/textfile"
)

// join makes the text of a template. If a part is unknown, so is the text, but its parts are remembered.
func join(parts []cty.Value, at hcl.Range) (cty.Value, error) {
	known, length := true, 0
	for i := range parts {
		var err error
		if parts[i], err = as(parts[i], cty.String, at); err != nil {
			return cty.DynamicVal, err
		}
		if known = known && parts[i].IsKnown(); parts[i].IsKnown() {
			length += len(text(parts[i]))
		}
	}
	checkText(float64(length), at)
	if !known {
		return fact.Text(fact.Derived(parts...)).Mark(describe(parts)), nil
	}
	var joined strings.Builder
	for _, part := range parts {
		joined.WriteString(text(part))
	}
	return fact.Inherit(cty.StringVal(joined.String()), parts...), nil
}

func decodeJSON(document string) cty.Value {
	checkJSON(document, noPlace)
	v, err := stdlib.JSONDecode(cty.StringVal(document))
	if err != nil {
		return fact.Unknown("a policy is not valid JSON")
	}
	return v
}

// hole stands for the numbered unknown part of a template. It is made of characters for private use.
var hole = regexp.MustCompile(`\x{e000}(\d+)\x{e001}`)

// describe says what is known of a template with unknown parts. One that spells a JSON object, with those parts only
// inside its texts, is described as that object: many policies are written so.
func describe(parts []cty.Value) *fact.Detail {
	var spelled strings.Builder
	for i, part := range parts {
		switch {
		case !part.IsKnown():
			spelled.WriteString("\ue000" + strconv.Itoa(i) + "\ue001")
		case strings.Contains(text(part), "\ue000") || fact.IsSensitive(part):
			return &fact.Detail{Parts: parts}
		default:
			spelled.WriteString(text(part))
		}
	}
	if document := spelled.String(); strings.HasPrefix(strings.TrimSpace(document), "{") && json.Valid([]byte(document)) {
		return &fact.Detail{JSON: fill(decodeJSON(document), parts)}
	}
	return &fact.Detail{Parts: parts}
}

// fill puts the unknown parts back in the place of their holes.
func fill(v cty.Value, parts []cty.Value) cty.Value {
	if v.Type() != cty.String {
		if fact.IsMapping(v) && slices.ContainsFunc(slices.Collect(maps.Keys(v.AsValueMap())), hole.MatchString) {
			return fact.Derived(parts...)
		}
		return rebuild(v, func(_, element cty.Value) cty.Value { return fill(element, parts) })
	}
	var pieces []cty.Value
	holes := hole.FindAllStringSubmatch(text(v), -1)
	for i, between := range hole.Split(text(v), -1) {
		if between != "" {
			pieces = append(pieces, cty.StringVal(between))
		}
		if i < len(holes) {
			n, _ := strconv.Atoi(holes[i][1]) // it is digits
			pieces = append(pieces, parts[min(n, len(parts)-1)])
		}
	}
	switch {
	case len(holes) == 0:
		return v
	case len(pieces) == 1:
		return pieces[0]
	}
	return fact.Text(fact.Derived(pieces...)).Mark(&fact.Detail{Parts: pieces})
}

// parsedTemplate is nil if the text does not parse. Templates are often rendered in a loop, and parsing is most of the cost.
func (r *run) parsedTemplate(template []byte, name string, at hcl.Range) hclsyntax.Expression {
	key := [2]string{name, string(template)}
	if _, parsed := r.parsed[key]; !parsed {
		r.spend(len(template), at)
		expr, diags := textfile.ParseTemplate(template, name, hcl.InitialPos)
		if diags.HasErrors() {
			expr = nil
		}
		r.parsed[key] = expr
	}
	return r.parsed[key]
}

func (s scope) render(template []byte, name string, variables cty.Value, at hcl.Range) (cty.Value, error) {
	expr := s.parsedTemplate(template, name, at)
	if expr == nil {
		return invalid(at, "the template does not parse"), nil
	}
	if variables.IsNull() || !fact.IsMapping(variables) {
		return cty.DynamicVal, errArguments
	}
	inner := scope{run: s.run, guard: s.guard}
	for key, element := range elements(variables) {
		inner = inner.with(text(key), element)
	}
	if s.templates++; s.templates > maxTemplateDepth {
		refuse(at, "templates nest deeper than %d levels", maxTemplateDepth)
	}
	defer func() { s.templates-- }()
	return inner.eval(expr)
}
