package main

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assay/fixtures"
	"assay/internal/pgtest"
	"assay/internal/verdict"
)

// purgeFault is a way in which a purge goes wrong while its own output looks healthy. Each has happened to someone.
type purgeFault struct {
	name    string
	setup   string // the table events, with its settings in a comment
	purge   string // what the application runs
	control string
	says    string
}

// eventsWith makes a table with a row of 5 days and a row of 50. The value is SQL over their time, at.
func eventsWith(value, settings string) string {
	return fmt.Sprintf(`CREATE TABLE events AS
		SELECT id, %s FROM (VALUES (5), (50)) AS ages (id), LATERAL (SELECT now() - id * interval '24 hours' AS at) AS times;
		ALTER TABLE events ADD PRIMARY KEY (id);
		COMMENT ON TABLE events IS '%s';
		GRANT ALL ON events TO app;`, value, settings)
}

// swallowing runs a statement as a job does that takes any error for success.
func swallowing(statement string) string {
	return "DO $$ BEGIN " + statement + "; EXCEPTION WHEN query_canceled OR others THEN NULL; END $$"
}

func purgeFaults() []purgeFault {
	const (
		monthly = "@class month @clock at"
		purge   = "DELETE FROM events WHERE at < now() - interval '30 days'"
	)
	plain := eventsWith("at", monthly)
	return []purgeFault{
		{
			"forced row security hides every row from the purge",
			plain + "ALTER TABLE events OWNER TO app, ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY",
			purge, "retention-ceiling", "1 row overdue",
		},
		{
			"the purge sets a NOT NULL column to NULL",
			eventsWith("at, 'x' AS ip", "@class year @clock at") +
				"ALTER TABLE events ALTER ip SET NOT NULL; COMMENT ON COLUMN events.ip IS '@class month'",
			swallowing("UPDATE events SET ip = NULL WHERE at < now() - interval '30 days'"), "retention-ceiling", "no value of ip",
		},
		{
			"the one big delete outlasts its time limit and rolls back",
			plain, "SET statement_timeout = 500;" + swallowing(purge+"; PERFORM pg_sleep(60)"), "retention-ceiling", "50 days old",
		},
		{
			"milliseconds are compared with a cut-off in seconds",
			eventsWith("(extract(epoch FROM at) * 1000)::bigint AS at", monthly+" @clock_unit ms"),
			"DELETE FROM events WHERE at < extract(epoch FROM now() - interval '30 days')", "retention-ceiling", "1 row overdue",
		},
		{
			"seconds are compared with a cut-off in milliseconds",
			eventsWith("extract(epoch FROM at)::bigint AS at", monthly+" @clock_unit s"),
			"DELETE FROM events WHERE at < extract(epoch FROM now() - interval '30 days') * 1000", "retention-floor", "1 row that an earlier run counted",
		},
		{
			"a cut-off in local time meets a column in UTC",
			eventsWith("(at + interval '475 hours') AT TIME ZONE 'UTC' AS at", monthly), // the older is 5 hours over
			"SET timezone = 'Pacific/Honolulu';" + purge, "retention-ceiling", "1 row overdue",
		},
		{
			"rows with no expiry never match the purge",
			eventsWith("NULL::timestamptz AS ends_at", "@class unbounded @expires_at ends_at"),
			"DELETE FROM events WHERE ends_at < now()", "retention-ceiling", "2 rows can never expire",
		},
		{
			"history keeps an account that awaits removal",
			eventsWith("at, CASE id WHEN 50 THEN at END AS gone_at",
				"@class unbounded @deleted_at gone_at @purge_after 7d @delete_early true") +
				"CREATE TABLE history (event int REFERENCES events); INSERT INTO history VALUES (50); GRANT SELECT ON history TO app",
			"DELETE FROM events WHERE gone_at < now() - interval '7 days' AND id NOT IN (TABLE history)", "soft-deletion", "past the grace",
		},
		{
			"the purge takes every marked row, and forgets the grace",
			eventsWith("at, CASE id WHEN 5 THEN at END AS gone_at", "@class unbounded @clock at @deleted_at gone_at @purge_after 30d"),
			"DELETE FROM events WHERE gone_at IS NOT NULL", "retention-floor", "1 row that an earlier run counted",
		},
		{
			"a soft-deleted child aborts its parent's purge",
			plain + "CREATE TABLE notes (event int REFERENCES events, gone_at timestamptz);" +
				"INSERT INTO notes VALUES (50, now())",
			swallowing(purge), "retention-ceiling", "public.notes",
		},
		{
			"an expired partition is detached and kept",
			`CREATE TABLE events (at timestamptz) PARTITION BY RANGE (at);
			CREATE TABLE events_old PARTITION OF events FOR VALUES FROM (MINVALUE) TO (now() - interval '30 days');
			INSERT INTO events VALUES (now() - interval '50 days');
			COMMENT ON TABLE events IS '` + monthly + `';
			ALTER TABLE events OWNER TO app; ALTER TABLE events_old OWNER TO app`,
			"ALTER TABLE events DETACH PARTITION events_old", "retention-ceiling", "main/public.events_old",
		},
	}
}

func TestPurgesThatFailInSilence(t *testing.T) {
	server := pgtest.New(t)
	config := fmt.Sprintf(`system "app" {}
		class "month" {
			min_age = "10d"
			max_age = "30d"
		}
		class "year" { max_age = "1y" }
		class "unbounded" {}
		postgres "main" { dsn = %q }`, server.DSN("auditor"))
	for _, fault := range purgeFaults() {
		t.Run(fault.name, func(t *testing.T) {
			server.Setup(t, fault.setup)
			w := newWorkspace(t, map[string]string{"assay.hcl": config})
			if fault.control == "retention-floor" {
				w.control(fault.control) // the counts to compare with
			}
			_, err := server.Connect(t, "app").Exec(t.Context(), fault.purge)
			require.NoError(t, err, "the purge sees nothing wrong")

			control := w.control(fault.control)
			assert.Equal(t, verdict.Fail, control.Status)
			require.Len(t, control.Findings, 1)
			finding := control.Findings[0]
			assert.Contains(t, finding.Subject+": "+finding.Message+" "+finding.Remedy, fault.says)
		})
	}
}

// A fixture's faults cannot hold a transaction open, so this one stands here.
func TestAnOldTransactionBlocksTheShopsExpiry(t *testing.T) {
	server := pgtest.New(t)
	w, system := installFixture(t, "shop", server)
	require.NoError(t, system.Plant(fixtures.Fault{Edits: []fixtures.Edit{
		{File: "assay.hcl", Replace: `postgres "main" {`, With: "postgres \"main\" {\nmax_transaction_age = \"1s\""},
	}}))
	_, err := server.Connect(t, "app").Exec(t.Context(), "BEGIN ISOLATION LEVEL REPEATABLE READ; TABLE orders")
	require.NoError(t, err)
	time.Sleep(2 * time.Second)
	assertRed(t, w.results(), "expiry-health")
}
