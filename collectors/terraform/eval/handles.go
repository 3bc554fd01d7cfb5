package eval

import (
	"maps"
	"reflect"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"assay/collectors/terraform/fact"
)

// handle is an instance of a resource or module, passed around as a value. Its attributes are evaluated when asked for.
type handle interface {
	attribute(name string) (v cty.Value, exists bool)
	// whole is the object that Terraform would have.
	whole() cty.Value
}

type boxed struct{ handle }

var handleType = cty.Capsule("instance", reflect.TypeFor[boxed]())

func handleValue(h handle) cty.Value { return cty.CapsuleVal(handleType, &boxed{h}) }

func handleOf(v cty.Value) (handle, bool) {
	if v.Type() != handleType || !v.IsKnown() || v.IsNull() {
		return nil, false
	}
	return fact.Plain(v).EncapsulatedValue().(*boxed).handle, true
}

func hasHandle(ty cty.Type) bool {
	return ty == handleType || slices.ContainsFunc(partsOf(ty), hasHandle)
}

// open replaces a handle by its object.
func open(v cty.Value) cty.Value {
	if h, ok := handleOf(v); ok {
		return fact.Inherit(h.whole(), v)
	}
	return v
}

// openAll replaces the handles at every depth.
func openAll(v cty.Value) cty.Value {
	if !hasHandle(v.Type()) {
		return v
	}
	return rebuild(open(v), func(_, element cty.Value) cty.Value { return openAll(element) })
}

// openAs replaces handles as far as a conversion to the type needs it: an object type takes only its own attributes.
func openAs(v cty.Value, ty cty.Type) cty.Value {
	if ty == cty.DynamicPseudoType || !hasHandle(v.Type()) {
		return v
	}
	if h, ok := handleOf(v); ok && ty.IsObjectType() {
		attributes := map[string]cty.Value{}
		for _, name := range slices.Sorted(maps.Keys(ty.AttributeTypes())) {
			if found, exists := h.attribute(name); exists {
				attributes[name] = openAs(found, ty.AttributeType(name))
			}
		}
		return fact.Inherit(cty.ObjectVal(attributes), v)
	}
	return rebuild(open(v), func(key, element cty.Value) cty.Value {
		switch {
		case ty.IsCollectionType():
			return openAs(element, ty.ElementType())
		case !ty.IsObjectType() || key.Type() != cty.String:
			return openAll(element)
		case ty.HasAttribute(text(key)):
			return openAs(element, ty.AttributeType(text(key)))
		}
		return element
	})
}
