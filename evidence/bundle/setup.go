package bundle

import (
	"encoding/json"
	"fmt"

	"assay/internal/snapshot"
)

// Setup is what a run was told to test, and where it looked. It is read from the snapshot without its Go types,
// so that it covers every setting and kind of source, those of other versions of assay too.
type Setup struct {
	Config  map[string]any    // without the lines at which things were written
	Sources map[string]string // KIND/NAME to the identity of what was read
}

// ParseSetup reads snapshot.json.
func ParseSetup(snapshotJSON []byte) (*Setup, error) {
	var parts map[string]json.RawMessage
	setup := &Setup{Sources: map[string]string{}}
	err := json.Unmarshal(snapshotJSON, &parts)
	if err == nil {
		err = json.Unmarshal(parts["config"], &setup.Config)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", SnapshotFile, err)
	}
	dropLines(setup.Config)
	for kind := range setup.Config {
		var sources map[string]struct{ Source snapshot.Source }
		if json.Unmarshal(parts[kind], &sources) != nil {
			continue // these blocks are not sources
		}
		for name, read := range sources {
			if read.Source.Status != snapshot.Failed && read.Source.Identity != "" {
				setup.Sources[kind+"/"+name] = read.Source.Identity
			}
		}
	}
	return setup, nil
}

func dropLines(value any) {
	object, _ := value.(map[string]any)
	if _, isNumber := object["line"].(float64); isNumber { // a table or column may be named line too
		delete(object, "line")
	}
	for _, child := range object {
		dropLines(child)
	}
}
