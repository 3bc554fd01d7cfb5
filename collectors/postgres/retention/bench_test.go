package retention_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/collectors/postgres/catalog"
	"assay/collectors/postgres/retention"
	"assay/internal/pgtest"
)

// BenchmarkSweep reads one table of ASSAY_BENCH_ROWS rows, with no violation, in three layouts. It reports the time
// of that table's queries, and how many times longer psql takes with one query for each of the same checks.
func BenchmarkSweep(b *testing.B) {
	rows := 1_000_000
	_, _ = fmt.Sscan(os.Getenv("ASSAY_BENCH_ROWS"), &rows)
	now := catalog.Timestamp(june)
	a := newAudit(b, pgtest.New(b), fmt.Sprintf(`CREATE UNLOGGED TABLE e AS
		SELECT g AS id, at, CASE WHEN at > %[1]s - interval '30 days' THEN inet '::1' END AS ip, NULL::timestamptz AS deleted, md5(g::text) AS note
		FROM generate_series(1, %[2]d) g, LATERAL (SELECT %[1]s - interval '500 days' * (1 - g / %[2]d.0)) made(at)`, now, rows), "", "")
	const classes = `class "rows" { ; max_age = "2y" ; grace = "30d" ; } ; class "ips" { max_age = "90d" }`
	const table = `table "public.e" { ; class = "rows" ; clock = "at" ; `
	ago := func(days int) string { return catalog.Timestamp(june.AddDate(0, 0, -days)) } // arithmetic would cost psql for each row
	ceiling := []string{"at < " + ago(760), "at IS NULL", "at >= " + ago(-365)}
	measure := func(name string, checks []string) {
		a.exec("VACUUM (FREEZE, ANALYZE)")
		b.Run(name, func(b *testing.B) {
			var own, theirs time.Duration
			for b.Loop() {
				own += a.timeOfSweep()
				b.StopTimer()
				theirs += a.timeOfPsql(checks)
				b.StartTimer()
			}
			b.ReportMetric(own.Seconds()*1000/float64(b.N), "ms/table")
			b.ReportMetric(theirs.Seconds()/own.Seconds(), "x-faster-than-psql")
		})
	}

	a.declare(classes, table+`columns = { ip = "ips" } ; deleted_at = "deleted" ; }`)
	all := append(slices.Clone(ceiling), "ip IS NOT NULL AND at < "+ago(90),
		"deleted IS NULL AND at < "+ago(731), "deleted IS NOT NULL AND deleted < at + interval '2 years'", "deleted < "+ago(30))
	measure("no-index", all)
	a.declare(strings.Replace(classes, "grace", `min_age = "2y" ; grace`, 1), table+`columns = { ip = "ips" } ; deleted_at = "deleted" ; }`)
	measure("no-index-with-floor", append(all, "at >= "+ago(730)+" GROUP BY date_trunc('day', at)"))
	a.declare(classes, table+"}")
	measure("no-index-ceiling-only", ceiling)
	a.exec("CREATE INDEX ON e (at)")
	measure("index", ceiling)
	a.exec(`ALTER TABLE e RENAME TO flat; CREATE TABLE e (LIKE flat) PARTITION BY RANGE (at); CREATE TABLE rest PARTITION OF e DEFAULT;
		DO $$ DECLARE start timestamptz; BEGIN FOR i IN 0..100 LOOP
			start := ` + now + ` - interval '5 days' * i;
			EXECUTE format('CREATE UNLOGGED TABLE e_%s PARTITION OF e FOR VALUES FROM (%L) TO (%L)', i, start, start + interval '5 days');
		END LOOP; END $$; INSERT INTO e TABLE flat; DROP TABLE flat`)
	measure("partitions", ceiling)
}

func (a *audit) timeOfSweep() (spent time.Duration) {
	db := a.open(june)
	defer db.Close()
	require.Zero(a, *retention.Collect(a.Context(), db).Tables["public.e"].Ceiling.Overdue.Rows)
	for _, query := range db.Queries {
		if query.Subject == "public.e" {
			spent += time.Duration(query.Millis * float64(time.Millisecond))
		}
	}
	return spent
}

func (a *audit) timeOfPsql(checks []string) time.Duration {
	args := []string{"-X", "-v", "ON_ERROR_STOP=1", a.server.DSN("auditor"), "-c", "SET jit = off"}
	for _, check := range checks {
		args = append(args, "-c", "SELECT count(*) FROM e WHERE "+check)
	}
	started := time.Now()
	require.NoError(a, a.server.Command("psql", args...).Run())
	return time.Since(started)
}
