package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assay/evidence/bundle"
	"assay/internal/pgtest"
	"assay/internal/verdict"
)

const cloudPrelude = `
provider "aws" { region = "eu-west-1" }
provider "aws" {
  alias  = "us"
  region = "us-east-1"
}
provider "google" { region = "europe-west1" }
variable "unset" {}
`

// sourceOutcome is the worst status among one source's subjects, with all that was said about them.
func sourceOutcome(control verdict.Control, source string) (verdict.Status, string) {
	status, said := verdict.NotApplicable, ""
	findings := control.Findings
	for _, step := range control.Steps {
		findings = append(findings, step.Examined...)
	}
	for _, f := range findings {
		if f.Subject == source || strings.HasPrefix(f.Subject, source+"/") {
			status = verdict.Worst(status, f.Status)
			said += fmt.Sprintf("%s %s: %s\n", f.Status, f.Subject, f.Message)
		}
	}
	return status, said
}

// storeCase is a root module with the status that a control must give it, and a text that the findings must hold.
type storeCase struct {
	name, code, says string
	status           verdict.Status
}

// eachControl reads testdata/cloud, where each file is named after a control. It holds classes, and then root
// modules, each under a line "## STATUS: name" that may end in " => text".
func eachControl(t *testing.T, test func(t *testing.T, id, classes string, cases []storeCase)) {
	heading := regexp.MustCompile(`(?m)^## (\w+): (.*?)(?: => (.*))?$`)
	files, err := filepath.Glob("testdata/cloud/*.txt")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		var cases []storeCase
		bodies := heading.Split(string(text), -1)
		for i, parts := range heading.FindAllStringSubmatch(string(text), -1) {
			cases = append(cases, storeCase{parts[2], bodies[i+1], parts[3], verdict.Status(parts[1])})
		}
		id := strings.TrimSuffix(filepath.Base(file), ".txt")
		t.Run(id, func(t *testing.T) { test(t, id, bodies[0], cases) })
	}
}

// judgeStores judges all the cases in one run, each as a source of its own.
func judgeStores(t *testing.T, id, classes string, cases []storeCase, check func(c storeCase, got verdict.Status, said string)) {
	w, config := newWorkspace(t, nil), "system \"cloud\" {}\n"+classes
	for i, c := range cases {
		w.write(fmt.Sprintf("s%d/main.tf", i), cloudPrelude+expandBlocks(c.code))
		config += expandBlocks(fmt.Sprintf(
			`terraform "s%d" { path = "s%[1]d"; class = "data"; application_expiry = { "aws_dynamodb_table.attested" = "30d" } }`+"\n", i))
	}
	w.write("assay.hcl", config)
	control := w.control(id)
	for i, c := range cases {
		status, said := sourceOutcome(control, fmt.Sprint("s", i))
		require.NotEmpty(t, said, "%s: %v", c.name, control.Findings[:min(1, len(control.Findings))])
		assert.NotContains(t, said, "gave no answer", c.code)
		check(c, status, said)
	}
}

func TestCloudStores(t *testing.T) {
	eachControl(t, func(t *testing.T, id, classes string, cases []storeCase) {
		judgeStores(t, id, classes, cases, func(c storeCase, got verdict.Status, said string) {
			assert.Equal(t, c.status, got, "%s\n%s", c.name, said)
			assert.Contains(t, said, c.says, c.name)
		})
	})
}

// Whichever value of a case is made unknown, the case itself is one of the possibilities: so the verdict stands, or is unknown.
func TestCloudStoresNeverTurnOnAnUnknown(t *testing.T) {
	value := regexp.MustCompile(` = ("[^"]*"|-?\d+|true|false|\[[^\]]*\]|[a-z]+_\w+\.\w+\.\w+)`)
	random := rand.New(rand.NewPCG(1, 2))
	eachControl(t, func(t *testing.T, id, classes string, cases []storeCase) {
		var blurred []storeCase
		for _, c := range cases {
			for _, at := range value.FindAllStringSubmatchIndex(c.code, -1) {
				if (c.status == verdict.Pass || c.status == verdict.Fail) && !strings.HasSuffix(c.code[:at[0]], "alias") {
					code := c.code[:at[2]] + "var.unset" + c.code[at[3]:]
					blurred = append(blurred, storeCase{name: c.name, code: code, status: c.status})
				}
			}
		}
		random.Shuffle(len(blurred), func(i, j int) { blurred[i], blurred[j] = blurred[j], blurred[i] })
		judgeStores(t, id, classes, blurred[:min(len(blurred), 40)], func(c storeCase, got verdict.Status, said string) {
			assert.Contains(t, []verdict.Status{c.status, verdict.Unknown}, got, "%s%s%s", c.name, c.code, said)
		})
	})
}

// expandBlocks lets a case write nested blocks on one line, with semicolons between their settings.
func expandBlocks(short string) string {
	return strings.NewReplacer("{ ", "{\n", " }", "\n}", "; ", "\n").Replace(short)
}

func TestCloudStoreDescribedInAPack(t *testing.T) {
	w := newWorkspace(t, map[string]string{
		"assay.hcl": expandBlocks(`system "shop" { packs = ["own"] }; class "data" { max_age = "90d" }
			terraform "infra" { path = "."; class = "data" }`),
		"main.tf": `resource "aws_cloudwatch_event_archive" "all" { retention_days = 0 }`,
		"own/policies/cloud/aws.yaml": `types:
  aws_cloudwatch_event_archive:
    kind: queue
    lifetimes: [{copy: events, path: retention_days, unset: "0", absent: forever}]`,
	})
	findings := w.control("storage-expiry").Findings
	require.Len(t, findings, 1)
	assert.Equal(t, "keeps events for ever", findings[0].Seen)
	assert.Equal(t, "main.tf:1", fmt.Sprint(findings[0].File, ":", findings[0].Line))
}

// A bucket's name is unique in the world, so what another root module sets on it counts.
func TestCloudStoreSplitAcrossRoots(t *testing.T) {
	w := newWorkspace(t, map[string]string{
		"assay.hcl": expandBlocks(`system "shop" {}; class "data" { max_age = "90d" }; terraform "infra" { path = "."; class = "data" }`),
		"a/main.tf": `resource "aws_s3_bucket" "b" { bucket = "media" }`,
		"b/main.tf": expandBlocks(`resource "aws_s3_bucket_lifecycle_configuration" "l" { bucket = "media"
			rule { status = "Enabled"; expiration { days = 30 }; abort_incomplete_multipart_upload { days_after_initiation = 1 } } }`),
	})
	assert.Equal(t, verdict.Pass, w.control("storage-expiry").Status)

	w.write("c/main.tf", expandBlocks(`resource "aws_s3_bucket_versioning" "v" { bucket = "media"
		versioning_configuration { status = "Enabled" } }`))
	findings := w.control("storage-expiry").Findings
	require.Len(t, findings, 1)
	assert.Equal(t, "keeps old versions for ever", findings[0].Seen)
}

// A state names a key even where the code does not, and that one is AWS's own.
func TestCloudKeyReportedByAWS(t *testing.T) {
	const key = "arn:aws:kms:eu-west-1:1:key/k"
	const volume = `{"mode": "managed", "type": "aws_ebs_volume", "name": "v", "instances": [{"attributes":
	  {"arn": "arn:aws:ec2:eu-west-1:1:volume/v", "availability_zone": "eu-west-1a", "encrypted": true, "kms_key_id": "` + key + `"}}]}`
	const own = `{"mode": "managed", "type": "aws_kms_key", "name": "k", "instances": [{"attributes": {"arn": "` + key + `"}}]}`
	state := func(resources string) string { return `{"version": 4, "resources": [` + resources + `]}` }
	code := func(key string) string {
		return cloudPrelude + expandBlocks(fmt.Sprintf(
			`resource "aws_ebs_volume" "v" { availability_zone = "eu-west-1a"; encrypted = true; kms_key_id = %q }`, key))
	}
	w := newWorkspace(t, map[string]string{
		"assay.hcl": expandBlocks(`system "shop" {}; class "data" { customer_key = true }
			terraform "reported" { path = "reported.tfstate"; class = "data" }
			terraform "own" { path = "own.tfstate"; class = "data" }
			terraform "none" { path = "none"; state = "reported.tfstate"; class = "data" }
			terraform "same" { path = "same"; state = "reported.tfstate"; class = "data" }
			terraform "other" { path = "other"; state = "reported.tfstate"; class = "data" }
			terraform "unapplied" { path = "same"; state = "storeless.tfstate"; class = "data" }`),
		"reported.tfstate": state(volume), "own.tfstate": state(volume + "," + own),
		"storeless.tfstate": state(`{"mode": "managed", "type": "aws_iam_role", "name": "r", "instances": [{"attributes": {}}]}`),
		"none/main.tf":      code(""), "same/main.tf": code(key), "other/main.tf": code(key + "2"),
	})
	for id, sources := range map[string]map[string]verdict.Status{
		"encryption-at-rest": {"reported": verdict.Unknown, "own": verdict.Pass, "same": verdict.Pass},
		"terraform-drift":    {"none": verdict.Pass, "same": verdict.Pass, "other": verdict.Unknown, "unapplied": verdict.Fail},
	} {
		control := w.control(id)
		for source, want := range sources {
			status, said := sourceOutcome(control, source)
			assert.Equal(t, want, status, "%s of %s: %s", id, source, said)
		}
	}
}

func TestCloudStepForOneResource(t *testing.T) {
	for address, want := range map[string]verdict.Status{
		"aws_sqs_queue.a": verdict.Pass, "aws_sqs_queue.b[0]": verdict.Pass,
		"aws_sqs_queue.b": verdict.Fail, "aws_sqs_queue.c": verdict.Unknown,
	} {
		w := newWorkspace(t, map[string]string{
			"assay.hcl": expandBlocks(`system "shop" { packs = ["own"] }; terraform "infra" { path = "." }`),
			"main.tf": expandBlocks(`resource "aws_sqs_queue" "a" { delay_seconds = 0 }
				resource "aws_sqs_queue" "b" { count = 2; delay_seconds = count.index }`),
			"own/controls/prompt.hcl": `control "prompt" { title = "No delay" }`,
			"own/features/prompt.feature": fmt.Sprintf(`Feature: F
				Scenario: S
				Then the resource %q has "delay_seconds" set to "0"`, address),
		})
		assert.Equal(t, want, w.control("prompt").Status, address)
	}
}

const driftCode = cloudPrelude + `
resource "aws_s3_bucket" "media" { bucket = "media" }
resource "aws_s3_bucket_lifecycle_configuration" "media" {
  bucket = aws_s3_bucket.media.id
  rule { status = "Enabled"; expiration { days = "30" } }
  rule { status = "Enabled"; abort_incomplete_multipart_upload { days_after_initiation = 1 } }
}
resource "azurerm_storage_account" "files" { location = "West Europe"; account_replication_type = "LRS" }
`

// The state has the rules in another order, the provider's spelling and its zeros and defaults.
const driftState = `{"version": 4, "terraform_version": "1.9.0", "resources": [
{"mode": "managed", "type": "aws_s3_bucket", "name": "media", "instances": [{"attributes":
  {"id": "media", "bucket": "media", "arn": "arn:aws:s3:::media", "region": "eu-west-1", "tags": {}, "policy": "",
   "versioning": [{"enabled": false}], "object_lock_enabled": false}}]},
{"mode": "managed", "type": "aws_s3_bucket_lifecycle_configuration", "name": "media", "instances": [{"attributes": {"bucket": "media", "rule": [
  {"status": "Enabled", "expiration": [{"days": 0}], "abort_incomplete_multipart_upload": [{"days_after_initiation": 1}]},
  {"status": "Enabled", "prefix": "", "filter": [{"prefix": "", "tag": [], "object_size_greater_than": 0}], "expiration": [{"days": 30}]}]}}]},
{"mode": "managed", "type": "azurerm_storage_account", "name": "files", "instances": [{"attributes":
  {"location": "westeurope", "account_replication_type": "LRS", "https_traffic_only_enabled": true, "min_tls_version": "TLS1_2"}}]}]}`

func TestCloudDrift(t *testing.T) {
	cases := []struct {
		from, to string
		status   verdict.Status
		says     string
	}{
		{"", "", verdict.Pass, "the same"},
		{`"days": 30`, `"days": 300`, verdict.Fail, "keeps objects for 301 days"},
		{`"filter": [{"prefix": ""`, `"filter": [{"prefix": "tmp/"`, verdict.Fail, "keeps objects for ever"},
		{`"enabled": false`, `"enabled": true`, verdict.Fail, "old versions"},
		{`: "LRS"`, `: "GRS"`, verdict.Fail, "northeurope"},
		{`_only_enabled": true`, `_only_enabled": false`, verdict.Fail, "TLS in the state: off"},
		{`"name": "files"`, `"name": "old"`, verdict.Fail, "only in the state"},
		{`"name": "files"`, `"name": "old"`, verdict.Fail, "only in the code"},
		{`"tags": {}`, `"tags": {"data_class": "other"}`, verdict.Fail, "class in the state: other"},
		{`"30"`, `var.unset`, verdict.Unknown, "periods cannot be compared"},
		{`{ location =`, `{ count = var.unset; location =`, verdict.Unknown, "not known"},
	}
	w, config := newWorkspace(t, nil), "system \"cloud\" {}\nclass \"data\" {}\nclass \"other\" {}\n"
	for i, c := range cases {
		w.write(fmt.Sprintf("s%d/main.tf", i), expandBlocks(strings.Replace(driftCode, c.from, c.to, 1)))
		w.write(fmt.Sprintf("s%d.tfstate", i), strings.Replace(driftState, c.from, c.to, 1))
		config += fmt.Sprintf("terraform \"s%d\" {\npath = \"s%[1]d\"\nstate = \"s%[1]d.tfstate\"\nclass = \"data\"\n}\n", i)
	}
	w.write("assay.hcl", config)
	control := w.control("terraform-drift")
	for i, c := range cases {
		status, said := sourceOutcome(control, fmt.Sprint("s", i))
		assert.Equal(t, c.status, status, "%s\n%s", c.to, said)
		assert.Contains(t, said, c.says, c.to)
	}
}

func TestCloudResidencyOfADatabase(t *testing.T) {
	server := pgtest.New(t)
	server.Setup(t, `
		CREATE TABLE tenants (id int PRIMARY KEY, region text);
		CREATE TABLE orders (tenant int);
		INSERT INTO tenants VALUES (1, ' EU-West-1'), (2, 'tenant-far-away'), (3, NULL);
		INSERT INTO orders VALUES (1), (1);`)
	w, others := newWorkspace(t, nil), ""
	expect := func(dsn, settings string, want verdict.Status, says string) {
		t.Helper()
		w.write("assay.hcl", fmt.Sprintf(`system "shop" {}
			class "data" { jurisdictions = ["EU"] }
			postgres "main" {
			  dsn = %q
			  %s
			  table "public.orders" {
			    class         = "data"
			    tenant_region = "SELECT region FROM public.tenants WHERE id = t.tenant"
			  }
			}
			%s`, dsn, settings, others))
		status, said := sourceOutcome(w.control("residency-placement"), "main")
		assert.Equal(t, want, status, said)
		assert.Contains(t, said, says)
	}
	dsn, ireland := server.DSN("auditor"), "region = \"eu-west-1\"\n"
	expect(dsn, ireland, verdict.Pass, "2 rows, all in their tenant's region")
	expect(dsn, "", verdict.Unknown, "its region is not declared")
	expect(dsn, "region = \"eu-west-2\"\ntenant_regions = [\"eu-west-1\"]", verdict.Fail, "eu-west-2 (GB)")

	require.NoError(t, server.Exec("INSERT INTO orders VALUES (3)"))
	expect(dsn, ireland, verdict.Unknown, "1 row whose tenant has no region")
	require.NoError(t, server.Exec("INSERT INTO orders VALUES (2)"))
	expect(dsn, ireland, verdict.Fail, "1 row of tenants of another region")

	require.NoError(t, server.Exec(`DELETE FROM orders WHERE tenant > 1;
		SELECT pg_create_physical_replication_slot('away');
		CREATE SUBSCRIPTION feed CONNECTION 'host=/nowhere password=peer-password' PUBLICATION p WITH (connect = false);`))
	expect(dsn, ireland+`peer_regions = { away = "eu-north-1" }`, verdict.Unknown, "main/publisher/feed: its region is not declared")
	expect(dsn, ireland+`peer_regions = { away = "us-east-1", feed = "DE" }`, verdict.Fail, "main/standby/away")
	declared := ireland + `peer_regions = { away = "eu-north-1", feed = "DE", lake = "eu-west-1" }`
	expect(dsn, declared, verdict.Pass, "main/standby/away")

	require.NoError(t, server.Exec(`CREATE FOREIGN DATA WRAPPER inert;
		CREATE SERVER lake FOREIGN DATA WRAPPER inert OPTIONS (host 'lake.x.us-east-2.rds.amazonaws.com', dbname 'password=peer-password')`))
	expect(dsn, declared, verdict.Fail, "main/foreign/lake: location: us-east-2")

	// With no region, the database is one of Terraform's stores; the servers that it shares data with are not.
	w.write("main.tf", `resource "aws_db_instance" "d" { region = "eu-west-1" }`)
	others = `terraform "infra" { path = "." }`
	expect(dsn, `tenant_regions = ["eu-west-1"]`, verdict.Fail, "main/foreign/lake: location: us-east-2")
	require.NoError(t, server.Exec("DROP SERVER lake"))
	expect(dsn, "tenant_regions = [\"eu-west-1\"]\npeer_regions = { feed = \"DE\" }", verdict.Pass, "among the stores in Terraform")
	others = ""

	standby, err := server.Standby()
	require.NoError(t, err)
	t.Cleanup(standby.Stop)
	expect(standby.DSN("auditor"), declared, verdict.Unknown, "cannot see its primary's other copies")
	expect(dsn, declared, verdict.Unknown, "main/standby/walreceiver: its region is not declared")

	for _, name := range w.bundles() {
		files, err := bundle.Load(name, nil)
		require.NoError(t, err)
		assert.NotRegexp(t, "peer-password|tenant-far-away", string(files[bundle.SnapshotFile]))
	}
}
