package bundle

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"assay/internal/verdict"
)

// Format is the version of the bundles that this assay writes.
const Format = 1

// Run is the signed predicate of a run's bundle: its place in the chain, and what a period needs at a glance.
type Run struct {
	Format   int       `json:"format"`
	System   string    `json:"system"`
	Sequence int       `json:"sequence"`           // from 1
	Previous string    `json:"previous,omitempty"` // the SHA-256 of the bundle file before it
	Time     time.Time `json:"time"`               // when it ran, by the runner's clock, even with --as-of
	Signed   time.Time `json:"signed"`
	Partial  string    `json:"partial,omitempty"` // why it earns no coverage of a period
	Tool     string    `json:"tool"`
	Origin   Origin    `json:"origin,omitzero"`

	Status   verdict.Status            `json:"status"`
	Controls map[string]verdict.Status `json:"controls"`
	Disabled []string                  `json:"disabled,omitempty"` // controls that were switched off, not tested
	Sources  map[string]string         `json:"sources"`            // KIND/NAME to what was read

	// Runs with equal digests need not be unpacked to be compared.
	Config   string `json:"config"`
	Pack     string `json:"pack"`
	Findings string `json:"findings"`
}

// Run returns the predicate of a run's bundle.
func (b *Bundle) Run() (*Run, error) {
	if b.Type() != RunType {
		return nil, fmt.Errorf("it is not the bundle of a run, but %q", b.Type())
	}
	var run Run
	if err := b.Predicate(&run); err != nil {
		return nil, err
	}
	if run.Format != Format {
		return nil, fmt.Errorf("it has format %d, and this assay reads format %d; upgrade assay", run.Format, Format)
	}
	if run.Sequence < 1 || (run.Sequence == 1) != (run.Previous == "") {
		return nil, errors.New("its statement gives no valid place in a chain")
	}
	return &run, nil
}

// Describe makes the predicate for a run's files. The chain adds its place.
func Describe(results *verdict.Results, files map[string][]byte, tool string, origin Origin) (*Run, error) {
	setup, err := ParseSetup(files[SnapshotFile])
	if err != nil {
		return nil, err
	}
	config, err := json.Marshal(setup)
	if err != nil {
		return nil, err
	}
	run := &Run{
		Format: Format, System: results.System, Time: results.Now.UTC(), Signed: time.Now().UTC(), Tool: tool, Origin: origin,
		Status: results.Status, Controls: map[string]verdict.Status{}, Sources: map[string]string{},
		Config: Digest(config), Pack: Digest(DigestsOf(files).Under(PackFolder).Checksums()),
	}
	for kind, sources := range setup.Sources {
		for name, identity := range sources {
			run.Sources[kind+"/"+name] = identity
		}
	}
	switch {
	case results.AsOf:
		run.Time, run.Partial = run.Signed, "--as-of "+results.Now.UTC().Format(time.RFC3339)
	case !results.Full():
		run.Partial = "--only " + strings.Join(results.Only, ",")
	case origin.Trigger == pullRequest:
		run.Partial = "a pull request"
	}
	var findings []byte
	for _, control := range results.Controls {
		run.Controls[control.ID] = control.Status
		if control.Disabled != "" {
			run.Disabled = append(run.Disabled, control.ID)
		}
		for _, finding := range control.Findings {
			findings = fmt.Appendln(findings, control.ID, finding.ID, finding.Status, finding.Waiver)
		}
	}
	for _, waiver := range results.Waivers {
		findings = fmt.Appendln(findings, waiver.Name, waiver.State)
	}
	run.Findings = Digest(findings)
	return run, nil
}
