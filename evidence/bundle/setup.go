package bundle

import (
	"fmt"

	"github.com/go-json-experiment/json" // it passes over what is not wanted several times faster than encoding/json
	"github.com/go-json-experiment/json/jsontext"

	"assay/internal/snapshot"
)

// Setup is what a run was told to test, and where it looked. It is read from the snapshot without the Go types of
// the settings, so that it covers every one of them, those of other versions of assay too.
type Setup struct {
	Config map[string]any `json:"config"` // with every line number 0
	// Tables holds the settings that governed each table, by database. A COMMENT can change them, with no commit.
	Tables map[string]map[string]any `json:"tables"`
	// Sources holds the identity of what was read, by kind and name. One that could not be read is left out.
	Sources map[string]map[string]string `json:"-"`
}

// LineKey holds the line at which a block was written. Only blocks have it.
const LineKey = "line"

// sourceJSON is the part of a source that a Setup needs. Only a database has more than the first field.
type sourceJSON struct {
	Source struct {
		Status   snapshot.Completeness `json:"status"`
		Identity string                `json:"identity"`
	} `json:"source"`
	Server struct {
		ClusterID string `json:"cluster_id"`
	} `json:"server"`
	Relations map[string]struct {
		Partition bool `json:"partition"`
		Declared  any  `json:"declared"`
	} `json:"relations"`
}

// ParseSetup reads snapshot.json.
func ParseSetup(snapshotJSON []byte) (*Setup, error) {
	lenient := json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	var parts struct {
		Config map[string]any            `json:"config"`
		Others map[string]jsontext.Value `json:",inline"`
	}
	if err := json.Unmarshal(snapshotJSON, &parts, lenient); err != nil {
		return nil, fmt.Errorf("%s: %w", SnapshotFile, err)
	}
	zeroLines(parts.Config)
	setup := &Setup{Config: parts.Config, Tables: map[string]map[string]any{}, Sources: map[string]map[string]string{}}
	for kind := range setup.Config {
		if parts.Others[kind] == nil {
			continue // blocks of this kind are not sources
		}
		var sources map[string]sourceJSON
		if err := json.Unmarshal(parts.Others[kind], &sources, lenient); err != nil {
			return nil, fmt.Errorf("%s: %s: %w", SnapshotFile, kind, err)
		}
		setup.Sources[kind] = map[string]string{}
		for name, source := range sources {
			setup.add(kind, name, source)
		}
	}
	return setup, nil
}

// Identities gives what was read, by KIND/NAME.
func (s *Setup) Identities() map[string]string {
	identities := map[string]string{}
	for kind, sources := range s.Sources {
		for name, identity := range sources {
			identities[kind+"/"+name] = identity
		}
	}
	return identities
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
