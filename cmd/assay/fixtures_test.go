package main

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assay/fixtures"
	"assay/internal/pgtest"
	"assay/internal/verdict"
)

// installFixture sets a sound system up, and takes the baseline that some controls compare with.
func installFixture(t testing.TB, name string, server *pgtest.Server) (*workspace, *fixtures.System) {
	w := newWorkspace(t, nil)
	system, err := fixtures.Install(name, w.dir, server)
	require.NoError(t, err)
	// In the file, and not in the environment, so that systems can be tested side by side.
	direct := fixtures.Edit{File: "assay.hcl", Replace: `env("ASSAY_DEMO_DSN")`, With: strconv.Quote(system.DSN())}
	require.NoError(t, system.Plant(fixtures.Fault{Edits: []fixtures.Edit{direct}}))
	require.NotEqual(t, verdict.Fail, w.results().Status, "the baseline")
	return w, system
}

// notGreen gives the status of each control that failed or is unknown, and their findings to explain it.
func notGreen(results *verdict.Results) (statuses map[string]verdict.Status, findings string) {
	statuses = map[string]verdict.Status{}
	for _, control := range results.Controls {
		if control.Status == verdict.Fail || control.Status == verdict.Unknown {
			statuses[control.ID] = control.Status
			for _, finding := range control.Findings {
				findings += "\n" + control.ID + " " + finding.Subject + ": " + finding.Message
			}
		}
	}
	return statuses, findings
}

func assertRed(t *testing.T, results *verdict.Results, controls ...string) {
	t.Helper()
	want := map[string]verdict.Status{}
	for _, id := range controls {
		want[id] = verdict.Fail
	}
	got, findings := notGreen(results)
	assert.Equal(t, want, got, findings)
}

func TestFixtures(t *testing.T) {
	require.NotEmpty(t, fixtures.Names())
	for _, name := range fixtures.Names() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			testFixture(t, name, pgtest.New(t))
		})
	}
}

func testFixture(t *testing.T, name string, server *pgtest.Server) {
	t.Run("sound", func(t *testing.T) {
		w, _ := installFixture(t, name, server)
		assertRed(t, w.results())
		for _, args := range [][]string{
			{"replay", w.bundles()[1], "--key", w.pub}, {"judge", w.bundles()[1], "-c", w.path("assay.hcl")},
			{"lint", "-c", w.path("assay.hcl")}, {"test", "-c", w.path("assay.hcl")},
		} {
			done := w.assay(args...)
			assert.Zero(t, done.exit, done.stdout+done.stderr)
		}
	})
	faults, err := fixtures.Faults(name)
	require.NoError(t, err)
	for _, fault := range faults {
		t.Run(fault.Name, func(t *testing.T) {
			require.NotEmpty(t, fault.Expect)
			w, system := installFixture(t, name, server)
			require.NoError(t, system.Plant(fault))
			assertRed(t, w.results(), fault.Expect...)
		})
	}
}
