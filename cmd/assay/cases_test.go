package main

import (
	"cmp"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"

	"assay/internal/pgtest"
)

// TestCases runs testdata/cases/CONTROL.txtar. A case is a folder: `expect` holds the right status and the reason,
// and setup.sql builds the database. Where there is a then.sql, assay runs before and after it.
func TestCases(t *testing.T) {
	server := pgtest.New(t)
	t.Setenv("CASE_DSN", server.DSN("auditor"))
	var version int
	require.NoError(t, server.Connect(t, "postgres").QueryRow(t.Context(), "SELECT current_setting('server_version_num')::int").Scan(&version))
	archives, _ := filepath.Glob("testdata/cases/*.txtar")
	require.NotEmpty(t, archives)
	for _, path := range archives {
		control := strings.TrimSuffix(filepath.Base(path), ".txtar")
		for name, files := range readCases(t, path) {
			t.Run(control+"/"+name, func(t *testing.T) {
				expect := files["expect"]
				if version >= 160000 {
					expect = cmp.Or(files["expect-from-16"], expect)
				}
				w, args := newWorkspace(t, files), []string{"--as-of", "2026-06-01T00:00:00Z"}
				if files["setup.sql"] != "" {
					server.Setup(t, files["setup.sql"])
				}
				if files["then.sql"] != "" {
					w.control(control)
					require.NoError(t, server.Exec(files["then.sql"]))
					args = nil
				}
				statuses, why, _ := strings.Cut(expect, "\n")
				got := w.control(control, args...)
				assert.Contains(t, strings.Split(statuses, "|"), string(got.Status), "%s%+v", why, got.Findings)
			})
		}
	}
}

func readCases(t *testing.T, path string) map[string]map[string]string {
	archive, err := txtar.ParseFile(path)
	require.NoError(t, err)
	cases, shared := map[string]map[string]string{}, ""
	for _, file := range archive.Files {
		name, rest, nested := strings.Cut(file.Name, "/")
		if !nested {
			shared = string(file.Data)
			continue
		}
		if cases[name] == nil {
			cases[name] = map[string]string{}
		}
		cases[name][rest] = string(file.Data)
	}
	for _, files := range cases {
		files["assay.hcl"] = cmp.Or(files["assay.hcl"], shared)
	}
	return cases
}
