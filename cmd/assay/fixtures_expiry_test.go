package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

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
