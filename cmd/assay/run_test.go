package main

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assay/evidence/bundle"
	"assay/evidence/keys"
	"assay/internal/pgtest"
	"assay/internal/verdict"
)

const (
	eventsTable = `CREATE TABLE events (at timestamptz, note text); INSERT INTO events VALUES (now(), 'planted-value');`
	euBucket    = "provider \"aws\" {\n region = \"eu-west-1\"\n}\nresource \"aws_s3_bucket\" \"b\" {\n bucket = \"b\"\n}\n"
)

// smallSystem is one table and one bucket, both sound. The settings are the table's.
func smallSystem(dsn, settings string) map[string]string {
	return map[string]string{"infra/main.tf": euBucket, "assay.hcl": fmt.Sprintf(`system "small" {}
class "short" { max_age = "90d" }
class "eu" { regions = ["eu-west-1"] }
postgres "main" {
  dsn    = %q
  region = "eu-west-1"
  table "public.events" {
    class = "short"
    %s
  }
}
terraform "infra" {
  path  = "infra"
  class = "eu"
}
`, dsn+" password=planted-password", settings)}
}

func statusesOf(results *verdict.Results) map[string]verdict.Status {
	statuses := map[string]verdict.Status{}
	for _, control := range results.Controls {
		statuses[control.ID] = control.Status
	}
	return statuses
}

// unzipped is the text of every member, and of the members of those that are archives themselves.
func unzipped(t *testing.T, data []byte) string {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return string(data)
	}
	var all strings.Builder
	for _, file := range archive.File {
		member, err := fs.ReadFile(archive, file.Name)
		require.NoError(t, err)
		all.WriteString(unzipped(t, member))
	}
	return all.String()
}

func TestWhatCannotBeReadIsUnknownAndLeavesABundle(t *testing.T) {
	server := pgtest.New(t)
	const both = "retention-ceiling,residency-placement"
	for name, c := range map[string]struct{ sql, dsn, clock, terraform, unknown, passing string }{
		"a database that is down":   {dsn: " port=1", unknown: "retention-ceiling"},
		"a table that is denied":    {sql: "REVOKE pg_read_all_data FROM auditor", unknown: "retention-ceiling", passing: "residency-placement"},
		"rows behind row security":  {sql: "ALTER TABLE events ENABLE ROW LEVEL SECURITY; ALTER ROLE auditor NOBYPASSRLS", unknown: "retention-ceiling"},
		"an error that holds a row": {clock: "note::timestamptz", unknown: "retention-ceiling"},
		"Terraform that is broken":  {terraform: "resource \"x\" {\n password = \"planted-value", unknown: "residency-placement", passing: "retention-ceiling"},
	} {
		t.Run(name, func(t *testing.T) {
			server.Setup(t, eventsTable+c.sql)
			w := newWorkspace(t, smallSystem(server.DSN("auditor")+c.dsn, fmt.Sprintf("clock = %q", cmp.Or(c.clock, "at"))))
			w.write("infra/more.tf", c.terraform)
			results := w.results("--only", both)
			assert.Equal(t, verdict.Unknown, results.Status)
			assert.Equal(t, verdict.Unknown, statusesOf(results)[c.unknown])
			if c.passing != "" {
				assert.Equal(t, verdict.Pass, statusesOf(results)[c.passing], "one source failing stops no other")
			}
			done := w.run()
			require.Len(t, w.bundles(), 2)
			data, err := os.ReadFile(w.bundles()[1])
			require.NoError(t, err)
			assert.Zero(t, strings.Count(unzipped(t, data)+done.stdout+done.stderr, "planted-"), "a password or a value has leaked")
		})
	}
}

func TestARunFromEndToEnd(t *testing.T) {
	server := pgtest.New(t)
	server.Setup(t, eventsTable+"INSERT INTO events VALUES ('2020-01-01', 'planted-value')")
	w := newWorkspace(t, smallSystem(server.DSN("auditor"), `clock = "at"`))
	done := w.run("--report", "junit="+w.path("ci/junit.xml"), "--report", "sarif="+w.path("ci/assay.sarif"), "--report", "json="+w.path("ci/results.json"))
	assert.Equal(t, 1, done.exit, done.stderr)
	assert.Regexp(t, `(?s)FAIL +retention-ceiling: main/public.events\n.* expected .* seen .* to do .* sql `, done.stdout)
	assert.NotContains(t, done.stdout, "\x1b", "no colour where there is no terminal")
	assert.FileExists(t, w.path("ci/junit.xml"))
	assert.FileExists(t, w.path("ci/assay.sarif"))
	server.Stop()

	path := w.bundles()[0]
	files, err := bundle.Load(path, nil)
	require.NoError(t, err)
	assert.Subset(t, slices.Collect(maps.Keys(files)), []string{
		"results.json", "snapshot.json", "report.html", "workbook.xlsx", "oscal.json", "assay.hcl", "pack/builtin/features/retention-ceiling.feature",
	})
	printed, err := os.ReadFile(w.path("ci/results.json"))
	require.NoError(t, err)
	assert.JSONEq(t, string(files["results.json"]), string(printed))
	assert.Zero(t, w.assay("verify", w.out, "--key", w.pub).exit)
	assert.Zero(t, w.assay("replay", path).exit)
	assert.Equal(t, 1, w.assay("judge", path).exit)
	assert.Regexp(t, `(?s)Procedure.*Supports.*soc2.*main/public.events.*SELECT`, w.assay("explain", "retention-ceiling", "--out", w.out).stdout)

	t.Run("replay notices results that the snapshot does not give", func(t *testing.T) {
		files["results.json"] = bytes.ReplaceAll(files["results.json"], []byte(`"status":"fail"`), []byte(`"status":"pass"`))
		var results verdict.Results
		require.NoError(t, json.Unmarshal(files["results.json"], &results))
		run, err := bundle.Describe(&results, files, "test", bundle.Origin{})
		require.NoError(t, err)
		key, err := keys.ReadPrivate(w.key)
		require.NoError(t, err)
		run.Sequence = 1
		forged, err := bundle.Build(key, run, files)
		require.NoError(t, err)
		w.write("forged.zip", string(forged))
		done := w.assay("replay", w.path("forged.zip"), "--key", w.pub)
		assert.Equal(t, 1, done.exit)
		assert.Contains(t, done.stdout, "retention-ceiling: recorded as pass")
	})

	t.Run("a pull request needs no database and leaves no bundle", func(t *testing.T) {
		assert.Zero(t, w.assay("check", "-c", w.path("assay.hcl"), "--only", "retention-ceiling,residency-placement").exit)
		w.write("infra/main.tf", strings.Replace(euBucket, "eu-west-1", "us-east-1", 1))
		done := w.assay("check", "-c", w.path("assay.hcl"), "--baseline", path, "--format", "markdown")
		assert.Equal(t, 1, done.exit)
		assert.Contains(t, done.stdout, "**1 new**")
		assert.Contains(t, done.stdout, "**0 fixed**", "what was not checked is not fixed")
		assert.Len(t, w.bundles(), 1)
	})
}

func TestWhenNothingCanRun(t *testing.T) {
	w := newWorkspace(t, map[string]string{"assay.hcl": `system "s" {}`})
	for _, args := range [][]string{{"--only", "retention-cieling"}, {"--format", "xml"}, {"--as-of", "yesterday"}, {"--report", "junit"}, {"-c", "absent.hcl"}, {"stray"}} {
		assert.Equal(t, 2, w.run(args...).exit, args)
	}
	assert.Empty(t, w.bundles())
	assert.Equal(t, 3, w.run().exit, "no control applied")
	w.write("assay.hcl", "system \"s\" {}\ndisable \"retention-cieling\" { reason = \"r\" }")
	assert.Contains(t, w.run().stderr, `assay.hcl:2: Unknown control. There is no control "retention-cieling". Did you mean "retention-ceiling"?`)
}

// The bundle is never made again: it stands for those that users hold. It pins the judge's own wording too.
func TestABundleOfFormat1VerifiesAndReplays(t *testing.T) {
	w := newWorkspace(t, nil)
	for _, command := range []string{"verify", "replay"} {
		done := w.assay(command, "testdata/format-1/example-00000001.zip", "--key", "testdata/format-1/signer.pub")
		assert.Zero(t, done.exit, done.stdout+done.stderr)
	}
}

func TestAnAttributeThatWasNotCollectedIsNotTakenToHaveItsDefault(t *testing.T) {
	w := newWorkspace(t, map[string]string{
		"assay.hcl": "system \"s\" {}\nclass \"c\" {\n jurisdictions = [\"EU\"]\n encrypt_in_transit = true\n}\nterraform \"t\" {\n path = \".\"\n class = \"c\"\n}\n",
		"main.tf":   "resource \"azurerm_storage_account\" \"a\" {\n location = \"westeurope\"\n account_replication_type = \"LRS\"\n https_traffic_only_enabled = false\n}\n",
	})
	require.Zero(t, w.run("--only", "residency-placement").exit)
	require.Equal(t, 1, w.run().exit)
	partial, whole := w.bundles()[0], w.bundles()[1]
	assert.Zero(t, w.assay("judge", partial, "--only", "residency-placement").exit)
	done := w.assay("judge", partial, "--only", "encryption-in-transit")
	assert.Equal(t, 3, done.exit)
	assert.Contains(t, done.stdout, "the snapshot was taken without")
	assert.Equal(t, 1, w.assay("judge", whole, "--only", "encryption-in-transit").exit)
}
