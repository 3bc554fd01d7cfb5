package terraform_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const surroundings = `
provider "aws" { region = "eu-west-1" }
variable "unset" {}
variable "text" { type = string }
variable "hidden" {
  default   = { days = 30 }
  sensitive = true
}
data "aws_region" "here" {}
data "remote" "thing" { name = "asked" }
data "remote" "found" { tags = { team = "a" } }
resource "store" "one" {
  name    = "written"
  nothing = null
  options = { a = 1 }
  block { a = 1 }
}
resource "store" "open" { name = "a-${var.unset}" }
resource "store" "two" { count = 2 }
resource "store" "none" { count = 0 }
resource "store" "maybe" { count = var.unset }
resource "store" "keyed" { for_each = toset(["k"]) }
locals {
  broken = { a = 1 }.b
  loop   = local.loop
  mixed  = { id = store.one.id, days = 7, owner = var.unset }
}
module "absent" { source = "example/absent/aws" }
`

func TestExpressions(t *testing.T) {
	one, arn := ref("store.one", "id"), ref("store.one", "arn")
	for expression, want := range map[string]string{
		// What is written is known, and what is not is a reference.
		`store.one.name`:                      `"written"`,
		`data.remote.thing.name`:              `"asked"`,
		`data.remote.found.tags`:              `?`,
		`data.aws_region.here.name`:           `"eu-west-1"`,
		`store.one.id`:                        one,
		`store.one.nothing`:                   ref("store.one", "nothing"),
		`store.open.name`:                     ref("store.open", "name"),
		`store.open.name != ""`:               `true`,
		`join("", store.one[*].id)`:           one,
		`local.mixed.id`:                      one,
		`"${store.one.id}"`:                   one,
		`try(store.none[0].id, store.one.id)`: one,
		`coalesce("", store.one.id, "x")`:     one,
		`lookup(store.one, "id", null)`:       one,
		`merge(local.mixed, { b = 1 }).id`:    one,
		`one(compact([store.one.id, ""]))`:    one,
		`element(concat(store.none[*].id, store.two[*].id, [""]), 1)`: ref("store.two[1]", "id"),
		`[for s in values(store.keyed) : s.arn]`:                      `[` + ref(`store.keyed["k"]`, "arn") + `]`,
		`store.one.id != null && store.one.arn != ""`:                 `true`,

		// What is made from a reference is not that reference.
		`join("", store.two[*].id)`:                    `?`,
		`lower(store.one.id)`:                          `?`,
		`store.one.endpoints[0]`:                       `?`,
		`store.one.block[0].b`:                         `?`,
		`var.unset ? store.one.id : "other"`:           `?`,
		`{ a = "x" }[store.one.id]`:                    `?`,
		`toset([store.one.id, var.unset])`:             `[?, ?]`,
		`concat(store.one.names, ["x"])`:               `?`,
		`coalesce(store.one.prefix, "x")`:              `?`,
		`store.maybe[0].id`:                            `?`,
		`"${store.one.arn}/*"`:                         `{"$unknown": "?", "$parts": [` + arn + `, "/*"]}`,
		`jsonencode({ a = [1, store.one.arn] })`:       `{"$unknown": "?", "$json": {"a": [1, ` + arn + `]}}`,
		`"{\"a\": [\"${store.one.arn}\", \"plain\"]}"`: `{"$unknown": "?", "$json": {"a": [` + arn + `, "plain"]}}`,

		// What is unknown may be a list of any length, unless its type says otherwise.
		`length(flatten([var.unset]))`:                `?`,
		`flatten([[data.remote.thing.ids], "a"])[1]`:  `?`,
		`flatten([var.text, [store.one.id], "a"])[2]`: `"a"`,
		`true ? 1 : var.text`:                         `"1"`,

		// Only what fails in Terraform falls back.
		`try(local.mixed.absent, 30)`:                         `30`,
		`try(local.mixed, {}).days`:                           `7`,
		`try(file("absent.txt"), 30)`:                         `30`,
		`try(store.one.block[0].computed, 30)`:                `?`,
		`try(store.one.options.computed, 30)`:                 `?`,
		`try(keys(store.one)[0], 30)`:                         `?`,
		`try(nofunc(1), 30)`:                                  `?`,
		`try(provider::aws::arn_parse("x"), 30)`:              `?`,
		`try(timestamp(), 30)`:                                `?`,
		`try(false ? [var.unset] : [], 30)`:                   `?`,
		`try(lookup(tomap({ a = var.unset }), "b", "x"), 30)`: `?`,
		`try(local.broken, 30)`:                               `?`,
		`try(local.undeclared, 30)`:                           `?`,
		`try(local.loop, 30)`:                                 `?`,
		`try(module.absent.days, 30)`:                         `?`,
		`try(var.unset.days, 30)`:                             `?`,
		`try([tonumber(var.unset), 7][1], 30)`:                `?`,
		`try(terraform.workspace, "prod")`:                    `?`,
		`try(file("../outside.txt"), 30)`:                     `?`,
		`can(data.remote.thing.days)`:                         `?`,
		`lookup(data.remote.thing, "days", 30)`:               `?`,
		`length([for x in [1] : x if x == var.unset])`:        `?`,

		// Where Terraform's functions differ from their namesakes in cty.
		`length({ a = 1 }) + length("é🙂")`:     `3`,
		`index(["a", "b"], "b")`:               `1`,
		`coalesce("", null, 7)`:                `"7"`,
		`replace("a1", "/[0-9]/", "#")`:        `"a#"`,
		`lookup({ a = null }, "a", 1) == null`: `true`,
		`true ? 1 : "a"`:                       `"1"`,
		`false && var.unset`:                   `false`,

		// A call in a loop is made again only if it depends on the loop.
		`[for a in [1, 2] : [for b in [3, 4] : [abs(a), abs(b), abs(-5)]]][1]`: `[[2, 3, 5], [2, 4, 5]]`,
		`[for k in ["a", "b"] : keys({ (k) = 1 })[0]]`:                         `["a", "b"]`,
		`[for k in ["a", "b"] : upper("%{ for x in [k] }${x}%{ endfor }")]`:    `["A", "B"]`,
		`[for i in [0, 1] : sum([[5, 6]][*][i])]`:                              `[5, 6]`,

		`[for i in [0] : [{ a = [{ b = 1 }] }, { a = [{ b = 2 }] }][*].a[*].b]`: `[[[1], [2]]]`,

		// Sensitivity spreads.
		`var.hidden.days + 1`:                    `!`,
		`"${var.hidden.days}d"`:                  `!`,
		`var.hidden.days > 7 ? "long" : "short"`: `!`,
		`[for k, v in var.hidden : k]`:           `!`,
		`{ (var.hidden.days) = 1 }`:              `!`,
		`merge({ a = 1 }, var.hidden).days`:      `!`,
		`{ a = var.hidden.days, b = 1 }`:         `{"a": !, "b": 1}`,
		`nonsensitive(var.hidden.days)`:          `30`,
	} {
		t.Run(expression, func(t *testing.T) {
			dir := files{"main.tf": surroundings + `resource "probe" "p" { v = ` + expression + ` }`}.write(t)
			requireFacts(t, want, valuesOf(collect(t, dir, "", "probe v"))["probe.p"]["v"])
		})
	}
}

func TestUnknownNamesItsCause(t *testing.T) {
	for expression, cause := range map[string]string{
		`upper("${local.mixed.owner}-x")`:         "var.unset has no value",
		`merge(var.unset, {})["a"]`:               "var.unset has no value",
		`length(toset([data.remote.thing.a, 1]))`: "data.remote.thing is read only when Terraform runs",
		`local.mixed[data.remote.thing.a]`:        "data.remote.thing is read only when Terraform runs",
		`module.absent.days`:                      "module.absent has not been downloaded",
		`tonumber("` + canary + `")`:              "the call of tonumber fails",
		`{ a = 1 }["` + canary + `"]`:             "there is no such attribute",
	} {
		dir := files{"main.tf": surroundings + `resource "probe" "p" { v = ` + expression + ` }`}.write(t)
		got := asJSON(t, collect(t, dir, "", "probe v").Resources)
		assert.Contains(t, got, cause)
		assert.NotContains(t, got, canary)
	}
}

func TestFileFunctionsStayInTheRepository(t *testing.T) {
	dir := files{
		"outside.txt": canary, "repo/.git/config": canary, "repo/shared/days.txt": "30",
		"repo/infra/main.tf": `resource "probe" "p" {
			inside = file("${path.module}/../shared/days.txt")
			up     = file("../../outside.txt")
			link   = templatefile("link.txt", {})
			git    = file("../.git/config")
			exists = fileexists("../../outside.txt")
			glob   = fileset(".", "../../*.txt")
			home   = try(file("~/.profile"), "none")
		}`,
	}.write(t)
	require.NoError(t, os.Symlink(filepath.Join(dir, "outside.txt"), filepath.Join(dir, "repo/infra/link.txt")))
	source := collect(t, filepath.Join(dir, "repo/infra"), "", "probe inside up link git exists glob home")
	requireFacts(t, `{"inside": "30", "up": ?, "link": ?, "git": ?, "exists": ?, "glob": ?, "home": ?}`, valuesOf(source)["probe.p"])
}

func TestPolicyDocument(t *testing.T) {
	dir := files{"main.tf": `
		resource "store" "s" {}
		data "aws_iam_policy_document" "tls" {
		  statement {
		    sid       = "Tls"
		    effect    = "Deny"
		    actions   = ["s3:*"]
		    resources = [store.s.arn]
		    principals {
		      type        = "*"
		      identifiers = ["*"]
		    }
		    condition {
		      test     = "Bool"
		      variable = "aws:SecureTransport"
		      values   = ["false"]
		    }
		  }
		  statement { sid = "Replaced" }
		}
		data "aws_iam_policy_document" "all" {
		  source_policy_documents   = compact([data.aws_iam_policy_document.tls.json, ""])
		  override_policy_documents = [jsonencode({ Statement = { Sid = "Replaced", Effect = "Deny" } })]
		}
		data "aws_iam_policy_document" "doubtful" {
		  source_policy_documents   = [data.aws_iam_policy_document.tls.json]
		  override_policy_documents = [data.remote.policy.json]
		}
		resource "probe" "p" {
		  all      = data.aws_iam_policy_document.all.json
		  doubtful = data.aws_iam_policy_document.doubtful.json
		}`}.write(t)
	requireFacts(t, `{
		"all": {"$unknown": "?", "$json": {"Version": "2012-10-17", "Statement": [
			{"Sid": "Tls", "Effect": "Deny", "Action": ["s3:*"], "Resource": [`+ref("store.s", "arn")+`], "Principal": "*",
			 "Condition": {"Bool": {"aws:SecureTransport": ["false"]}}},
			{"Sid": "Replaced", "Effect": "Deny"}]}},
		"doubtful": {"$unknown": "?", "$json": {"Version": "2012-10-17", "Statement": [?, ?, ?]}}
	}`, valuesOf(collect(t, dir, "", "probe all doubtful"))["probe.p"])
}
