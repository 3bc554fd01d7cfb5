package report

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"assay/evidence/bundle"
	"assay/internal/config"
	"assay/internal/verdict"
)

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
		"C1.2":  {"In scope": "yes", "Worst result": "Failed", "Supporting controls": "retention-ceiling", "Your control ids": "DM-04"},
		"C1.1":  {"Worst result": "Passed"},
		"CC7.2": {"In scope": "yes", "Worst result": "Unknown"},
		"CC6.3": {"Worst result": "Waived"},
		"CC6.4": {"In scope": "no", "Why excluded": "No premises", "Worst result": "No automated evidence"},
		"P4.2": {"In scope": "yes", "Worst result": "No automated evidence", "Supporting controls": "",
			"Controls with nothing to test": "holds-reviewed"},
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
