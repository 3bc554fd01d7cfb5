package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assay/internal/verdict"
)

// logFault is a change to a sound database, and what a control must then say.
type logFault struct {
	change string
	status verdict.Status
	says   string
}

func (a *logAudit) tryFaults(t *testing.T, control, sound, settings string, faults []logFault, blocks ...string) {
	t.Helper()
	for _, fault := range append(faults, logFault{status: verdict.Pass}) {
		a.start(t, sound+";"+fault.change)
		result := a.decide(t, control, settings, blocks...)
		require.Equal(t, fault.status, result.Status, "%s\n%s", fault.change, messagesOf(result))
		assert.Contains(t, messagesOf(result), fault.says)
	}
}

func TestHashChain(t *testing.T) {
	audit := newLogAudit(t)
	const sound = `CREATE TABLE log AS WITH RECURSIVE r(tenant, id, body, previous, hash) AS (
  SELECT t, 1, 'first', '', md5('first') FROM generate_series(1, 2) t
  UNION ALL SELECT tenant, id + 1, 'row' || id, hash, md5(hash || 'row' || id) FROM r WHERE id < 9) TABLE r`
	chain := func(settings string) string {
		return "table \"public.log\" {\nchain {\nhash = \"hash\"\norder = \"id\"\nper = \"tenant\"\n" + settings + "\n}\n}"
	}
	const expression = `expression = "md5(chain.previous || t.body)"`
	audit.tryFaults(t, "log-chain-intact", sound, chain(expression), []logFault{
		{"UPDATE log SET body = 'x' WHERE id = 4 AND tenant = 1", verdict.Fail, "1 with a wrong hash among 18 rows, first at position 4"},
		{"DELETE FROM log WHERE id = 4", verdict.Fail, "2 with a wrong hash"},
		{"UPDATE log SET hash = NULL", verdict.Fail, "18 with a wrong hash"},
		{"DELETE FROM log WHERE id < 4", verdict.Pass, ""},
		{"DELETE FROM log WHERE id > 1", verdict.Unknown, "no row could be computed"},
		{"UPDATE log SET id = 4 WHERE id = 5", verdict.Unknown, "tied"},
		{"ALTER TABLE log DROP body", verdict.Unknown, "does not exist"},
	})
	audit.tryFaults(t, "log-chain-intact", sound, chain(expression+"\nprevious = \"previous\""), []logFault{
		{"DELETE FROM log WHERE id = 4", verdict.Fail, "2 unlinked"},
		{"UPDATE log SET body = 'x' WHERE id = 1", verdict.Fail, "first at position 1"},
	})
}

func TestPairs(t *testing.T) {
	newLogAudit(t).tryFaults(t, "log-complete", `
CREATE TABLE deletions AS SELECT g AS receipt, now() - g * interval '1 day' + '1 min' AS at FROM generate_series(1, 20) g;
CREATE TABLE log AS SELECT receipt::text AS target, at - interval '2 min' AS at FROM deletions`, `pair "deletions" {
  records = "SELECT receipt AS key, at FROM public.deletions"
  events  = "SELECT target AS key, at FROM public.log;"
}`, []logFault{
		{"DELETE FROM log WHERE target = '3'", verdict.Fail, "1 missing an event"},
		{"DELETE FROM log WHERE target = '8'", verdict.Pass, ""},
		{"INSERT INTO log VALUES ('3', now())", verdict.Fail, "1 doubled"},
		{"UPDATE log SET target = '99' WHERE target = '3'", verdict.Fail, "1 missing an event, 1 orphaned"},
		{"INSERT INTO log VALUES (NULL, now())", verdict.Fail, "1 with no key"},
		{"INSERT INTO deletions VALUES (50, now() + '1 year')", verdict.Fail, "1 missing an event"},
		{"INSERT INTO deletions VALUES (50, NULL)", verdict.Unknown, "1 row has no time"},
		{"ALTER TABLE log ENABLE ROW LEVEL SECURITY; ALTER ROLE auditor NOBYPASSRLS", verdict.Unknown, "row security"},
	})
}

func TestAuditedChangesAndSilence(t *testing.T) {
	newLogAudit(t).tryFaults(t, "log-complete", `
CREATE TABLE rules AS SELECT g AS id, now() - g * interval '1 hour' AS updated_at FROM generate_series(1, 1000) g;
CREATE TABLE log AS SELECT 'ada' AS actor, 'edit' AS action, id AS target, updated_at + '1 s' AS at FROM rules`, `table "public.rules" {
  audited {
    key        = "id"
    changed_at = "updated_at"
    events     = "SELECT actor, action, target, at FROM public.log"
  }
}
table "public.log" {
  clock       = "at"
  max_silence = "3h"
}`, []logFault{
		{"UPDATE rules SET updated_at = now() WHERE id = 500", verdict.Fail, "1 with no event"},
		{"UPDATE rules SET updated_at = now() + '1 day' WHERE id = 500", verdict.Fail, "1 with no event"},
		{"UPDATE log SET actor = ' ' WHERE target = 5", verdict.Fail, "1 with no actor or action"},
		{"INSERT INTO rules VALUES (0, NULL)", verdict.Unknown, "no time"},
		{"DELETE FROM log WHERE target IN (300, 301)", verdict.Pass, ""},
		{"DELETE FROM log WHERE target IN (300, 301, 302)", verdict.Fail, "lasted 240 minutes"},
		{"DELETE FROM log WHERE target BETWEEN 719 AND 722", verdict.Fail, "lasted 300 minutes"},
		{"DELETE FROM log WHERE target > 300", verdict.Pass, ""},
		{"DELETE FROM rules; DELETE FROM log WHERE target < 5", verdict.Fail, "lasted 30"},
		{"DELETE FROM rules; DELETE FROM log", verdict.Fail, "lasted 43200 minutes"},
	})
}

func TestAccess(t *testing.T) {
	newLogAudit(t).tryFaults(t, "access-approved", `CREATE TABLE users (id int, email text); CREATE TABLE cards (number text);
CREATE ROLE support; CREATE ROLE ada LOGIN IN ROLE support; CREATE ROLE bob LOGIN;
GRANT ALL ON users, cards TO app; GRANT SELECT (id) ON users TO support`, `table "public.users" {
  class   = "plain"
  columns = { email = "regulated" }
}
table "public.cards" { class = "regulated" }
access {
  role "postgres" { attributes = ["superuser"] }
  role "support" { read = "plain" }
  role "ada" { member_of = "support" }
  role "auditor" {
    attributes = ["bypass_rls"]
    member_of  = ["pg_read_all_data", "pg_read_all_stats"]
    read       = ["plain", "regulated"]
  }
  role "app" {
    read  = ["plain", "regulated"]
    write = ["public.users", "public.cards"]
  }
}`, []logFault{
		{"GRANT SELECT (email) ON users TO support", verdict.Fail, "ada may read regulated data, by way of support"},
		{"GRANT TRUNCATE ON cards TO PUBLIC", verdict.Fail, "bob may write regulated data, by way of PUBLIC"},
		{"ALTER TABLE cards OWNER TO bob", verdict.Fail, "bob may read regulated"},
		{"CREATE VIEW a AS SELECT email FROM users; CREATE VIEW b AS TABLE a; GRANT SELECT ON b TO ada", verdict.Fail, "public.b"},
		{"CREATE VIEW a AS SELECT id, to_json(u) FROM users u; GRANT SELECT ON a TO ada", verdict.Fail, "public.a"},
		{"CREATE MATERIALIZED VIEW a AS TABLE users; GRANT SELECT ON a TO ada", verdict.Fail, "public.a"},
		{"CREATE VIEW a AS SELECT id FROM users; GRANT SELECT ON a TO ada", verdict.Pass, ""},
		{"CREATE TABLE parent (number text); ALTER TABLE cards INHERIT parent; GRANT SELECT ON parent TO bob", verdict.Fail, "public.parent"},
		{"GRANT support TO bob", verdict.Fail, "main/bob: it is a member of support"},
		{"ALTER ROLE support BYPASSRLS", verdict.Fail, "main/support: it has BYPASSRLS"},
		{"DROP TABLE users, cards", verdict.Unknown, "no table or column has a class"},
	}, `class "plain" {}`, `class "regulated" {}`)
}

func TestHostRules(t *testing.T) {
	const readable = "GRANT SELECT ON pg_hba_file_rules TO auditor; GRANT EXECUTE ON FUNCTION pg_hba_file_rules TO auditor"
	audit := newLogAudit(t)
	audit.start(t, "")
	require.Equal(t, verdict.Unknown, audit.decide(t, "database-tls", "access {}").Status)
	audit.start(t, readable)
	for rules, status := range map[string]verdict.Status{
		"host all all 127.0.0.1/32 trust\nhost all all ::1/128 trust\nhostssl all all all md5": verdict.Pass,
		"hostnossl all all all reject\nhost all all 10.0.0.0/8 md5":                            verdict.Pass,
		"host other all all md5":                                       verdict.Pass,
		"host all all 10.0.0.0/8 md5\nhostnossl all all all reject":    verdict.Fail,
		"hostnossl all all 0.0.0.0/0 reject\nhost all all ::/0 md5":    verdict.Fail,
		"hostnossl all app all reject\nhost audited all 0.0.0.0/0 md5": verdict.Fail,
		"host all all 127.0.0.1/0 md5":                                 verdict.Fail,
	} {
		// The view reads the file, so the server need not load it.
		require.NoError(t, os.WriteFile(filepath.Join(audit.Dir, "data", "pg_hba.conf"), []byte("local all all trust\n"+rules+"\n"), 0o600))
		control := audit.decide(t, "database-tls", "access {}")
		assert.Equal(t, status, control.Status, "%s\n%s", rules, messagesOf(control))
	}
}
