package terraform_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

const probe = "variable \"v\" { default = \"default\" }\nresource \"probe\" \"p\" { v = var.v }\n"

func TestValuesTakePrecedenceInOrder(t *testing.T) {
	folder, settings := files{"main.tf": probe, "ignored.tfvars": `v = "ignored"`}, ""
	winner := func() any { return valuesOf(collect(t, folder.write(t), settings, "probe v"))["probe.p"]["v"] }
	assert.Equal(t, "default", winner())
	for _, name := range []string{"terraform.tfvars", "terraform.tfvars.json", "a.auto.tfvars.json", "b.auto.tfvars", "named.tfvars"} {
		if folder[name] = `v = "` + name + `"`; strings.HasSuffix(name, ".json") {
			folder[name] = `{"v": "` + name + `"}`
		}
		settings = map[string]string{"named.tfvars": `var_files = ["named.tfvars"]`}[name]
		assert.Equal(t, name, winner())
	}
	settings += "\nvars = { v = \"vars\" }"
	assert.Equal(t, "vars", winner())
}

func TestVarsAndWorkspace(t *testing.T) {
	t.Setenv("ZONES", `["a", "b"]`)
	dir := files{"main.tf": `
		variable "zones" { type = list(string) }
		resource "probe" "p" { v = "${terraform.workspace}-${var.zones[1]}" }`}.write(t)
	source := collect(t, dir, "workspace = \"prod\"\nvars = { zones = env(\"ZONES\") }", "probe v")
	requireFacts(t, `{"probe.p": {"v": "prod-b"}}`, valuesOf(source))
}

func TestAnUnreadableFileOfValuesLeavesNoDefault(t *testing.T) {
	dir := files{"main.tf": probe, "terraform.tfvars": `v = "early"`, "z.auto.tfvars": `v = `}.write(t)
	requireFacts(t, `{"probe.p": {"v": ?}}`, valuesOf(collect(t, dir, "", "probe v")))
}
