package main

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assay/fixtures"
	"assay/internal/pgtest"
)

// The printed SQL catches up after an outage of the purge job, and takes nothing that a floor or another record keeps.
func TestExpirySQLRepairsTheLedger(t *testing.T) {
	server := pgtest.New(t)
	w, _ := installFixture(t, "aml", server)
	require.NoError(t, server.Exec(`
		UPDATE alerts SET purge_marked_at = NULL;
		INSERT INTO customers VALUES (105, '{"name": "Customer 105"}', now() - interval '3000 days');
		INSERT INTO screening_results (customer_id, watchlist, matched) VALUES (105, 'sanctions', false);
		INSERT INTO transactions (customer_id, amount_yen, executed_at) VALUES (105, 9000, now() - interval '2700 days')`))
	assertRed(t, w.results(), "soft-deletion", "retention-ceiling")

	script := w.assay("expiry-sql", "-c", w.path("assay.hcl"))
	require.Zero(t, script.exit, script.stderr)
	psql := server.Command("psql", "-X", "-v", "ON_ERROR_STOP=1", server.DSN("app"))
	psql.Stdin = strings.NewReader(script.stdout)
	output, err := psql.CombinedOutput()
	require.NoError(t, err, string(output))
	assertRed(t, w.results())
}

// A shorter default takes files that are within the grace, and not those that are already in the trash.
func TestForecastOfAShorterDefault(t *testing.T) {
	w := newWorkspace(t, nil)
	system, err := fixtures.Install("docshare", w.dir, pgtest.New(t))
	require.NoError(t, err)
	t.Setenv("ASSAY_DEMO_DSN", system.DSN())

	done := w.assay("forecast", "-c", w.path("assay.hcl"), "--format", "json",
		"--period", "public.files=coalesce((SELECT keep_days FROM public.boxes WHERE id = t.box_id), 178)")
	var all listing[outlook]
	require.NoError(t, json.Unmarshal([]byte(done.stdout), &all), done.stderr)
	files := all.Items[slices.IndexFunc(all.Items, func(o outlook) bool { return o.Subject == "main/public.files" })]
	assert.Equal(t, int64(2), files.ToExpire, "files 178 and 179")
	assert.Equal(t, new(9.9e6+9.95e6), files.BytesToExpire)
}
