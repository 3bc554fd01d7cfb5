package judge

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/open-policy-agent/opa/v1/ast"

	"assay/internal/snapshot"
)

// Input is a snapshot, also in the form in which Rego sees it.
type Input struct {
	Snapshot *snapshot.Snapshot
	JSON     []byte
	value    ast.Value
}

// NewInput prepares a snapshot that was just collected. It goes by way of JSON, so that a replay sees the same.
func NewInput(snap *snapshot.Snapshot) (*Input, error) {
	text, err := json.Marshal(snap)
	if err != nil {
		return nil, err
	}
	return (&Input{Snapshot: snap, JSON: text}).convert()
}

// ParseInput prepares a snapshot.json.
func ParseInput(text []byte) (*Input, error) {
	in := &Input{JSON: text}
	if err := json.Unmarshal(text, &in.Snapshot); err != nil {
		return nil, fmt.Errorf("not a snapshot: %w", err)
	}
	if in.Snapshot == nil || in.Snapshot.Version != snapshot.Version || in.Snapshot.Config == nil {
		return nil, fmt.Errorf("not a snapshot of version %d; a newer assay may have written it", snapshot.Version)
	}
	return in.convert()
}

func (in *Input) convert() (*Input, error) {
	decoder := json.NewDecoder(bytes.NewReader(in.JSON))
	decoder.UseNumber()
	var tree any
	if err := decoder.Decode(&tree); err != nil {
		return nil, err
	}
	dropNulls(tree)
	var err error
	in.value, err = ast.InterfaceToValue(tree)
	return in, err
}

// dropNulls makes a missing fact undefined. As null it would be true in Rego, and `null <= 90` too.
func dropNulls(tree any) {
	switch node := tree.(type) {
	case map[string]any:
		for key, child := range node {
			if child == nil {
				delete(node, key)
			}
			dropNulls(child)
		}
	case []any:
		for _, child := range node {
			dropNulls(child)
		}
	}
}

// Configured lists the sources of one kind that assay.hcl declares.
func (in *Input) Configured(kind string) []string {
	found, _ := in.value.Find(ast.Ref{ast.StringTerm("config"), ast.StringTerm(kind)}) // none is no error
	blocks, ok := found.(ast.Object)
	if !ok {
		return nil
	}
	var names []string
	for _, key := range blocks.Keys() {
		names = append(names, string(key.Value.(ast.String)))
	}
	return names
}
