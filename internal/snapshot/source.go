package snapshot

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"
)

// Completeness says how much of a source was read.
type Completeness string

// The zero value is none of these, and is judged as a failure.
const (
	Complete Completeness = "complete"
	Partial  Completeness = "partial"
	Failed   Completeness = "failed"
)

// Basis says whether a source shows what is, or what is meant to be.
type Basis string

// A live system or a state file is observed; HCL, a plan or a manifest is declared; a vendor's word is attested.
const (
	Observed Basis = "observed"
	Declared Basis = "declared"
	Attested Basis = "attested"
)

// Source describes one reading. Every collected source has one, under the key "source".
type Source struct {
	Status   Completeness `json:"status"`
	Basis    Basis        `json:"basis"`
	Reader   string       `json:"reader"`   // the role or account that read it
	Identity string       `json:"identity"` // what was read: a server, a path; never a credential
	Digest   string       `json:"digest,omitempty"`
	Started  time.Time    `json:"started"`
	Finished time.Time    `json:"finished"`
	Problems []Problem    `json:"problems"`
}

// Problem is something that could not be read. Among a source's problems it means that subjects may be missing
// altogether, and the judge turns it into an unknown finding of every step that needs the source.
type Problem struct {
	Cause  string `json:"cause"`
	Remedy string `json:"remedy"`
	Part   string `json:"part,omitempty"`  // what in the source, such as a module; it extends the finding's subject
	Topic  string `json:"topic,omitempty"` // limits the problem to the steps that need KIND.TOPIC
	File   string `json:"file,omitempty"`  // relative to assay.hcl
	Line   int    `json:"line,omitempty"`
}

func (p *Problem) Error() string { return p.Cause + ". " + p.Remedy }

// Begin starts a reading, which is complete until it has a problem.
func Begin(basis Basis) Source {
	return Source{Status: Complete, Basis: basis, Started: time.Now().UTC()}
}

// Miss records that a part of the source could not be read.
func (s *Source) Miss(problem Problem) {
	s.Problems = append(s.Problems, problem)
	if s.Status != Failed {
		s.Status = Partial
	}
}

// Fail records that nothing could be read.
func (s *Source) Fail(problem Problem) {
	s.Problems = append(s.Problems, problem)
	s.Status = Failed
}

// End notes the time at which the reading ended.
func (s *Source) End() { s.Finished = time.Now().UTC() }

// NamedSource is a source with its place in the snapshot.
type NamedSource struct {
	Kind string // the snapshot's key: postgres, terraform, ...
	Name string
	Source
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
				all = append(all, NamedSource{kind, name.String(), facts.Elem().FieldByName("Source").Interface().(Source)})
			}
		}
	}
	slices.SortFunc(all, func(a, b NamedSource) int { return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name)) })
	return all
}
