package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/evidence/keys"
	"assay/internal/verdict"
)

// workspace is a user's folder, with a key and a place for bundles outside it.
type workspace struct {
	t        testing.TB
	dir, out string
	key, pub string
}

func newWorkspace(t testing.TB, files map[string]string) *workspace {
	t.Helper()
	home := t.TempDir()
	w := &workspace{t, filepath.Join(home, "project"), filepath.Join(home, "out"), filepath.Join(home, "test.key"), filepath.Join(home, "test.pub")}
	_, err := keys.Create(filepath.Join(home, "test"))
	require.NoError(t, err)
	for name, text := range files {
		w.write(name, text)
	}
	return w
}

func (w *workspace) path(name string) string { return filepath.Join(w.dir, name) }

func (w *workspace) write(name, text string) {
	require.NoError(w.t, os.MkdirAll(filepath.Dir(w.path(name)), 0o755))
	require.NoError(w.t, os.WriteFile(w.path(name), []byte(text), 0o644))
}

// outcome is what one command line did.
type outcome struct {
	exit           int
	stdout, stderr string
}

func (w *workspace) assay(args ...string) outcome {
	var stdout, stderr bytes.Buffer
	exit := execute(w.t.Context(), args, &stdout, &stderr)
	return outcome{exit, stdout.String(), stderr.String()}
}

// run is `assay run` on the workspace.
func (w *workspace) run(args ...string) outcome {
	return w.assay(append([]string{"run", "-c", w.path("assay.hcl"), "--out", w.out, "--key", w.key}, args...)...)
}

// results runs, and checks that the exit code agrees with what was printed.
func (w *workspace) results(args ...string) *verdict.Results {
	w.t.Helper()
	done := w.run(append(args, "--format", "json")...)
	var results verdict.Results
	require.NoError(w.t, json.Unmarshal([]byte(done.stdout), &results), done.stderr)
	want := map[verdict.Status]int{verdict.Fail: 1, verdict.Unknown: 3, verdict.NotApplicable: 3}[results.Status]
	require.Equal(w.t, want, done.exit, done.stderr)
	return &results
}

// control runs one control.
func (w *workspace) control(id string, args ...string) verdict.Control {
	w.t.Helper()
	return w.results(append(args, "--only", id)...).Controls[0]
}

func (w *workspace) bundles() []string {
	found, err := filepath.Glob(filepath.Join(w.out, "*.zip"))
	require.NoError(w.t, err)
	return found
}
