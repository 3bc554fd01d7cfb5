package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assay/internal/pgtest"
	"assay/internal/verdict"
)

const ledgerSchema = `CREATE TABLE customers (id int PRIMARY KEY, created_at timestamptz, email text);
CREATE TABLE payments (customer_id int REFERENCES customers, paid_at timestamptz, bytes int, ip inet, marked_at timestamptz);
CREATE TABLE rules (version int, at timestamptz); COMMENT ON TABLE rules IS 'Every version. @class rules @clock at';
CREATE TABLE periods (name text, days int); COMMENT ON TABLE periods IS '@class plain';
CREATE TABLE holds (subject int, reason text, requester text, started_at timestamptz, released_at timestamptz);
COMMENT ON TABLE holds IS '@class plain';
INSERT INTO customers VALUES (1, '2010-01-01', 'one@example.com'), (2, '2010-01-01', 'two@example.com');
INSERT INTO payments VALUES (1, now() - interval '10 days', 1000, '192.0.2.1'), (2, now() - interval '4000 days', 50, NULL);
INSERT INTO rules VALUES (1, '2001-01-01'), (2, '-infinity'); INSERT INTO periods VALUES ('payments', 2555);
INSERT INTO holds VALUES (2, 'dispute', 'legal', now() - interval '1 day', NULL)`

const ledgerConfig = `system "ledger" {}
class "plain" {}
class "rules" { keep_forever = true }
class "address" { max_age = "90d" }
class "ledger" {
  min_age  = "2555d"
  max_age  = "2555d"
  grace    = "32d"
  personal = true
}
postgres "main" {
  dsn = %q
  subject "customer" {
    key   = "public.customers.id"
    holds = "TABLE public.holds"
  }
  policy_table "app" {
    query   = "TABLE public.periods"
    classes = { payments = "ledger" }
  }
  table "public.customers" {
    class       = "ledger"
    clock       = "coalesce((SELECT max(p.paid_at) FROM public.payments p WHERE p.customer_id = t.id), t.created_at)"
    inserted_at = "created_at"
  }
  table "public.payments" {
    class       = "ledger"
    clock       = "paid_at"
    columns     = { ip = "address" }
    size        = "bytes"
    deleted_at  = "marked_at"
    purge_after = "30d"
  }
}
`

func TestRetentionCommands(t *testing.T) {
	server := pgtest.New(t)
	server.Setup(t, ledgerSchema)
	settings := fmt.Sprintf(ledgerConfig, server.DSN("auditor"))
	w := newWorkspace(t, map[string]string{"assay.hcl": settings})
	command := func(args ...string) outcome { return w.assay(append(args, "-c", w.path("assay.hcl"))...) }
	notGreen := func() map[string]verdict.Control {
		controls := map[string]verdict.Control{}
		const ids = "data-classified,retention-ceiling,retention-floor,retention-settings,soft-deletion,expiry-health,legal-holds"
		for _, control := range w.results("--only", ids).Controls {
			if control.Status != verdict.Pass && control.Status != verdict.Waived {
				controls[control.ID] = control
			}
		}
		return controls
	}

	first := notGreen()
	assert.Len(t, first, 2)
	assert.Equal(t, []verdict.Status{verdict.Unknown, verdict.Unknown}, []verdict.Status{first["retention-floor"].Status, first["legal-holds"].Status})
	require.Empty(t, notGreen())

	inventory := command("inventory", "address")
	assert.Zero(t, inventory.exit, inventory.stderr)
	assert.Equal(t, strings.Fields("CLASS STORE KIND COLUMNS NOTE address main/public.payments table ip"), strings.Fields(inventory.stdout))
	assert.Equal(t, 2, command("inventory", "addresses").exit)

	payments := func(args ...string) outlook {
		var all listing[outlook]
		done := command(append([]string{"forecast", "--format", "json"}, args...)...)
		require.NoError(t, json.Unmarshal([]byte(done.stdout), &all), done.stderr)
		return all.Items[1]
	}
	due := outlook{Subject: "main/public.payments", Overdue: 1, Bytes: new(1000.0), Held: 1, ToExpire: 1, BytesToExpire: new(1000.0)}
	assert.Zero(t, payments().Overdue)
	assert.Equal(t, due, payments("--on", time.Now().AddDate(8, 0, 0).Format(time.DateOnly)))
	soon := time.Now().AddDate(0, 0, 40).Format(time.DateOnly)
	assert.Equal(t, due, payments("--on", soon, "--max-age", "ledger=1d"))
	assert.Equal(t, due, payments("--on", soon, "--period", "public.payments=1"))
	assert.Equal(t, 2, command("forecast", "--period", "public.gone=1").exit)

	require.NoError(t, server.Exec("UPDATE holds SET released_at = now()"))
	released := notGreen()
	assert.Len(t, released, 2)
	assert.Contains(t, released["retention-ceiling"].Findings[0].Remedy, "payments_customer_id_fkey")
	assert.Equal(t, verdict.Fail, released["soft-deletion"].Status)

	script := command("expiry-sql")
	require.Zero(t, script.exit, script.stderr)
	psql := server.Command("psql", "-X", "-v", "ON_ERROR_STOP=1", server.DSN("postgres"))
	psql.Stdin = strings.NewReader(script.stdout)
	output, err := psql.CombinedOutput()
	require.NoError(t, err, string(output))
	require.Empty(t, notGreen())

	require.NoError(t, server.Exec("DELETE FROM rules WHERE version = 1; INSERT INTO rules VALUES (3, now())"))
	loss := notGreen()["retention-floor"].Findings[0]
	require.Equal(t, verdict.Fail, loss.Status)
	w.write("assay.hcl", settings+fmt.Sprintf("waiver \"lost\" {\ncontrol = \"retention-floor\"\nsubject = %q\n"+
		"reason = \"r\"\napprover = \"a\"\nexpires = %q\n}", loss.Subject, soon))
	require.Empty(t, notGreen())
	require.NoError(t, server.Exec("DELETE FROM rules WHERE version = 2"))
	assert.Equal(t, verdict.Fail, notGreen()["retention-floor"].Status, "the waiver covers no later loss")
}

// manyTables makes pairs of tables, of which one refers to the other. One table in eight is not declared.
const manyTables = `DO $$ BEGIN FOR i IN 1..%d LOOP
	EXECUTE format('CREATE TABLE orders%%1$s AS SELECT g AS id, now() AS at, 0 AS a, 0 AS b, 0 AS c, 0 AS d FROM generate_series(1, 100) g;
		ALTER TABLE orders%%1$s ADD PRIMARY KEY (id); COMMENT ON TABLE orders%%1$s IS ''@class short @clock at'';
		CREATE TABLE lines%%1$s (order_id int REFERENCES orders%%1$s ON DELETE CASCADE, made timestamptz, email text);
		COMMENT ON TABLE lines%%1$s IS %%2$L', i, CASE WHEN i %% 4 > 0 THEN '@class short @clock made' END);
	COMMIT;
END LOOP; END $$`

// BenchmarkManyTables times each command that reads every table, and reports its growth from the smaller size.
func BenchmarkManyTables(b *testing.B) {
	server, smaller := pgtest.New(b), map[string]float64{}
	w := newWorkspace(b, map[string]string{"assay.hcl": fmt.Sprintf(
		"system \"many\" {}\nclass \"short\" { max_age = \"90d\" }\npostgres \"main\" { dsn = %q }", server.DSN("auditor"))})
	for _, tables := range []int{200, 2000} {
		server.Setup(b, fmt.Sprintf(manyTables, tables/2))
		for _, args := range [][]string{
			{"run", "--only", "retention-ceiling", "--out", w.out, "--key", w.key},
			{"inventory"}, {"forecast"}, {"expiry-sql"}, {"doctor"}, {"init", "--dsn", server.DSN("auditor")},
		} {
			b.Run(fmt.Sprint(tables, "/", args[0]), func(b *testing.B) {
				for b.Loop() {
					if b.Chdir(w.dir); args[0] == "init" {
						b.Chdir(b.TempDir())
					}
					done := w.assay(args...)
					require.Zero(b, done.exit, done.stdout+done.stderr)
				}
				seconds := b.Elapsed().Seconds() / float64(b.N)
				if smaller[args[0]] > 0 {
					b.ReportMetric(seconds/smaller[args[0]], "x-growth")
				}
				smaller[args[0]] = seconds
			})
		}
	}
}
