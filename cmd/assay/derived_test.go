package main

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"assay/internal/pgtest"
	"assay/internal/verdict"
)

func TestDerivedDataAsTheManualDeclaresIt(t *testing.T) {
	server := pgtest.New(t)
	w := newWorkspace(t, map[string]string{"assay.hcl": codeBlocks(t, "docs/derived.md", "hcl")[0] + fmt.Sprintf(`system "s" {}
postgres "main" {
  dsn = %q
  subject "user" {
    key      = "public.users.id"
    erasures = "SELECT id AS subject, requested_at FROM public.erasures; -- all of them"
  }
}`, server.DSN("auditor"))})
	for change, want := range map[string]verdict.Status{
		"": verdict.Pass,
		"TRUNCATE sales_by_city, user_features, training_sets":               verdict.Pass,
		"INSERT INTO sales_by_city VALUES (9)":                               verdict.Fail,
		"INSERT INTO sales_by_city VALUES (NULL)":                            verdict.Fail,
		"INSERT INTO user_features VALUES ('2026-05-30')":                    verdict.Fail,
		"INSERT INTO user_features VALUES ('infinity')":                      verdict.Fail,
		"INSERT INTO user_features VALUES ('2999-01-01')":                    verdict.Fail,
		"INSERT INTO training_sets VALUES ('2999-01-01')":                    verdict.Fail,
		"UPDATE user_features SET computed_at = '2999-01-01'":                verdict.Fail,
		"TRUNCATE erasures; INSERT INTO training_sets VALUES ('2025-11-01')": verdict.Fail,
		"INSERT INTO erasures VALUES (3, '2026-04-15')":                      verdict.Fail,
		"INSERT INTO erasures VALUES (3, NULL)":                              verdict.Unknown,
		"ALTER TABLE training_sets RENAME snapshot_at TO taken_at":           verdict.Unknown,
	} {
		server.Setup(t, `CREATE TABLE sales_by_city AS SELECT 10 AS buyers;
			CREATE TABLE user_features AS SELECT timestamptz '2026-05-31 12:00' AS computed_at;
			CREATE TABLE training_sets AS SELECT date '2026-04-01' AS snapshot_at, NULL::date AS deleted_at;
			CREATE TABLE erasures (id, requested_at) AS VALUES (1, timestamptz '2026-03-01'), (2, '2026-05-15');`+change)
		assert.Equal(t, want, w.control("derived-data-controlled", "--as-of", "2026-06-01").Status, change)
	}

	w.write("assay.hcl", fmt.Sprintf(`system "s" {}
postgres "main" { dsn = %q }
aggregate "escaping" {
  query         = "SELECT 1 AS size) AS small, (SELECT 10 AS size"
  min_cell_size = 10
}`, server.DSN("auditor")))
	assert.Equal(t, verdict.Unknown, w.control("derived-data-controlled").Status, "a query that closes its own brackets")
}
