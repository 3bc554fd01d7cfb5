package terraform_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
)

// grammar gives the forms of each kind of expression: text, number, boolean, list, map and any.
// <S> and the like stand for another expression. Many results fail to evaluate, which is as much of a test.
// Only OpenTofu is told var.late, so whatever assay says in spite of it must hold for any value.
var grammar = map[byte]struct{ leaves, forms []string }{
	'S': {
		[]string{
			`"a"`, `"b"`, `""`, `"7"`, `"true"`, `"Eu-West-1"`, `" a,b "`, `"é🙂"`, `var.text`, `var.hidden`, `var.shape.name`, `local.name`,
			`terraform_data.seed.id`, `terraform_data.seed.input`, `terraform_data.seed.output`, `terraform_data.many[1].id`,
			`module.child["a"].id`, `module.child["b"].whole.input`, `var.nothing`, `path.module`, `file("note.txt")`,
			`var.late.text`, `var.late.text`, `"${var.hidden}!"`,
		},
		[]string{
			`"${<S>}-${<N>}"`, `"${<A>}"`, `"%{ if <B> }y%{ else }${<S>}%{ endif }"`, `"%{ for i, x in <L> ~} ${i}=${x} %{ endfor }"`,
			`upper(<S>)`, `lower(<S>)`, `title(<S>)`, `trimspace(<S>)`, `trim(<S>, "a ")`, `trimprefix(<S>, <S>)`, `trimsuffix(<S>, <S>)`,
			`chomp(<S>)`, `strrev(<S>)`, `substr(<S>, <N>, <N>)`, `replace(<S>, <S>, <S>)`, `replace(<S>, "/([a-e])/", "$1$1")`,
			`regex("[a-z]+", <S>)`, `join(<S>, <L>)`, `format("%s/%03d", <S>, <N>)`, `format("%v", <A>)`, `indent(2, <S>)`,
			`tostring(<A>)`, `coalesce(<S>, <S>)`, `coalesce(<A>, <A>, <S>)`, `lookup(<M>, <S>, <S>)`, `element(<L>, <N>)`,
			`jsonencode(<A>)`, `yamlencode(<A>)`, `base64encode(<S>)`, `base64decode(base64encode(<S>))`, `urlencode(<S>)`, `md5(<S>)`,
			`sha1(<S>)`, `sha256(<S>)`, `sha512(<S>)`, `base64sha256(<S>)`, `uuidv5("dns", <S>)`, `basename(<S>)`, `dirname(<S>)`,
			`cidrsubnet("10.0.0.0/16", 4, <N>)`, `cidrhost("10.1.0.0/24", <N>)`, `cidrnetmask("10.0.0.0/${<N>}")`, `(<B> ? <S> : <S>)`,
			`timeadd("2026-01-01T00:00:00Z", "${<N>}h")`, `templatefile("note.tftpl", { x = <A> })`, `try(<M>.a, <S>)`,
			`"{\"k\": [\"${<S>}\", \"x${<S>}\"]}"`,
		},
	},
	'N': {
		[]string{
			`0`, `1`, `2`, `3`, `-1`, `1.5`, `30`, `"2"`, `var.number`, `var.shape.days`, `var.shape.inner.size`, `module.child["a"].days`,
			`var.late.number`,
		},
		[]string{
			`(<N> + <N>)`, `(<N> - <N>)`, `(<N> * <N>)`, `(<N> / 4)`, `(<N> % 3)`, `(-<N>)`, `abs(<N>)`, `ceil(<N>)`, `floor(<N>)`,
			`max(<N>, <N>)`, `min(<L>...)`, `signum(<N>)`, `pow(2, floor(min(<N>, 9)))`, `parseint(substr(<S>, 0, 8), 16)`, `length(<A>)`, `length(<L>)`,
			`sum(<L>)`, `sum([<N>, <N>])`, `index(<L>, <A>)`, `tonumber(<S>)`, `(<B> ? <N> : <N>)`, `lookup(<M>, "a", <N>)`,
			`timecmp("2026-01-01T00:00:00Z", timeadd("2026-01-01T00:00:00Z", "${<N>}h"))`,
		},
	},
	'B': {
		[]string{`true`, `false`, `"true"`, `var.flag`, `fileexists("note.txt")`, `fileexists("none.txt")`, `var.late.flag`},
		[]string{
			`(<A> == <A>)`, `(<S> != <S>)`, `(<L> == <L>)`, `(<A> == null)`, `(<S> != "")`, `(<N> < <N>)`, `(<N> >= <N>)`, `(<B> && <B>)`,
			`(<B> || <B>)`, `(!<B>)`, `can(<A>)`, `can(<M>.a)`, `contains(<L>, <A>)`, `startswith(<S>, <S>)`, `endswith(<S>, <S>)`,
			`strcontains(<S>, <S>)`, `alltrue([<B>, <B>])`, `anytrue([<B>, <B>])`, `alltrue(<L>)`, `tobool(<S>)`,
		},
	},
	'L': {
		[]string{
			`[]`, `["a", "b"]`, `[1, 2, 1]`, `var.list`, `var.set`, `var.shape.zones`, `var.rows`, `terraform_data.many[*].id`,
			`terraform_data.many[*].input`, `terraform_data.none[*].id`, `fileset(".", "note.*")`, `values(module.child)[*].days`,
			`var.late.list`, `[var.late.any, "a"]`, `local.partly`, `terraform_data.many[*].output`,
		},
		[]string{
			`[<S>, <S>]`, `[<A>, <A>]`, `[<N>]`, `[<M>, <M>]`, `[for x in <L> : x]`, `[for k, x in <M> : [k, x] if <B>]`,
			`[for x in <L> : <A> if x != <S>]`, `<L>[*]`, `(<A>)[*]`, `<L>[*].a`, `concat(<L>, <L>)`, `flatten([<L>, <A>])`, `flatten(<L>)`, `distinct(<L>)`,
			`compact(<L>)`, `reverse(<L>)`, `sort(<L>)`, `slice(<L>, 0, <N>)`, `chunklist(<L>, 2)`, `coalescelist(<L>, <L>)`, `keys(<M>)`,
			`values(<M>)`, `split(",", <S>)`, `regexall("[a-e]", <S>)`, `range(min(<N>, 4))`, `tolist(<L>)`, `toset(<L>)`, `setunion(<L>, <L>)`,
			`setintersection(<L>, <L>)`, `setsubtract(<L>, <L>)`, `setproduct(<L>, <L>)`, `formatlist("%s-%s", <L>, <S>)`,
			`matchkeys(<L>, ["a", "b"], <L>)`, `(<B> ? <L> : <L>)`, `(<B> ? <L> : [])`, `cidrsubnets("10.0.0.0/8", 2, <N>)`,
		},
	},
	'M': {
		[]string{
			`{}`, `{ a = 1 }`, `{ a = "x", b = "y" }`, `var.map`, `var.shape`, `var.rows[0]`, `local.mixed`, `module.child["a"].settings`,
			`var.late.map`, `{ a = var.late.any }`,
		},
		[]string{
			`{ a = <A>, b = <A> }`, `{ (<S>) = <A> }`, `{ a = <S> }`, `{ for x in <L> : x => <A> }`, `{ for k, x in <M> : <S> => x... }`,
			`{ for k, x in <M> : k => x if x != null }`, `merge(<M>, <M>)`, `merge(<M>, null)`, `merge([<M>, <M>]...)`, `tomap(<M>)`,
			`zipmap(["a", "b"], <L>)`, `transpose({ a = <L> })`, `(<B> ? <M> : <M>)`, `(<B> ? <M> : {})`,
			`{ for k, x in terraform_data.keyed : k => x.id }`, `{ for k, m in module.child : k => m.settings }`,
		},
	},
	'A': {
		[]string{`null`, `<S>`, `<S>`, `<N>`, `<B>`, `<L>`, `<M>`, `var.late.any`},
		[]string{
			`<S>`, `<N>`, `<B>`, `<L>`, `<M>`, `<L>[<N>]`, `<M>[<S>]`, `<M>.a`, `try(<A>, <A>)`, `one(<L>)`, `lookup(<M>, <S>)`, `(<B> ? <A> : <A>)`,
			`(<B> ? <A> : null)`, `jsondecode(jsonencode(<A>))`, `yamldecode(yamlencode(<A>))`, `sensitive(<A>)`, `coalesce(<A>, <A>)`,
			`lookup(terraform_data.seed, "input", <A>)`, `lookup(module.child["b"], "absent", <A>)`,
		},
	},
}

var placeholder = regexp.MustCompile(`<[SNBLMA]>`)

func randomExpression(random *rand.Rand, kind byte, depth int) string {
	choices := grammar[kind].forms
	if depth <= 0 || random.IntN(6) == 0 {
		choices = grammar[kind].leaves
	}
	return placeholder.ReplaceAllStringFunc(choices[random.IntN(len(choices))], func(hole string) string {
		return randomExpression(random, hole[1], depth-1)
	})
}

const canary = "c4nary"

func generatedResource(id, input string) string {
	kind, name, _ := strings.Cut(id, ".")
	return fmt.Sprintf("resource %q %q {\n  input = %s\n}\n", kind, name, input)
}

// generated is a root with a resource for each random expression, and all that those refer to.
func generated(seed uint64, count int) (files, map[string]string) {
	random := rand.New(rand.NewPCG(seed, 0))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	var resources strings.Builder
	expressions := map[string]string{}
	for i := range count {
		id := fmt.Sprint("terraform_data.e", i)
		expressions[id] = randomExpression(random, "SNBLMA"[random.IntN(6)], 1+random.IntN(3))
		resources.WriteString(generatedResource(id, "try(["+expressions[id]+`], "failed")`))
	}
	return files{
		"generated.tf": resources.String(), "main.tf": generatedRoot, "child/main.tf": generatedChild,
		"note.txt": "a note\n", "note.tftpl": "x is ${x}",
		"terraform.tfvars":   `text = "first"` + "\nnumber = " + pick(`"4"`, `2.5`) + "\nflag = " + pick(`true`, `"false"`),
		"a.auto.tfvars.json": pick(`{}`, `{"text": "second"}`, `{"text": 5, "list": ["b", "", "b"]}`),
		"b.auto.tfvars":      `shape = ` + pick(`{ name = "n" }`, `{ name = 1, days = null, zones = ["z"] }`, `{ name = "", inner = { size = "3" } }`),
		"late.tfvars": fmt.Sprintf("late = { text = %s, number = %s, flag = %s, list = %s, map = %s, any = %s }",
			pick(`"a"`, `""`, `"7"`), pick(`0`, `1`, `2`), pick(`true`, `false`), pick(`[]`, `["a", "b"]`, `[["a"], ["b", "c"]]`),
			pick(`{}`, `{ a = "b" }`, `{ a = [1], c = null }`), pick(`null`, `"a"`, `1`, `[]`, `["a", "b"]`, `{ a = "x" }`)),
		"late.tf": pick(`variable "late" {}`,
			`variable "late" { type = object({ text = string, number = number, flag = bool, list = list(any), map = any, any = any }) }`),
		"x_override.tf": pick(``, `locals { name = "overridden" }`, `variable "map" { default = { b = 2 } }`),
		"extra.tf.json": `{"resource": {"terraform_data": {"json": {"count": "${length(var.list)}",
			"input": {"at": "${count.index}", "text": "is ${var.text}", "list": [1, "${var.set}"]}}}}}`,
	}, expressions
}

const generatedRoot = `
variable "text"    { type = string }
variable "number"  { type = number }
variable "flag"    { type = bool }
variable "nothing" {
  type    = string
  default = null
}
variable "hidden" {
  default   = "` + canary + `"
  sensitive = true
}
variable "list" {
  type    = list(string)
  default = ["a", 2]
}
variable "set" {
  type    = set(string)
  default = ["b", "a", "b"]
}
variable "map" {
  type    = map(number)
  default = { a = "1", "7" = 7 }
}
variable "rows" {
  type    = list(object({ a = optional(string, "d"), b = optional(number) }))
  default = [{}, { a = "x", b = 1 }]
}
variable "shape" {
  type = object({
    name  = string
    days  = optional(number, 30)
    zones = optional(list(string), [])
    inner = optional(object({ size = optional(number, 8) }), {})
  })
}
locals {
  name   = "${var.text}-name"
  mixed  = { a = terraform_data.seed.id, b = "known" }
  partly = [var.late.list, ["b"]]
}
resource "terraform_data" "seed" { input = "sown" }
resource "terraform_data" "many" {
  count = 2
  input = count.index * var.number
}
resource "terraform_data" "none" { count = 0 }
resource "terraform_data" "keyed" {
  for_each = setunion(var.set, ["quo\"te", "$${x}"])
  input    = each.value
}
resource "terraform_data" "chained" {
  for_each = terraform_data.keyed
  input    = each.value.id
}
module "child" {
  source   = "./child"
  for_each = { a = null, b = 5 }
  days     = each.value
  parent   = terraform_data.seed
  seed_id  = terraform_data.seed.id
}
resource "terraform_data" "through" { input = module.child["a"].id }
`

const generatedChild = `
variable "days" {
  type     = number
  default  = 14
  nullable = false
}
variable "parent"  { type = object({ id = string, input = string }) }
variable "seed_id" { type = string }
resource "terraform_data" "this"   { input = "${var.parent.input}-${var.days}-${path.module}" }
resource "terraform_data" "linked" { input = var.seed_id }
output "id"       { value = terraform_data.this.id }
output "whole"    { value = terraform_data.this }
output "days"     { value = var.days }
output "settings" { value = { a = var.days, b = var.parent.id } }
`
