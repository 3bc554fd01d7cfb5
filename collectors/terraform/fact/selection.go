package fact

import (
	"regexp"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"assay/internal/snapshot"
)

// Selection is a tree of the names to record. Nil selects everything.
// Below a list, a key in brackets holds what is selected only of the blocks that have that name.
type Selection map[string]Selection

var pathStep = regexp.MustCompile(`\[[^\]]*\]|[^.\[]+`)

// Select merges what the steps asked for. The first level of the result is the resource type.
func Select(asks []snapshot.ResourceAsk) Selection {
	types := Selection{}
	for kind, paths := range (&snapshot.Plan{Resources: asks}).Attributes() {
		types[kind] = Selection{}
		for _, path := range paths {
			types[kind] = types[kind].merge(along(pathStep.FindAllString(path, -1)))
		}
	}
	return types
}

func along(steps []string) Selection {
	if len(steps) == 0 {
		return nil
	}
	below := along(steps[1:])
	if isSelector(steps[0]) && below != nil {
		below["name"] = nil
	}
	return Selection{steps[0]: below}
}

func isSelector(step string) bool { return strings.HasPrefix(step, "[") }

// merge adds another selection to this one, which it returns, and shares nothing with it.
func (s Selection) merge(other Selection) Selection {
	if s == nil || other == nil {
		return nil
	}
	for name, below := range other {
		if !s.Has(name) {
			s[name] = Selection{}
		}
		s[name] = s[name].merge(below)
	}
	return s
}

// Has reports whether anything of that name is selected.
func (s Selection) Has(name string) bool {
	_, selected := s[name]
	return selected || s == nil
}

// Needs is Has, and also true of the name beside a selected value, which tells whether that value is a secret.
func (s Selection) Needs(name string) bool {
	return s.Has(name) || (name == "name" || name == "key") && s.Has("value")
}

// Within is what must be read of an attribute or of the blocks of a type, whatever their names turn out to be.
func (s Selection) Within(name string) Selection {
	selected, _ := s[name].choose(func(string) bool { return true })
	return selected
}

// choose resolves the selectors, and reports whether anything is selected of a block for which only some hold.
func (s Selection) choose(holds func(selector string) bool) (chosen Selection, wanted bool) {
	if !s.hasSelector() {
		return s, true
	}
	chosen = Selection{}
	for key, below := range s {
		if !isSelector(key) {
			chosen, wanted = chosen.merge(Selection{key: below}), true
		} else if holds(key) {
			chosen, wanted = chosen.merge(below), true
		}
	}
	return chosen, wanted
}

func (s Selection) hasSelector() bool {
	for key := range s {
		if isSelector(key) {
			return true
		}
	}
	return false
}

// of returns what is selected of one element of a list. A block whose name is unknown may be the one that is meant,
// but may as well be another, so the rest of it becomes sensitive.
func (s Selection) of(block cty.Value) (_ cty.Value, selected Selection, wanted bool) {
	if !s.hasSelector() || !block.IsKnown() {
		return block, s, true
	}
	var attributes map[string]cty.Value
	if !block.IsNull() && IsMapping(block) {
		attributes = Plain(block).AsValueMap()
	}
	name, named := attributes["name"]
	if named && !name.IsKnown() {
		for key, attribute := range attributes {
			if key != "name" {
				attributes[key] = Sensitive(attribute)
			}
		}
		block = cty.ObjectVal(attributes).WithSameMarks(block)
	}
	selected, wanted = s.choose(func(selector string) bool {
		return named && (!name.IsKnown() || Plain(name).RawEquals(cty.StringVal(selector[1:len(selector)-1])))
	})
	return block, selected, wanted
}
