package judge

import (
	"encoding/json"
	"fmt"

	"github.com/open-policy-agent/opa/v1/ast"

	"assay/internal/snapshot"
)

// Input is a snapshot, also in the form in which Rego sees it.
type Input struct {
	Snapshot *snapshot.Snapshot
	JSON     []byte
	term     *ast.Term
}

// NewInput prepares a snapshot that was just collected. It goes by way of JSON, so that a replay sees the same.
func NewInput(snap *snapshot.Snapshot) (*Input, error) {
	text, err := json.Marshal(snap)
	if err != nil {
		return nil, err
	}
	term, err := termOf(text)
	return &Input{snap, text, term}, err
}

// ParseInput prepares a snapshot.json.
func ParseInput(text []byte) (*Input, error) {
	var snap *snapshot.Snapshot
	if err := json.Unmarshal(text, &snap); err != nil {
		return nil, fmt.Errorf("not a snapshot: %w", err)
	}
	if snap == nil || snap.Version != snapshot.Version || snap.Config == nil {
		return nil, fmt.Errorf("not a snapshot of version %d; a newer assay may have written it", snapshot.Version)
	}
	term, err := termOf(text)
	return &Input{snap, text, term}, err
}
