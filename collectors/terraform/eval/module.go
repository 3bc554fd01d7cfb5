package eval

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"assay/collectors/terraform/fact"
)

// module is one instance of a module.
type module struct {
	*run
	*node
	call       *instance // nil in the root
	address    string    // such as `module.a["x"].`
	uncertain  string
	values     memo
	expansions map[*hclsyntax.Block]*expansion
}

func (r *run) newModule(n *node) *module {
	return &module{run: r, node: n, values: memo{}, expansions: map[*hclsyntax.Block]*expansion{}}
}

func (m *module) scope() scope { return scope{run: m.run, module: m} }

// attribute is an output.
func (m *module) attribute(name string) (cty.Value, bool) {
	if m.absent != nil {
		return m.unreadable(), true
	}
	block := m.code.Blocks["output."+name]
	if block == nil || block.Body.Attributes["value"] == nil {
		return m.unreadable(), len(m.code.Problems) > 0
	}
	return m.values.get("the output "+name, func() cty.Value {
		return m.concealed(block, m.scope().value(block.Body.Attributes["value"].Expr))
	}), true
}

func (m *module) whole() cty.Value {
	if m.absent != nil || len(m.code.Problems) > 0 {
		return m.unreadable()
	}
	return m.values.get("the module's outputs", func() cty.Value {
		outputs := map[string]cty.Value{}
		for _, address := range slices.Sorted(maps.Keys(m.code.Blocks)) {
			if name, isOutput := strings.CutPrefix(address, "output."); isOutput {
				output, _ := m.attribute(name)
				outputs[name] = openAll(output)
			}
		}
		m.weigh(cty.ObjectVal(outputs), m.call.block.TypeRange)
		return cty.ObjectVal(outputs)
	})
}

func (m *module) unreadable() cty.Value {
	if m.absent != nil {
		return fact.Unknown("module.%s %v", m.call.block.Labels[0], m.absent)
	}
	return fact.Unknown("module.%s has a file that could not be read", m.call.block.Labels[0])
}

// concealed marks the value of a variable or output whose block says that it is sensitive.
func (r *run) concealed(block *hclsyntax.Block, v cty.Value) cty.Value {
	if r.flag(block, "sensitive", false) || r.flag(block, "ephemeral", false) {
		return fact.Sensitive(v)
	}
	return v
}

// flag reads a boolean argument. One that is not known counts as true.
func (r *run) flag(block *hclsyntax.Block, name string, byDefault bool) bool {
	attr := block.Body.Attributes[name]
	if attr == nil {
		return byDefault
	}
	return !fact.Plain(scope{run: r}.valueAs(attr.Expr, cty.Bool)).RawEquals(cty.False)
}

// memo holds what has been evaluated. While a value is being worked out, it stands there as nil.
type memo map[string]*cty.Value

func (m memo) get(name string, compute func() cty.Value) cty.Value {
	switch v, asked := m[name]; {
	case v != nil:
		return *v
	case asked:
		return circular(name)
	}
	m[name] = nil
	v := compute()
	m[name] = &v
	return v
}

func circular(name string) cty.Value { return fact.Unknown("%s depends on itself", name) }
