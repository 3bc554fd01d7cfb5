//go:build external

package terraform_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assay/internal/snapshot"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the first seed of the comparison with OpenTofu")
	seeds     = flag.Uint64("seeds", 2, "how many generated root modules to compare with OpenTofu")
)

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

func revealed(source *snapshot.Terraform) map[string]snapshot.Values {
	if source.Revealed != nil {
		return valuesOf(source.Revealed)
	}
	return valuesOf(source)
}

// The values after apply are the plan's where that knows them, and also test what assay says of the rest.
func TestKnownValuesAreOpenTofus(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			root, expressions := generated(seed, 300)
			dir := root.write(t)
			truth := planAndApply(t, dir)
			truth.written = expressions
			assert.NotContains(t, asJSON(t, truth.compare(t, dir, ".")), canary)
			root["generated.tf"] = truth.withoutTry()
			assert.NotContains(t, asJSON(t, truth.compare(t, root.write(t), ".")), canary)

			truth.dropsEmpty = true
			for _, path := range []string{"plan.json", "state.json", "raw.json"} {
				truth.compare(t, dir, path) // these show what OpenTofu itself takes for sensitive
			}
		})
	}
}

// withoutTry writes the generated resources again, with each expression that succeeds left bare: there assay is bolder.
func (o opentofu) withoutTry() string {
	var resources strings.Builder
	for id, expression := range o.written {
		if o.applied[id]["input"] == "failed" {
			resources.WriteString(generatedResource(id, `"failed"`))
		} else {
			resources.WriteString(generatedResource(id, "["+expression+"]"))
		}
	}
	return resources.String()
}

func (o opentofu) compare(t *testing.T, dir, path string) *snapshot.Terraform {
	source := collect(t, dir, fmt.Sprintf("path = %q", path), "terraform_data input")
	require.Empty(t, causes(source), path)
	values, planKnows, bothKnow := revealed(source), 0, 0
	require.Len(t, values, len(o.applied), path)
	for id, actual := range o.applied {
		claimed, late := plain(t, values[id]["input"]), usesLate.MatchString(o.written[id])
		o.untyped, o.sets = late && path == ".", makesSet.MatchString(o.written[id])
		agreed := o.agrees(map[string]any{"input": claimed}, map[string]any{"input": actual["input"]}) ||
			o.planned[id] != nil && o.agrees(claimed, o.planned[id])
		assert.True(t, agreed, "%s in %s: %s\nassay:    %s\nOpenTofu: %s",
			id, path, o.written[id], asJSON(t, claimed), asJSON(t, actual["input"]))
		if reflect.DeepEqual(o.planned[id], actual["input"]) && !late {
			if planKnows++; !strings.Contains(asJSON(t, claimed), "$unknown") {
				bothKnow++
			}
		}
	}
	t.Logf("%s: assay knows %d of the %d values that the plan knows", path, bothKnow, planKnows)
	assert.Greater(t, bothKnow, planKnows*8/10, "unknown is always right, and of no use")
	return source
}

var (
	usesLate = regexp.MustCompile(`var\.late|local\.partly`)
	makesSet = regexp.MustCompile(`(toset|set[a-z]+)\(`)
)

func TestEveryFormatHidesWhatIsSensitive(t *testing.T) {
	root, _ := generated(1, 0)
	root["secret.tf"] = `resource "terraform_data" "secret" { input = { a = [var.hidden], b = "open" } }`
	dir := root.write(t)
	planAndApply(t, dir)
	for _, path := range []string{".", "plan.json", "state.json", "raw.json"} {
		source := collect(t, dir, fmt.Sprintf("path = %q", path), "terraform_data input")
		requireFacts(t, `{"input": {"a": [!], "b": "open"}}`, valuesOf(source)["terraform_data.secret"])
	}
}

func TestATargetedPlanIsPartial(t *testing.T) {
	problems := func(dir string, flags ...string) string {
		tofu(t, dir, append([]string{"plan", "-out=plan.bin"}, flags...)...)
		require.NoError(t, os.WriteFile(filepath.Join(dir, "plan.json"), tofu(t, dir, "show", "-json", "plan.bin"), 0o644))
		return causes(collect(t, dir, `path = "plan.json"`, "terraform_data input"))
	}
	const a = `resource "terraform_data" "a" {}` + "\n"
	fresh := files{"main.tf": a + `resource "terraform_data" "b" {}`}.write(t)
	assert.Contains(t, problems(fresh, "-target=terraform_data.a"), "leaves resources out")

	applied := files{"main.tf": a + `resource "terraform_data" "b" { count = 2 }`}.write(t)
	tofu(t, applied, "apply", "-auto-approve")
	assert.Contains(t, problems(applied, "-target=terraform_data.a"), "leaves resources out")
	assert.Empty(t, problems(applied))

	const moved = "moved {\n from = terraform_data.a\n to = terraform_data.c\n}\n" + `resource "terraform_data" "c" {}`
	require.NoError(t, os.WriteFile(filepath.Join(applied, "main.tf"), []byte(moved), 0o644))
	assert.Empty(t, problems(applied), "what is moved or destroyed is not left out")
}

// offline runs a program with no network: OpenTofu, Trivy and Checkov reach out whatever their flags say.
func offline(t testing.TB, program string, args ...string) *exec.Cmd {
	return exec.CommandContext(t.Context(), "unshare", append([]string{"-r", "-n", program}, args...)...)
}
