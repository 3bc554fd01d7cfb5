package export

import (
	"encoding/json"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"assay/collectors/terraform/fact"
)

// place is one position in an instance: its value, what the mirrors say of it, and how the configuration writes it.
type place struct {
	value, sensitive, unknown any
	name                      string // of the attribute
	written                   any    // an expression, a block or a list of blocks; nil if the plan does not say
}

// opaque stands for an expression of which nothing is known but that it is written.
const opaque = "opaque"

// child steps into a JSON object or array.
func child(v any, name string) any {
	switch v := v.(type) {
	case map[string]any:
		return v[name]
	case []any:
		if i, err := strconv.Atoi(name); err == nil && i >= 0 && i < len(v) {
			return v[i]
		}
	}
	return nil
}

func (p place) step(name string) place {
	inner := place{name: name, value: child(p.value, name), sensitive: child(p.sensitive, name), unknown: child(p.unknown, name)}
	if p.sensitive == true {
		inner.sensitive = true
	}
	return inner
}

// names lists the attributes of an object. Those that are unknown stand only in that mirror.
func (p place) names() []string {
	values, _ := p.value.(map[string]any)
	unknown, _ := p.unknown.(map[string]any)
	names := slices.AppendSeq(slices.Collect(maps.Keys(values)), maps.Keys(unknown))
	slices.Sort(names)
	return slices.Compact(names)
}

func (r *reader) convert(i *instance, p place, selected fact.Selection) cty.Value {
	if p.unknown == true {
		return r.unknown(i, p)
	}
	v := cty.NullVal(cty.DynamicPseudoType)
	switch value := p.value.(type) {
	case string:
		v = cty.StringVal(value)
	case bool:
		v = cty.BoolVal(value)
	case json.Number:
		v = fact.Unknown("the number is out of range")
		if n, err := value.Float64(); err == nil && n == 0 {
			v = cty.Zero
		} else if err == nil {
			v = cty.MustParseNumberVal(value.String())
		}
	case map[string]any:
		v = r.object(i, p, selected)
	case []any:
		v = r.list(i, p, len(value), selected)
	}
	if p.sensitive == true {
		return fact.Sensitive(v)
	}
	return v
}

func (r *reader) list(i *instance, p place, length int, selected fact.Selection) cty.Value {
	list := make([]cty.Value, length)
	blocks, _ := p.written.([]any)
	for n := range list {
		element := p.step(strconv.Itoa(n))
		element.name = p.name
		switch {
		case len(blocks) == length: // else some come from a dynamic block, which the plan does not show
			element.written = common(blocks)
		case length == 1 && blocks == nil:
			element.written = p.written
		}
		list[n] = r.convert(i, element, selected)
	}
	return cty.TupleVal(list)
}

// object leaves out what source code would: the empty values that stand for settings which nobody made.
func (r *reader) object(i *instance, p place, selected fact.Selection) cty.Value {
	attributes := map[string]cty.Value{}
	block, described := p.written.(map[string]any)
	described = described && !isExpression(block)
	for _, name := range p.names() {
		if !selected.Needs(name) {
			continue
		}
		inner := p.step(name)
		if described {
			inner.written = block[name]
		}
		if expression, ok := inner.written.(map[string]any); ok && len(expression) == 0 {
			inner.written = opaque // such as a call of uuid(); it must not be taken for an empty block
		}
		switch {
		case inner.unknown == true && described && inner.written == nil && providerFills(i.Type, name, inner):
		case inner.unknown != true && isEmpty(inner):
		default:
			attributes[name] = r.convert(i, inner, selected.Within(name))
		}
	}
	return cty.ObjectVal(attributes)
}

func isExpression(v map[string]any) bool {
	_, constant := v["constant_value"]
	return constant || v["references"] != nil
}

// common merges the blocks of one type, since those of a set come in another order than their values.
func common(blocks []any) any {
	merged := map[string]any{}
	for _, block := range blocks {
		expressions, _ := block.(map[string]any)
		for name, expression := range expressions {
			if earlier, seen := merged[name]; seen && !reflect.DeepEqual(earlier, expression) {
				expression = opaque
			}
			merged[name] = expression
		}
	}
	return merged
}

func isEmpty(p place) bool {
	switch value := p.value.(type) {
	case []any:
		return len(value) == 0
	case map[string]any:
		return len(p.names()) == 0
	}
	return p.value == nil || p.value == ""
}

// filledBlock matches nested blocks that providers fill in when the code has none.
var filledBlock = regexp.MustCompile(`^(aws_s3_bucket\.\w+|aws_dynamodb_table\.(ttl|point_in_time_recovery|server_side_encryption)|` +
	`google_storage_bucket\.(versioning|soft_delete_policy)|azurerm_storage_account\.\w+_properties)$`)

// providerFills reports whether a value that is unknown, though the plan shows no expression for it, is simply not set.
// A list may also be unknown because of a dynamic block, which a plan never shows.
func providerFills(resourceType, name string, p place) bool {
	_, isList := p.sensitive.([]any)
	return !isList && p.sensitive != true && !mayBeBlock(name) || filledBlock.MatchString(resourceType+"."+name)
}

// mayBeBlock covers plans that have no mirror of sensitive values to tell lists by.
func mayBeBlock(name string) bool {
	return strings.HasSuffix(name, "rule") || name == "egress" || name == "replica" || name == "geo_location"
}
