//go:build external

package terraform_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// offline runs a program with no network: OpenTofu, Trivy and Checkov reach out whatever their flags say.
func offline(t testing.TB, program string, args ...string) *exec.Cmd {
	return exec.CommandContext(t.Context(), "unshare", append([]string{"-r", "-n", program}, args...)...)
}

func tofu(t *testing.T, dir string, args ...string) []byte {
	var stderr bytes.Buffer
	command := offline(t, "tofu", args...)
	command.Dir, command.Stderr = dir, &stderr
	command.Env = append(os.Environ(), "TF_CLI_CONFIG_FILE="+os.DevNull, "TF_CLI_ARGS=-no-color")
	out, err := command.Output()
	require.NoError(t, err, stderr.String())
	return out
}

// opentofu is what OpenTofu says of each resource: a value before apply and after, and the id that it got.
type opentofu struct {
	written map[string]string // the generated expressions
	planned map[string]any
	applied map[string]map[string]any
	// dropsEmpty allows for a plan or a state, in which an empty attribute is one that nobody set.
	dropsEmpty bool
	// untyped allows for a number or boolean that becomes a text in Terraform, by the type of a value that assay was not told.
	untyped bool
	// sets allows for a set with unknown members, which have no place in its order yet.
	sets bool
}

func isEmpty(v any) bool {
	return v == "" || reflect.DeepEqual(v, []any{}) || reflect.DeepEqual(v, map[string]any{})
}

func planAndApply(t *testing.T, dir string) opentofu {
	tofu(t, dir, "get")
	const late = "-var-file=late.tfvars"
	tofu(t, dir, "plan", late, "-out=plan.bin")
	plan := tofu(t, dir, "show", "-json", "plan.bin")
	// OpenTofu's own guesses about unknown values can fail an apply, so the ids are made first.
	tofu(t, dir, "apply", late, "-auto-approve", "-state=raw.json", "-target=terraform_data.seed", "-target=terraform_data.many",
		"-target=terraform_data.keyed", "-target=module.child")
	tofu(t, dir, "apply", late, "-auto-approve", "-state=raw.json")
	state := tofu(t, dir, "show", "-json", "raw.json")
	require.NoError(t, os.WriteFile(filepath.Join(dir, "plan.json"), plan, 0o644))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "state.json"), state, 0o644))

	type module struct {
		Resources []struct {
			Address string
			Values  map[string]any
		}
		Children []json.RawMessage `json:"child_modules"`
	}
	var read func(text json.RawMessage, into map[string]map[string]any)
	read = func(text json.RawMessage, into map[string]map[string]any) {
		var m module
		require.NoError(t, json.Unmarshal(text, &m))
		for _, resource := range m.Resources {
			into[resource.Address] = resource.Values
		}
		for _, child := range m.Children {
			read(child, into)
		}
	}
	var both struct {
		Planned map[string]json.RawMessage `json:"planned_values"`
		Values  map[string]json.RawMessage
	}
	require.NoError(t, json.Unmarshal(plan, &both))
	require.NoError(t, json.Unmarshal(state, &both))
	result, planned := opentofu{planned: map[string]any{}, applied: map[string]map[string]any{}}, map[string]map[string]any{}
	read(both.Planned["root_module"], planned)
	read(both.Values["root_module"], result.applied)
	for address, values := range planned {
		result.planned[address] = values["input"]
	}
	return result
}

// agrees reports whether all that a recorded value claims is true of the real one, its references included.
func (o opentofu) agrees(claimed, actual any) bool {
	switch claimed := claimed.(type) {
	case []any:
		list, ok := actual.([]any)
		if ok && o.sets && strings.Contains(fmt.Sprint(claimed), "$unknown") && o.sameMembers(claimed, list) {
			return true
		}
		for i := 0; ok && i < min(len(list), len(claimed)); i++ {
			ok = o.agrees(claimed[i], list[i])
		}
		return ok && len(list) == len(claimed)
	case map[string]any:
		if claimed["$unknown"] != nil {
			return o.describes(claimed, actual)
		}
		object, ok := actual.(map[string]any)
		for _, side := range []map[string]any{claimed, object} {
			for key := range side {
				ok = ok && (o.agrees(claimed[key], object[key]) || o.dropsEmpty && claimed[key] == nil && isEmpty(object[key]))
			}
		}
		return ok
	}
	return claimed == actual || o.untyped && claimed != nil && fmt.Sprint(claimed) == actual
}

func (o opentofu) sameMembers(claimed, actual []any) bool {
	for _, member := range claimed {
		if !slices.ContainsFunc(actual, func(other any) bool { return o.agrees(member, other) }) {
			return false
		}
	}
	return len(actual) <= len(claimed)
}

func (o opentofu) describes(marker map[string]any, actual any) bool {
	text, _ := actual.(string)
	if id, ok := marker["$ref"].(string); ok {
		return reflect.DeepEqual(o.applied[id][marker["$attr"].(string)], actual)
	}
	if document, ok := marker["$json"]; ok {
		var decoded any
		return json.Unmarshal([]byte(text), &decoded) == nil && o.agrees(document, decoded)
	}
	parts, _ := marker["$parts"].([]any)
	for _, part := range parts {
		if inner, ok := part.(map[string]any); ok && inner["$ref"] != nil {
			part = o.applied[inner["$ref"].(string)][inner["$attr"].(string)]
		}
		if known, ok := part.(string); ok && !strings.Contains(text, known) {
			return false
		}
	}
	return true
}
