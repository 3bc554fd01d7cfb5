package main

import (
	"testing"

	"assay/internal/verdict"
)

// logFault is a change to a sound database, and what a control must then say.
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
		{`CREATE EXTENSION file_fdw; CREATE SERVER s FOREIGN DATA WRAPPER file_fdw;
			CREATE FOREIGN TABLE far () INHERITS (deletions) SERVER s OPTIONS (filename '/dev/null')`, verdict.Unknown, "foreign table"},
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
