// Package export reads what Terraform writes: plan JSON, state JSON and raw state.
package export

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"

	"assay/collectors/terraform/fact"
	"assay/internal/snapshot"
)

// Document is a plan or a state.
type Document struct {
	IsState    bool
	Incomplete bool
	Resources  []fact.Recorded
	Types      map[string]int
}

// file has the fields of all three formats.
type file struct {
	FormatVersion string `json:"format_version"`

	Values *struct {
		Root moduleValues `json:"root_module"`
	} `json:"values"`

	Planned *struct {
		Root moduleValues `json:"root_module"`
	} `json:"planned_values"`
	Changes       []change                       `json:"resource_changes"`
	Deferred      []json.RawMessage              `json:"deferred_changes"`
	Configuration configuration                  `json:"configuration"`
	Variables     map[string]struct{ Value any } `json:"variables"`
	Complete      *bool                          `json:"complete"`
	Errored       bool                           `json:"errored"`

	Version   int           `json:"version"`
	Resources []rawResource `json:"resources"`
	Encrypted string        `json:"encrypted_data"`
}

type moduleValues struct {
	Address   string         `json:"address"`
	Resources []*instance    `json:"resources"`
	Children  []moduleValues `json:"child_modules"`
}

// instance is a resource instance. Sensitive and unknown mirror its values, with true at those that are so.
type instance struct {
	Address   string         `json:"address"`
	Module    string         `json:"module_address"`
	Mode      string         `json:"mode"`
	Type      string         `json:"type"`
	Name      string         `json:"name"`
	Deposed   string         `json:"deposed_key"`
	Values    map[string]any `json:"values"`
	Sensitive any            `json:"sensitive_values"`
	unknown   any
}

func (m moduleValues) instances() []*instance {
	var all []*instance
	for _, i := range m.Resources {
		if i != nil {
			i.Module, all = m.Address, append(all, i)
		}
	}
	for _, child := range m.Children {
		all = append(all, child.instances()...)
	}
	return all
}

// key is the instance's index with its brackets, or "".
func (i *instance) key() string {
	_, key, _ := strings.Cut(strings.TrimPrefix(i.Address, i.Module), i.Type+"."+i.Name)
	return key
}

// Read records the wanted resources, each at the given place. An error continues a sentence that begins with the file's name.
func Read(text []byte, place snapshot.Resource, wanted fact.Selection) (*Document, error) {
	var f file
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if decoder.Decode(&f) != nil || decoder.More() { // its message may quote the file
		return nil, errors.New("is not the JSON of a plan or a state")
	}
	d := &Document{IsState: true, Types: map[string]int{}}
	var instances []*instance
	switch {
	case f.Encrypted != "":
		return nil, errors.New("is encrypted")
	case f.FormatVersion != "" && !strings.HasPrefix(f.FormatVersion, "0.") && !strings.HasPrefix(f.FormatVersion, "1."):
		return nil, errors.New("has a newer format than assay reads")
	case f.Planned != nil || f.Changes != nil:
		instances = f.planned()
		d.IsState, d.Incomplete = false, f.Errored || len(f.Deferred) > 0 || f.Complete != nil && !*f.Complete
	case f.Values != nil:
		instances = f.Values.Root.instances()
	case f.Version == 4:
		instances = f.raw()
	case f.FormatVersion == "":
		return nil, errors.New("is neither a plan nor a state of Terraform 0.12 or later")
	}
	r := newReader(&f, instances)
	d.Incomplete = d.Incomplete || f.Complete == nil && f.Configuration.Root.omits("", r.exists)
	if d.record(r, instances, place, wanted); len(d.Types) == 0 {
		return nil, errors.New("holds no resources")
	}
	return d, nil
}

func (d *Document) record(r *reader, instances []*instance, place snapshot.Resource, wanted fact.Selection) {
	blocks := map[string]bool{}
	for _, i := range instances {
		if i.Mode == "data" {
			continue
		}
		if block := strings.Join(append(callsOf(i.Module), i.Type, i.Name), "."); !blocks[block] {
			blocks[block] = true
			d.Types[i.Type]++
		}
		if wanted.Has(i.Type) {
			read := fact.Instance{Type: i.Type, ID: i.Address, Resource: place, Provider: r.provider(i), Values: r.values(i, wanted[i.Type])}
			if i.Deposed != "" { // the old object of a replacement that did not finish
				read.ID += " (deposed " + i.Deposed + ")"
			}
			d.Resources = append(d.Resources, read.Record(wanted))
		}
	}
}
