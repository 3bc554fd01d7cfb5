package terraform_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"assay/collectors"
	"assay/collectors/terraform"
	"assay/internal/config"
	"assay/internal/snapshot"
)

func expression(text string) files {
	return files{"main.tf": "resource \"probe\" \"p\" {\n v = try(" + text + ", 1)\n}"}
}

// chain makes each local from the one before, which the step calls @.
func chain(first, step string, length int) files {
	folder := expression(fmt.Sprint("local.l", length))
	var locals strings.Builder
	for i := range length {
		fmt.Fprintf(&locals, "l%d = %s\n", i+1, strings.ReplaceAll(step, "@", fmt.Sprint("local.l", i)))
	}
	folder["locals.tf"] = "locals {\nl0 = " + first + "\n" + locals.String() + "}"
	return folder
}

// nested makes each module call the next, some number of times.
func nested(depth, calls int) files {
	folder := files{fmt.Sprintf("m%d/main.tf", depth): probe}
	for i := range depth {
		for call := range calls {
			folder[fmt.Sprintf("m%d/main.tf", i)] += fmt.Sprintf("module \"c%d\" { source = \"../m%d\" }\n", call, i+1)
		}
	}
	return folder
}

func TestPastALimitComesARefusal(t *testing.T) {
	const deep = 20_000
	bomb := "a0: &a0 [x]\\n"
	for i := range 40 {
		bomb += fmt.Sprintf("a%d: &a%d [*a%d, *a%d]\\n", i+1, i+1, i, i)
	}
	for name, c := range map[string]struct {
		files files
		want  string
	}{
		"count":           {files{"a.tf": `resource "probe" "p" { count = 1000000000 }`}, "more than 500000 instances"},
		"module count":    {files{"a.tf": "module \"m\" {\nsource = \"./m\"\ncount = 1e30\n}", "m/a.tf": probe}, "more than 500000 instances"},
		"module fan":      {nested(30, 2), "module calls"},
		"module depth":    {nested(60, 1), "modules nest deeper"},
		"module cycle":    {files{"a/a.tf": `module "m" { source = "../b" }`, "b/b.tf": `module "m" { source = "../a" }`}, "in a cycle"},
		"range":           {expression(`range(1000000000)`), "range gives more"},
		"setproduct":      {expression(`setproduct(range(1000), range(1000), range(1000))`), "more than 1000000 elements"},
		"format":          {expression(`format("%999999999d", 1)`), "a text is longer"},
		"indent":          {expression(`indent(1000000000, "\n")`), "a text is longer"},
		"number":          {expression(`"${1e99999999}s"`), "a number is beyond"},
		"number in text":  {expression(`"1e99999999" % 7`), "a number is beyond"},
		"yaml aliases":    {expression(`yamldecode("` + bomb + `")`), "more than 1000000 values"},
		"json depth":      {expression(`jsondecode(format("%s", replace(format("%9999s", ""), " ", "[")))`), "nests deeper"},
		"doubled text":    {chain(`"x"`, `"${@}${@}"`, 60), "a text is longer"},
		"doubled unknown": {chain(`var.undeclared`, `"${@}${@}"`, 60), "more than 1000000 elements"},
		"counts multiplied": {files{
			"a.tf": "module \"m\" {\nsource = \"./m\"\ncount = 1000\n}", "m/a.tf": `resource "probe" "p" { count = 100000 }`,
		}, "more than 500000 instances"},
		"doubled list":   {chain(`1`, `[@, @]`, 60), "more than 1000000 elements"},
		"squared text":   {chain(`"xx"`, `replace(@, "x", @)`, 9), "a text is longer"},
		"squared number": {chain(`2`, `@ * @`, 60), "a number is beyond"},
		"deep value":     {chain(`1`, `[@]`, 300), "nests deeper"},
		"long chain":     {chain(`1`, `@`, deep), "nest deeper"},
		"long sum":       {expression(strings.Repeat("1+", deep) + "1"), "nest deeper"},
		"brackets":       {expression(strings.Repeat("[", deep)), "nested too deeply"},
		"negations":      {expression(strings.Repeat("!\n", deep) + "true"), "nested too deeply"},
		"conditionals":   {expression(strings.Repeat("a ? 1 : ", deep) + "1"), "nested too deeply"},
		"splats":         {expression("a" + strings.Repeat("[*]", deep)), "nested too deeply"},
		"directives":     {expression(`"` + strings.Repeat("%{if a}", deep) + `"`), "nested too deeply"},
		"json file":      {files{"a.tf.json": strings.Repeat("[", deep)}, "nests too deeply"},
		"template loop":  {files{"a.tf": `resource "probe" "p" { v = templatefile("t", {}) }`, "t": `${templatefile("t", {})}`}, "templates nest"},
	} {
		t.Run(name, func(t *testing.T) {
			source := collect(t, c.files.write(t), "", "probe v")
			assert.Contains(t, causes(source), c.want)
			assert.Empty(t, source.Resources)
		})
	}
}

func TestEndlessWorkIsRefused(t *testing.T) {
	dir := chain(`range(1000)`, `[for a in @ : [for b in @ : [for c in @ : c if a < 0 && b < 0]]]`, 1).write(t)
	assert.Contains(t, causes(collect(t, dir, "", "probe v")), "evaluation takes more than")
}

func TestWorkThatIsTheSameForEachInstanceIsDoneOnce(t *testing.T) {
	dir := files{"main.tf": `
		resource "store" "s" { count = 6000 }
		resource "probe" "p" {
		  count = 6000
		  v     = [element(store.s[*].id, count.index), [for s in store.s : s.arn][count.index]]
		}`}.write(t)
	source := collect(t, dir, "", "probe v")
	assert.Empty(t, causes(source))
	requireFacts(t, `[`+ref("store.s[5999]", "id")+`, `+ref("store.s[5999]", "arn")+`]`, valuesOf(source)["probe.p[5999]"]["v"])
}

func TestLongCollectionsConvertLikeShortOnes(t *testing.T) {
	dir := files{"m/main.tf": `
		variable "rows" { type = object({ all = map(object({ n = string, d = optional(number, 7) })) }) }
		output "row" { value = var.rows.all["999"] }`, "main.tf": `
		locals { long = flatten([for a in range(20) : range(1000)]) }
		module "m" {
		  source = "./m"
		  rows   = { all = { for i, n in local.long : i => { n = n } } }
		}
		resource "probe" "p" {
		  v = [module.m.row, length(toset(local.long)), tolist(concat(["a"], local.long))[2],
		    (true ? local.long : ["a"])[1], try(tomap(local.long), 0)]
		}`}.write(t)
	requireFacts(t, `{"probe.p": {"v": [{"n": "999", "d": 7}, 1000, "1", "1", ?]}}`, valuesOf(collect(t, dir, "", "probe v")))
}

func TestAStoppedRunIsNotComplete(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	stop()
	job := &collectors.Job{
		Config: &config.Config{Dir: files{"main.tf": probe}.write(t)},
		Plan:   snapshot.Plan{Resources: []snapshot.ResourceAsk{{Type: "probe", Attributes: []string{"v"}}}},
	}
	assert.Contains(t, causes(terraform.Collect(ctx, job, &config.Terraform{Path: "."})), "the run was stopped")
}

// No generated expression may trip a panic in cty, which would cost its whole root module, or show the sensitive variable.
func TestGeneratedCodeIsEvaluatedAndKeepsItsSecret(t *testing.T) {
	for seed := range uint64(5) {
		root, _ := generated(seed, 500)
		source := collect(t, root.write(t), "", "terraform_data input")
		assert.Empty(t, causes(source))
		assert.NotContains(t, asJSON(t, source), canary)
		assert.Contains(t, asJSON(t, source.Revealed), canary)
	}
}

func FuzzCollect(f *testing.F) {
	root, _ := generated(1, 5)
	f.Add(uint8(0), root["generated.tf"])
	f.Add(uint8(0), surroundings+`resource "probe" "p" { v = local.mixed }`)
	f.Add(uint8(1), root["extra.tf.json"])
	f.Add(uint8(2), root["b.auto.tfvars"])
	for _, export := range []string{plan, stateJSON, rawState} {
		f.Add(uint8(3), export)
	}
	f.Fuzz(func(t *testing.T, kind uint8, content string) {
		name, path := []string{"fuzzed.tf", "fuzzed.tf.json", "z.auto.tfvars", "export.json"}[kind%4], "."
		if name == "export.json" {
			path = name
		}
		dir := files{
			name: content, "main.tf": generatedRoot, "child/main.tf": generatedChild, "b.auto.tfvars": root["b.auto.tfvars"],
		}.write(t)
		source := collect(t, dir, fmt.Sprintf("path = %q", path), "terraform_data input", "probe v rule", "link bucket rule", "aws_s3_bucket bucket")
		assert.NotContains(t, causes(source), "could not be evaluated")
		assert.Equal(t, len(source.Source.Problems) == 0, source.Source.Status == snapshot.Complete)
		asJSON(t, source)
	})
}
