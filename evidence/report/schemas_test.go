//go:build schemas

package report

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/require"
)

func TestAgainstTheOfficialSchemas(t *testing.T) {
	oscal, sarif := officialSchema(t, "oscal_assessment-results_schema-1.1.2.json"), officialSchema(t, "sarif-schema-2.1.0.json")
	for _, run := range awkwardRuns(t) {
		for schema, document := range map[*jsonschema.Schema][]byte{oscal: filesOf(t, run)["oscal.json"], sarif: written(t, SARIF, run)} {
			instance, err := jsonschema.UnmarshalJSON(bytes.NewReader(document))
			require.NoError(t, err)
			require.NoError(t, schema.Validate(instance))
		}
	}
}

// officialSchema compiles one of the schemas in ASSAY_SCHEMAS. The repository does not hold them.
func officialSchema(t *testing.T, name string) *jsonschema.Schema {
	text, err := os.ReadFile(filepath.Join(os.Getenv("ASSAY_SCHEMAS"), name))
	require.NoError(t, err, "set ASSAY_SCHEMAS to the absolute path of the folder that holds this file")
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	require.NoError(t, compiler.AddResource(name, withoutAnchors(t, text)))
	schema, err := compiler.Compile(name)
	require.NoError(t, err)
	require.Error(t, schema.Validate(map[string]any{}))
	return schema
}

// withoutAnchors refers to a schema's definitions by path. OSCAL's puts an $id beside a $ref, where draft 7 ignores it.
func withoutAnchors(t *testing.T, text []byte) any {
	var schema struct {
		Definitions map[string]struct {
			ID string `json:"$id"`
		}
	}
	require.NoError(t, json.Unmarshal(text, &schema))
	paths := labels{}
	for name, definition := range schema.Definitions {
		paths[definition.ID] = "#/definitions/" + name
	}
	reference := regexp.MustCompile(`"\$ref"\s*:\s*"(#[^/"]+)"`)
	text = reference.ReplaceAllFunc(text, func(match []byte) []byte {
		return []byte(`"$ref": "` + paths[string(reference.FindSubmatch(match)[1])] + `"`)
	})
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	require.NoError(t, err)
	return document
}
