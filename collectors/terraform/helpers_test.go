package terraform_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/collectors"
	"assay/collectors/terraform"
	"assay/internal/config"
	"assay/internal/snapshot"
)

// files is a folder's contents, by path.
type files map[string]string

func (f files) write(t testing.TB) string {
	dir := t.TempDir()
	for name, content := range f {
		path := filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, []byte(content), 0o644))
	}
	return dir
}

// collect reads the folder as a source with the given settings. An ask is a type and its attributes, between spaces.
func collect(t testing.TB, dir, settings string, asks ...string) *snapshot.Terraform {
	if !strings.Contains(settings, "path") {
		settings += "\npath = \".\""
	}
	cfg, err := config.Parse([]byte("system \"s\" {}\nterraform \"infra\" {\n"+settings+"\n}\n"), filepath.Join(dir, "assay.hcl"))
	require.NoError(t, err)
	job := &collectors.Job{Config: cfg}
	for _, ask := range asks {
		words := strings.Fields(ask)
		job.Plan.Resources = append(job.Plan.Resources, snapshot.ResourceAsk{Type: words[0], Attributes: words[1:]})
	}
	return terraform.Collect(t.Context(), job, cfg.Terraform["infra"])
}

func asJSON(t testing.TB, v any) string {
	text, err := json.Marshal(v)
	require.NoError(t, err)
	return string(text)
}

// plain is the value as JSON gives it back, with "?" for each cause.
func plain(t testing.TB, v any) any {
	var decoded any
	require.NoError(t, json.Unmarshal([]byte(asJSON(t, v)), &decoded))
	var blur func(v any)
	blur = func(v any) {
		switch v := v.(type) {
		case []any:
			for _, element := range v {
				blur(element)
			}
		case map[string]any:
			for key, element := range v {
				if blur(element); key == "$unknown" {
					v[key] = "?"
				}
			}
		}
	}
	blur(decoded)
	return decoded
}

// requireFacts compares with JSON in which ? stands for an unknown value, and ! for a redacted one.
func requireFacts(t testing.TB, want string, got any) {
	t.Helper()
	want = strings.NewReplacer(`"?"`, `"?"`, `?`, `{"$unknown": "?"}`, `!`, `{"$unknown": "?", "$redacted": true}`).Replace(want)
	require.JSONEq(t, want, asJSON(t, plain(t, got)))
}

func ref(id, attribute string) string {
	quoted, _ := json.Marshal(id)
	return `{"$unknown": "?", "$ref": ` + string(quoted) + `, "$attr": "` + attribute + `"}`
}

func valuesOf(source *snapshot.Terraform) map[string]snapshot.Values {
	values := map[string]snapshot.Values{}
	for _, resources := range source.Resources {
		for id, resource := range resources {
			values[id] = resource.Values
		}
	}
	return values
}

func causes(source *snapshot.Terraform) string {
	var all []string
	for _, problem := range source.Source.Problems {
		all = append(all, problem.Cause)
	}
	return strings.Join(all, "\n")
}
