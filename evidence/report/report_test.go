package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
	"golang.org/x/net/html"

	"assay/evidence/bundle"
	"assay/evidence/evidencetest"
	"assay/internal/config"
	"assay/internal/snapshot"
	"assay/internal/verdict"
)

func filesOf(t testing.TB, run Run) map[string][]byte {
	files, err := Files(run)
	require.NoError(t, err)
	return files
}

// rowsOf reads a sheet back, as a map from column to value for each row.
func rowsOf(t *testing.T, files map[string][]byte, name string) []labels {
	book, err := excelize.OpenReader(bytes.NewReader(files["workbook.xlsx"]))
	require.NoError(t, err)
	defer book.Close()
	cells, err := book.GetRows(name)
	require.NoError(t, err)
	var rows []labels
	for _, values := range cells[1:] {
		row := labels{}
		for i, value := range values {
			row[cells[0][i]] = value
		}
		rows = append(rows, row)
	}
	return rows
}

func rowWith(t *testing.T, rows []labels, column, value string) labels {
	for _, row := range rows {
		if row[column] == value {
			return row
		}
	}
	require.Failf(t, "no such row", "%s = %s", column, value)
	return nil
}

func TestCriteriaAndScope(t *testing.T) {
	run := sample(t)
	rows := rowsOf(t, filesOf(t, run), "Criteria")
	for id, want := range map[string]labels{
		"C1.2":   {"In scope": "yes", "Worst result": "Failed", "Supporting controls": "retention-ceiling", "Your control ids": "DM-04"},
		"C1.1":   {"Worst result": "Passed"},
		"CC7.2":  {"In scope": "yes", "Worst result": "Unknown"},
		"CC6.3":  {"Worst result": "Waived"},
		"CC6.4":  {"In scope": "no", "Why excluded": "No premises", "Worst result": "No automated evidence"},
		"P4.2":   {"In scope": "yes", "Worst result": "No automated evidence", "Supporting controls": "", "Controls with nothing to test": "holds-reviewed"},
		"PI1.1":  {"In scope": "no"},
		"A.8.1":  {"In scope": "yes", "Applicability": "planned"},
		"A.8.10": {"Applicability": "implemented"},
		"17(1)":  {"In scope": "no"},
	} {
		row := rowWith(t, rows, "Criterion", id)
		for column, value := range want {
			assert.Equal(t, value, row[column], "%s: %s", id, column)
		}
	}
	run.Snapshot.Config.System().Scopes = nil
	assert.Equal(t, "not stated", rowsOf(t, filesOf(t, run), "Criteria")[0]["In scope"])
}

func TestCheckScope(t *testing.T) {
	run, ids := sample(t), []string{"retention-ceiling"}
	require.NoError(t, CheckScope(run.Snapshot.Config, run.Results.Frameworks, ids))
	cfg, err := config.Parse([]byte(`system "s" {
  scope "soc" {}
  scope "soc2" { criteria = ["CC", "C6.5"] }
  control "retention-cieling" {}
}`), "assay.hcl")
	require.NoError(t, err)
	assert.EqualError(t, CheckScope(cfg, run.Results.Frameworks, ids),
		`assay.hcl:2: Unknown framework soc. Write one of: gdpr, hipaa, iso27001, pci, soc2.
assay.hcl:3: Unknown criterion C6.5. Write an id of soc2 in quotes, such as "CC1.1", or the start that a group shares.
assay.hcl:4: Unknown control retention-cieling. Name the block after one of assay's controls. Did you mean "retention-ceiling"?`)
}

func TestWorkbook(t *testing.T) {
	files := filesOf(t, sample(t))
	deviations := rowsOf(t, files, "Deviations")
	assert.Len(t, deviations, 7)
	waived := rowWith(t, deviations, "Waiver", "old-exports")
	assert.Equal(t, []string{"Failed, waived", "SEC-12"}, []string{waived["Result"], waived["Ticket"]})
	query := rowWith(t, deviations, "Subject", "main/public.sessions")["Queries from"]
	assert.Contains(t, rowWith(t, rowsOf(t, files, "Queries"), "Query", query)["SQL as run"], "FROM public.sessions")

	assert.Equal(t, "ann@shop.example", rowsOf(t, files, "Waivers")[0]["Requester"])
	assert.Equal(t, []labels{
		{"File": "results.json", "Bytes": "2", "SHA-256": bundle.Digest([]byte("{}"))},
		{"File": "pack/a.rego", "Bytes": "0", "SHA-256": bundle.Digest(nil)},
	}, rowsOf(t, files, "Files"))

	population := rowWith(t, rowsOf(t, files, "Populations"), "Control", "retention-ceiling")
	for column, want := range (labels{"Discovered": "5", "Passed": "1", "Failed": "2", "Unknown": "1", "Excluded": "1", "Difference": "0"}) {
		assert.Equal(t, want, population[column], column)
	}
	retention := rowsOf(t, files, "Retention")
	assert.Equal(t, "0", rowWith(t, retention, "Subject", "main/public.orders")["Overdue"])
	assert.Empty(t, rowWith(t, retention, "Subject", "=1+1")["Overdue"], "what was not measured is not zero")
	assert.Equal(t, "@x", rowWith(t, retention, "Subject", "=1+1")["=3+3"])
}

func TestRegister(t *testing.T) {
	_, rows, _ := strings.Cut(string(filesOf(t, sample(t))["subprocessors.csv"]), "\n")
	assert.Equal(t, `paste.example,Failed,not in the register,paste.example,,message about cluster/paste.example,,,,,,,
resend,Passed,registered,api.resend.com,,,*.resend.com,US,regulated,30d,,,
idle,No automated evidence,"registered, but unused",,,,,,,,,,
`, rows)
	run := sample(t)
	run.Results.Controls = []verdict.Control{control("egress-registered", "CC9.2", finding("x", verdict.Fail, labels{"vendor": "undeclared"}, nil))}
	assert.Contains(t, string(filesOf(t, run)["subprocessors.csv"]), "x,Failed")
}

// walk checks that a page holds nothing that runs or loads, and that every link leads somewhere in it. It returns the text.
func walk(t *testing.T, page []byte) string {
	root, err := html.Parse(bytes.NewReader(page))
	require.NoError(t, err)
	var text strings.Builder
	ids, links := map[string]bool{}, map[string]bool{}
	for node := range root.Descendants() {
		if node.Type == html.TextNode && node.Parent.Data != "style" {
			text.WriteString(node.Data + " ")
		}
		if node.Type == html.ElementNode {
			assert.NotContains(t, []string{"script", "img", "link", "iframe"}, node.Data)
		}
		for _, attribute := range node.Attr {
			switch attribute.Key {
			case "id":
				assert.False(t, ids["#"+attribute.Val], "id %s is repeated", attribute.Val)
				ids["#"+attribute.Val] = true
			case "href":
				links[attribute.Val] = true
			}
		}
	}
	for link := range links {
		assert.True(t, ids[link], "the link %s leads nowhere", link)
	}
	assert.NotRegexp(t, `url\(|@import|ZgotmplZ`, string(page))
	return oneLine(text.String())
}

func TestPage(t *testing.T) {
	run := sample(t)
	text := walk(t, filesOf(t, run)["report.html"])
	for _, want := range []string{
		"3 of 8 controls failed, and 1 could not be decided.", "Switched off, and so not tested: access-approved.",
		"<script>alert(1)</script>", "oldest 41 days · ceiling 7 days · 1,200 overdue", "12.5 days · limit 30 days",
		"paste.example Failed · not in the register", "FROM public.sessions WHERE 1 < 2",
	} {
		assert.Contains(t, text, want)
	}
	for _, f := range run.Results.Frameworks {
		for _, c := range f.Criteria {
			assert.Contains(t, text, c.ID+" "+c.Title)
		}
	}
	assert.Nil(t, regexp.MustCompile(`(?i)compliant|\d ?%`).FindStringIndex(text))
}

func TestLongListsGiveTheirTotal(t *testing.T) {
	run := large(t, 1500)
	files := filesOf(t, run)
	assert.Contains(t, walk(t, files["report.html"]), "This shows 100 of 150.")
	assert.Less(t, len(files["report.html"]), 500<<10)
	assert.Len(t, rowsOf(t, files, "Deviations"), 4*150)
}

func TestCaveats(t *testing.T) {
	run := sample(t)
	run.Results.AsOf, run.Results.Only = true, []string{"retention-ceiling"}
	run.Snapshot.Postgres["main"].Source.Miss(snapshot.Problem{Cause: "Permission denied", Remedy: "Grant it."})
	run.PullRequest, run.Snapshot.History.Rejected = true, []string{"shop-00000006.zip: it was changed"}
	text := walk(t, filesOf(t, run)["report.html"])
	for _, want := range []string{
		"clock was set by hand", "limited to retention-ceiling", "Not read in full: postgres main.", "Permission denied",
		"for a pull request", "shop-00000006.zip",
	} {
		assert.Contains(t, text, want)
	}
}

func TestOnlyWhatWasTestedHasSimplyPassed(t *testing.T) {
	seen, word, nothing := finding("main/a", verdict.Pass, nil, nil), finding("vendor/b", verdict.Pass, nil, nil), finding("c", verdict.Pass, nil, nil)
	word.Attested, nothing.Seen = true, "no occurrences: the ledger is empty"
	for want, findings := range map[string][]verdict.Finding{
		"Passed": {seen, nothing}, "Partly attested": {seen, word}, "Attested": {word, nothing}, "No occurrences": {nothing},
	} {
		run := sample(t)
		run.Results.Controls = []verdict.Control{control("c", "C1.2", findings...)}
		files := filesOf(t, run)
		assert.Equal(t, want, rowsOf(t, files, "Controls")[0]["Result"])
		assert.Equal(t, want, rowsOf(t, files, "Populations")[0]["Result"])
		assert.Equal(t, want, rowWith(t, rowsOf(t, files, "Criteria"), "Criterion", "C1.2")["Worst result"])
		assert.Contains(t, string(written(t, Markdown, run)), "\n"+want+": c.")
		assert.Contains(t, string(files["oscal.json"]), `"value":"`+want+`"`)
		assert.Contains(t, walk(t, files["report.html"]), " c "+want+" ")
	}
}

func TestRepeatedSQLIsPrintedOnce(t *testing.T) {
	run := sample(t)
	run.Snapshot.Postgres["other"] = run.Snapshot.Postgres["main"]
	files := filesOf(t, run)
	assert.Contains(t, walk(t, files["report.html"]), "The same SQL as Q2")
	again := rowWith(t, rowsOf(t, files, "Queries"), "About", "other/public.sessions")
	assert.Equal(t, []string{"Q2", ""}, []string{again["Same SQL as"], again["SQL as run"]})
}

func TestSameRunSameBytes(t *testing.T) {
	once, again := filesOf(t, sample(t)), filesOf(t, sample(t))
	delete(once, "workbook.xlsx") // excelize zips the sheets in no fixed order
	for name := range once {
		assert.True(t, bytes.Equal(once[name], again[name]), name)
	}
}

func TestGaugeScale(t *testing.T) {
	for _, c := range []struct {
		value, floor, limit float64
		want                gauge
	}{
		{45, 9, 90, gauge{Bar: 35, Floor: 7, Limit: 70}},
		{900, 0, 90, gauge{Bar: 98, Limit: 70, Clipped: true}},
		{20, 10, 0, gauge{Bar: 70, Floor: 35}},
		{-5, 0, 90, gauge{Bar: 0.5, Limit: 70}},
	} {
		var got gauge
		got.scale(c.value, c.floor, c.limit)
		assert.Equal(t, c.want, got)
	}
}

func TestRetentionPictureHidesNoDeviation(t *testing.T) {
	class := labels{"class": "short"}
	results := &verdict.Results{Controls: []verdict.Control{control("storage-expiry", "C1.2",
		finding("queue", verdict.Pass, class, figures{"kept_days": 14, "limit_days": 30}),
		finding("unmeasured", verdict.Pass, class, nil), finding("bucket", verdict.Fail, class, nil),
		finding("table", verdict.Pass, class, figures{"oldest_days": 3, "floor_days": 30}),
		finding("table/lost", verdict.Unknown, nil, nil))}}
	gauges := retentionGauges(viewsOf(results)[retentionView]).Items
	require.Len(t, gauges, 3)
	assert.Equal(t, gauge{Subject: "bucket", Note: "short", Status: verdict.Fail, Reading: "what bucket holds"}, *gauges[0])
	assert.Equal(t, verdict.Unknown, gauges[1].Status)
	assert.Equal(t, "what table/lost holds · oldest 3 days · floor 30 days", gauges[1].Reading)
	assert.Equal(t, "keeps up to 14 days · ceiling 30 days", gauges[2].Reading)
}

func TestErasurePictureHidesNoUnmeasuredTime(t *testing.T) {
	results := &verdict.Results{Controls: []verdict.Control{control("erasure-timely", "P4.3",
		finding("main/user", verdict.Pass, nil, figures{"p99_hours": 7, "p99_limit_hours": 24}), finding("other", verdict.Unknown, nil, nil))}}
	gauges := erasureGauges(viewsOf(results)[erasureView]).Items
	require.Len(t, gauges, 2)
	assert.Equal(t, gauge{Subject: "other", Status: verdict.Unknown, Reading: "what other holds"}, *gauges[0])
}

func TestAnUnreadSourceIsInEveryPicture(t *testing.T) {
	run, unread := sample(t), finding("infra", verdict.Unknown, nil, nil)
	run.Results.Controls = []verdict.Control{
		control("storage-expiry", "C1.2", unread), control("residency-placement", "CC6.7", unread), control("egress-registered", "CC9.2", unread),
	}
	text := walk(t, filesOf(t, run)["report.html"])
	for _, want := range []string{"infra Unknown: what infra holds", "place not known Unknown", "infra Unknown · egress is open, or was not read"} {
		assert.Contains(t, text, want)
	}
}

func TestFindingsLeadToTheirQueries(t *testing.T) {
	queries := queriesOf(sample(t).Snapshot)
	for subject, want := range (labels{
		"main/public.sessions": "Q2", "main/public.sessions/ip": "Q2", "main/subject.user/public.sessions": "Q2", "main/public.sessions2": "Q1",
	}) {
		assert.Equal(t, want, queries.about(subject).ID(), subject)
	}
	assert.Nil(t, queries.about("infra/public.sessions"))
}

func TestFlowCountsWhatItLeavesOut(t *testing.T) {
	var findings []verdict.Finding
	for i := range maxNodes + 3 {
		findings = append(findings, finding(strconv.Itoa(i), verdict.Pass, labels{"class": "a", "region": strconv.Itoa(i)}, nil))
	}
	findings = append(findings, finding("last", verdict.Fail, labels{"class": "a", "region": "abroad"}, nil))
	results := &verdict.Results{Controls: []verdict.Control{control("residency-placement", "CC6.7", findings...)}}
	f := placementFlow(viewsOf(results)[placementView])
	assert.Equal(t, 4, f.Left)
	assert.Contains(t, f.Description(), "a to abroad: fail", "a failure is never the one left out")
}

// large is a run in which four controls judge each of n resources, and a tenth fail.
func large(t testing.TB, n int) Run {
	run := sample(t)
	run.Results.Controls = nil
	for _, id := range []string{"storage-expiry", "residency-placement", "encryption-at-rest", "data-classified"} {
		var findings []verdict.Finding
		for i := range n {
			status := verdict.Pass
			if i%10 == 0 {
				status = verdict.Fail
			}
			f := finding(fmt.Sprintf("infra/aws_s3_bucket.bucket_%d", i), status, labels{"class": "regulated", "region": "eu-west-1"},
				figures{"ceiling_days": 90})
			f.File, f.Line = "infra/main.tf", i+1
			findings = append(findings, f)
		}
		run.Results.Controls = append(run.Results.Controls, control(id, "C1.2", findings...))
	}
	return run
}

// BenchmarkFiles makes a bundle's reports for so many resources, beside writing results.json.
func BenchmarkFiles(b *testing.B) {
	evidencetest.Benchmark(b, 10_000, func(b *testing.B, n int) (work, baseline func()) {
		run := large(b, n)
		return func() { filesOf(b, run) }, func() {
			_, err := json.Marshal(run.Results)
			require.NoError(b, err)
		}
	})
}
