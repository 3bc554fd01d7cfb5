package report

import (
	"bytes"
	"cmp"
	"encoding/json"
	"encoding/xml"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assay/internal/snapshot"
	"assay/internal/verdict"
)

func written(t *testing.T, format func(io.Writer, Run) error, run Run) []byte {
	var out bytes.Buffer
	require.NoError(t, format(&out, run))
	return out.Bytes()
}

// validate checks documents against an official schema, which the repository does not hold.
func validate(t *testing.T, name string, documents ...[]byte) {
	folder := os.Getenv("ASSAY_SCHEMAS")
	path := filepath.Join(cmp.Or(folder, "../../../shared/schemas"), name)
	text, err := os.ReadFile(path)
	if err != nil && folder == "" {
		t.Logf("NOT RUN: validation against %s; set ASSAY_SCHEMAS to the folder that holds it", name)
		return
	}
	require.NoError(t, err)
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	require.NoError(t, compiler.AddResource(name, withoutAnchors(t, text)))
	schema, err := compiler.Compile(name)
	require.NoError(t, err)
	require.Error(t, schema.Validate(map[string]any{}))
	for _, document := range documents {
		instance, err := jsonschema.UnmarshalJSON(bytes.NewReader(document))
		require.NoError(t, err)
		require.NoError(t, schema.Validate(instance))
	}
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

// awkwardRuns are those most likely to break a schema: one with nothing in it, and one with odd ids and text.
func awkwardRuns(t *testing.T) []Run {
	odd := sample(t)
	f := finding(" two\nlines\u00a0", verdict.Unknown, nil, nil)
	f.File = `a:b/100% "ü".tf`
	odd.Results.Controls = []verdict.Control{control("2fa für alle", "17(1)", f), {ID: "bare"}}
	odd.Base, odd.Baseline = "", sample(t).Results
	return []Run{sample(t), odd, {Results: &verdict.Results{Now: odd.Results.Now}, Snapshot: &snapshot.Snapshot{}}}
}

func oscalOf(t *testing.T, run Run) oscalResult {
	var document map[string]oscalDocument
	require.NoError(t, json.Unmarshal(filesOf(t, run)["oscal.json"], &document))
	return document["assessment-results"].Results[0]
}

func sarifOf(t *testing.T, run Run) sarifRun {
	var log sarifLog
	require.NoError(t, json.Unmarshal(written(t, SARIF, run), &log))
	return log.Runs[0]
}

func junitOf(t *testing.T, run Run) junitSuite {
	var suites junitSuites
	require.NoError(t, xml.Unmarshal(written(t, JUnit, run), &suites))
	return suites.Suite
}

func TestOSCAL(t *testing.T) {
	result := oscalOf(t, sample(t))
	states, uuids := labels{}, map[string]bool{}
	for _, observation := range result.Observations {
		assert.False(t, uuids[observation.UUID])
		uuids[observation.UUID] = true
	}
	for _, f := range result.Findings {
		states[f.Target.ID] = f.Target.Status.State + " " + f.Props[0].Value
		for _, related := range f.Observations {
			assert.True(t, uuids[related.UUID])
		}
	}
	assert.Equal(t, labels{
		"access-approved": "not-satisfied waived", "data-classified": "satisfied pass", "egress-registered": "not-satisfied fail",
		"erasure-timely": "satisfied pass", "log-unaltered": "not-satisfied unknown", "residency-placement": "not-satisfied fail",
		"retention-ceiling": "not-satisfied fail", "storage-expiry": "not-satisfied waived",
	}, states)
	assert.Equal(t, []oscalControl{{"holds-reviewed"}}, result.Reviewed.Selections[0].Exclude)

	var documents [][]byte
	for _, run := range awkwardRuns(t) {
		documents = append(documents, filesOf(t, run)["oscal.json"])
	}
	validate(t, "oscal_assessment-results_schema-1.1.2.json", documents...)
}

func TestSARIF(t *testing.T) {
	got := labels{}
	for _, result := range sarifOf(t, sample(t)).Results {
		at := result.Locations[0]
		got[at.Logical[0].Name] = result.Level + " " + place(at.Physical.Artifact.URI, at.Physical.Region.StartLine)
		assert.True(t, strings.HasPrefix(result.Fingerprints["assayFinding/v1"], result.Rule))
		assert.Equal(t, result.Level == "note", len(result.Suppressions) == 1)
	}
	assert.Len(t, got, 7)
	assert.Equal(t, "error compliance/assay.hcl:18", got["main/public.sessions"])
	assert.Equal(t, "warning compliance/assay.hcl:17", got["main/public.audit_log"])
	assert.Equal(t, "note compliance/infra/my%20buckets.tf:12", got["infra/aws_s3_bucket.exports"])

	var documents [][]byte
	for _, run := range awkwardRuns(t) {
		documents = append(documents, written(t, SARIF, run))
	}
	validate(t, "sarif-schema-2.1.0.json", documents...)
}

func TestPathsStayInTheRepository(t *testing.T) {
	for file, want := range (labels{
		"../infra/a.tf": "infra/a.tf", "../../a.tf": "compliance/assay.hcl", "/home/ann/a.tf": "compliance/assay.hcl",
	}) {
		got, _ := sample(t).locate(entry{Finding: &verdict.Finding{Detail: verdict.Detail{File: file}}})
		assert.Equal(t, want, got)
	}
}

func TestJUnit(t *testing.T) {
	suite := junitOf(t, sample(t))
	assert.Equal(t, junitTotals{Name: "assay.shop", Tests: 9, Failures: 3, Errors: 1, Skipped: 3}, suite.junitTotals)
	i := slices.IndexFunc(suite.Cases, func(c junitCase) bool { return c.Name == "retention-ceiling" })
	assert.Contains(t, suite.Cases[i].Failure.Text, "Unknown: <script>alert(1)</script>\n")
	assert.Equal(t, 1, junitOf(t, awkwardRuns(t)[2]).Errors, "a run in which nothing applied is not green")
}

func TestOnlyAPassLooksLikeOne(t *testing.T) {
	for _, status := range []verdict.Status{verdict.Pass, verdict.Fail, verdict.Unknown, verdict.Waived, verdict.NotApplicable, "", "PASS"} {
		run := sample(t)
		run.Results.Controls = []verdict.Control{control("c", "C1.2", finding("main/t", verdict.Pass, nil, nil))}
		run.Results.Controls[0].Status = status
		files, test := filesOf(t, run), junitOf(t, run).Cases[0]
		for format, passed := range map[string]bool{
			"OSCAL":    bytes.Contains(files["oscal.json"], []byte(`"satisfied"`)),
			"JUnit":    test.Failure == nil && test.Error == nil && test.Skipped == nil,
			"Markdown": bytes.Contains(written(t, Markdown, run), []byte("Passed: c.")),
			"page":     bytes.Contains(files["report.html"], []byte("lede pass")),
			"criteria": rowWith(t, rowsOf(t, files, "Criteria"), "Criterion", "C1.2")["Worst result"] == "Passed",
			"controls": rowsOf(t, files, "Controls")[0]["Result"] == "Passed",
		} {
			assert.Equal(t, status == verdict.Pass, passed, "%q in %s", status, format)
		}
	}
}

func TestWhatBecameOfADeviation(t *testing.T) {
	one := func(subject string, status verdict.Status, ceiling float64) verdict.Control {
		return control("c", "C1.2", finding(subject, status, nil, figures{"ceiling_days": ceiling}))
	}
	reworded := one("main/t/part", verdict.Pass, 90)
	reworded.Steps[0].Text = "each subject is roughly in order"
	undecided := finding("main/t/part", verdict.Unknown, nil, nil)
	undecided.ID = "another check"
	for name, c := range map[string]struct {
		now  verdict.Control
		want fate
	}{
		"mended":              {one("main/t/part", verdict.Pass, 90), fixed},
		"the whole passes":    {one("main/t", verdict.Pass, 90), fixed},
		"a day more":          {one("main/t/part", verdict.Pass, 91), ruleChanged},
		"ceiling raised":      {one("main/t/part", verdict.Pass, 900), ruleChanged},
		"step reworded":       {reworded, ruleChanged},
		"source down":         {one("main", verdict.Unknown, 0), notExamined},
		"excluded":            {one("main/t/part", verdict.Excluded, 0), notExamined},
		"only another passes": {one("main/u", verdict.Pass, 90), notExamined},
		"now undecided":       {control("c", "C1.2", undecided, finding("main/t", verdict.Pass, nil, figures{"ceiling_days": 90})), notExamined},
		"control removed":     {control("other", "C1.2"), notExamined},
	} {
		run := sample(t)
		run.Baseline = &verdict.Results{Controls: []verdict.Control{one("main/t/part", verdict.Fail, 90)}}
		run.Results.Controls = []verdict.Control{c.now}
		gone := sarifOf(t, run).Properties.Gone
		require.Len(t, gone, 1, name)
		assert.Equal(t, c.want, gone[0].Fate, name)
	}
}

func TestALoosenedClassIsNoFix(t *testing.T) {
	one := func(status verdict.Status) []verdict.Control {
		return []verdict.Control{control("c", "C1.2", finding("infra/bucket", status, labels{"class": "regulated"}, nil))}
	}
	run := sample(t)
	run.Baseline, run.BaselineSetup, run.Results.Controls = &verdict.Results{Controls: one(verdict.Fail)}, run.setup(), one(verdict.Pass)
	class := run.Snapshot.Config.Classes["regulated"]
	class.Line++
	assert.Equal(t, fixed, run.compare().gone[0].fate)
	class.Jurisdictions = []string{"EU", "US"}
	assert.Equal(t, ruleChanged, run.compare().gone[0].fate)
}

func TestMarkdownAgainstABaseline(t *testing.T) {
	of := func(subject string, status verdict.Status) verdict.Finding { return finding(subject, status, nil, nil) }
	run := sample(t)
	run.Baseline = &verdict.Results{Now: run.Results.Now.AddDate(0, 0, -1), Controls: []verdict.Control{
		control("c", "C1.2", of("old", verdict.Fail), of("mended", verdict.Fail), of("worse", verdict.Unknown)),
		control("not-selected", "C1.2", of("elsewhere", verdict.Fail)),
	}}
	run.Results.Only = []string{"c"}
	run.Results.Controls = []verdict.Control{
		control("c", "C1.2", of("old", verdict.Fail), of("mended", verdict.Pass), of("worse", verdict.Fail), of("<b>`new`", verdict.Fail)),
	}
	want, err := os.ReadFile("testdata/baseline.md")
	require.NoError(t, err)
	assert.Equal(t, string(want), string(written(t, Markdown, run)))
	var states []string
	for _, result := range sarifOf(t, run).Results {
		states = append(states, result.BaselineState)
	}
	assert.Equal(t, []string{"unchanged", "updated", "new"}, states)
}

func TestMarkdownFitsAComment(t *testing.T) {
	run := large(t, 1000)
	for control := range controls(run.Results) {
		for i := range control.Findings {
			control.Findings[i].Message, control.Findings[i].Remedy = strings.Repeat("*", 5000), strings.Repeat("*", 5000)
		}
	}
	text := string(written(t, Markdown, run))
	assert.Less(t, len(text), 65_536)
	assert.Contains(t, text, "### Findings (400)")
	assert.Contains(t, text, "**Failed** data-classified:", "the last control has its turn")
}

func TestMarkdownText(t *testing.T) {
	for text, want := range (labels{
		"a|b\n# c": `a\|b # c`, "# h": `\# h`, "1. one": `1\. one`, "![x](y) <i>": `!\[x\](y) \<i\>`, "p99 of 1.5": "p99 of 1.5",
		"add @class a_b": "add `@class` a\\_b",
	}) {
		assert.Equal(t, want, markdownText(text))
	}
}
