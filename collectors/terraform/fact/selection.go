package fact

import (
	"strings"

	"assay/internal/snapshot"
)

// Selection is a tree of the names to record. Nil selects everything.
type Selection map[string]Selection

// Select merges what the steps asked for. The first level of the result is the resource type.
func Select(asks []snapshot.ResourceAsk) Selection {
	types := Selection{}
	for _, ask := range asks {
		if types[ask.Type] == nil {
			types[ask.Type] = Selection{}
		}
		for _, path := range ask.Attributes {
			types[ask.Type].add(path)
		}
	}
	return types
}

func (s Selection) add(path string) {
	name, rest, nested := strings.Cut(path, ".")
	below, seen := s[name]
	switch {
	case !nested:
		s[name] = nil
	case !seen:
		s[name] = Selection{}
		s[name].add(rest)
	case below != nil:
		below.add(rest)
	}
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
