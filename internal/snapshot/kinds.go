package snapshot

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// NamedSource is a source with its place in the snapshot.
type NamedSource struct {
	Kind string // the snapshot's key: postgres, terraform, ...
	Name string
	*Source
}

// kindFields finds the kinds of source by their shape, a map of structs with a Source field,
// so that a new kind cannot be left out of the judge's guards or of the reports.
func kindFields() map[string][]int {
	kinds := map[string][]int{}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[Snapshot]()) {
		if field.Type.Kind() != reflect.Map || field.Type.Elem().Kind() != reflect.Pointer {
			continue
		}
		if _, isSource := field.Type.Elem().Elem().FieldByName("Source"); isSource {
			kind, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			kinds[kind] = field.Index
		}
	}
	return kinds
}

// Kinds lists the kinds of source.
func Kinds() []string { return slices.Sorted(maps.Keys(kindFields())) }

// Sources lists every collected source, by kind and name.
func (s *Snapshot) Sources() []NamedSource {
	var all []NamedSource
	for kind, index := range kindFields() {
		for name, facts := range reflect.ValueOf(s).Elem().FieldByIndex(index).Seq2() {
			if !facts.IsNil() {
				all = append(all, NamedSource{kind, name.String(), sourceOf(facts)})
			}
		}
	}
	slices.SortFunc(all, func(a, b NamedSource) int { return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name)) })
	return all
}

func sourceOf(facts reflect.Value) *Source {
	return facts.Elem().FieldByName("Source").Addr().Interface().(*Source)
}

func (s *Snapshot) kind(kind string) reflect.Value {
	sources := reflect.ValueOf(s).Elem().FieldByIndex(kindFields()[kind])
	if sources.IsNil() {
		sources.Set(reflect.MakeMap(sources.Type()))
	}
	return sources
}

// TakeSource copies one source from another snapshot.
func (s *Snapshot) TakeSource(kind, name string, from *Snapshot) {
	s.kind(kind).SetMapIndex(reflect.ValueOf(name), from.kind(kind).MapIndex(reflect.ValueOf(name)))
}

// FailSource puts a source that has nothing but a problem in the place of whatever was read of it.
func (s *Snapshot) FailSource(kind, name string, problem Problem) {
	facts := reflect.New(s.kind(kind).Type().Elem().Elem())
	sourceOf(facts).Fail(problem)
	s.kind(kind).SetMapIndex(reflect.ValueOf(name), facts)
}
