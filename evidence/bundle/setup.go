package bundle

import (
	"encoding/json"
	"fmt"

	"assay/internal/snapshot"
)

// Setup is what a run was told to test, and where it looked. It is read from the snapshot without the Go types of
// the settings, so that it covers every one of them, those of other versions of assay too.
type Setup struct {
	Config map[string]any `json:"config"` // with every line number 0
	// Tables holds the settings that governed each table, by database. A COMMENT can change them, with no commit.
	Tables map[string]map[string]any `json:"tables"`
	// Sources holds the identity of what was read, by kind and name; it is empty for one that could not be.
	Sources map[string]map[string]string `json:"-"`
}

// LineKey holds the line at which a block was written. Only blocks have it.
const LineKey = "line"

// sourceJSON is the part of any source that a Setup needs.
type sourceJSON struct {
	Source    snapshot.Source
	Server    snapshot.Server
	Relations map[string]struct {
		Partition bool
		Declared  any
	}
}

// ParseSetup reads snapshot.json.
func ParseSetup(snapshotJSON []byte) (*Setup, error) {
	var parts map[string]json.RawMessage
	setup := &Setup{Tables: map[string]map[string]any{}, Sources: map[string]map[string]string{}}
	err := json.Unmarshal(snapshotJSON, &parts)
	if err == nil {
		err = json.Unmarshal(parts["config"], &setup.Config)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", SnapshotFile, err)
	}
	zeroLines(setup.Config)
	for kind := range setup.Config {
		if parts[kind] == nil {
			continue // blocks of this kind are not sources
		}
		var sources map[string]sourceJSON
		_ = json.Unmarshal(parts[kind], &sources) // a field of another shape is left out, and the rest is read
		setup.Sources[kind] = map[string]string{}
		for name, source := range sources {
			setup.add(kind, name, source)
		}
	}
	return setup, nil
}

func (s *Setup) add(kind, name string, source sourceJSON) {
	if source.Source.Status != snapshot.Failed && source.Source.Identity != "" {
		s.Sources[kind][name] = source.Source.Identity
	}
	if source.Server.ClusterID != "" { // another database may answer at the same address
		s.Sources[kind][name+"/cluster"] = source.Server.ClusterID
	}
	tables := map[string]any{}
	for table, relation := range source.Relations {
		if !relation.Partition { // partitions come and go, and follow their parent
			zeroLines(relation.Declared)
			tables[table] = relation.Declared
		}
	}
	if len(tables) > 0 {
		s.Tables[name] = tables
	}
}

func zeroLines(value any) {
	object, _ := value.(map[string]any)
	if _, isNumber := object[LineKey].(float64); isNumber { // a table or column may be named line too
		object[LineKey] = 0.0
	}
	for _, child := range object {
		zeroLines(child)
	}
}
