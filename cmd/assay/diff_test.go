package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assay/evidence/evidencetest"
	"assay/internal/pgtest"
	"assay/internal/verdict"
)

func TestOnlyAPurgeLooksLikeAFix(t *testing.T) {
	server := pgtest.New(t)
	server.Setup(t, `CREATE TABLE logins (seen_at timestamptz NOT NULL);
		INSERT INTO logins VALUES (now() - interval '200 days'), (now());
		COMMENT ON TABLE logins IS '@class short @clock seen_at'`)
	t.Setenv("SHOP_DSN", server.DSN("postgres"))
	const config = `system "shop" {}
		class "short" { max_age = "90d" }
		class "long" { max_age = "7y" }
		postgres "main" { dsn = env("SHOP_DSN") }`
	w := newWorkspace(t, map[string]string{"assay.hcl": config})
	require.Equal(t, verdict.Fail, w.control("retention-ceiling").Status)

	sinceRed := func(hcl, sql string) string {
		w.write("assay.hcl", hcl)
		require.NoError(t, server.Exec(sql))
		require.Equal(t, verdict.Pass, w.control("retention-ceiling").Status)
		bundles := w.bundles()
		return expectExit(t, 1, "diff", bundles[0], bundles[len(bundles)-1], "--key", w.pub)
	}
	assert.Contains(t, sinceRed(strings.Replace(config, "90d", "900d", 1), "SELECT"),
		"main/public.logins: test changed (classes.short.max_age: 90d → 900d)")
	assert.Contains(t, sinceRed(config, "COMMENT ON TABLE logins IS '@class long @clock seen_at'"),
		"loosened   postgres.main.tables.public.logins.class: short → long")
	purged := sinceRed(config, "COMMENT ON TABLE logins IS '@class short @clock seen_at'; DELETE FROM logins WHERE seen_at < 'yesterday'")
	assert.Contains(t, purged, "main/public.logins: fixed")
	assert.NotContains(t, purged, "Changes to the test")
}

func TestDiffOfTwoBundles(t *testing.T) {
	f := evidencetest.NewFolder(t)
	red, raised := f.Add(evidencetest.Run{Status: verdict.Fail}), f.Add(evidencetest.Run{MaxAge: "900d"})
	assert.Equal(t, `
Changes to the test:
  loosened   classes.short.max_age: 90d → 900d

Controls:
  retention-ceiling: fail → pass

Findings no longer reported:
  fail  retention-ceiling  main/public.orders: test changed (classes.short.max_age: 90d → 900d)
`, expectExit(t, 1, "diff", red, raised, "--key", f.PublicFile()))
	assert.Contains(t, expectExit(t, 1, "diff", raised, red, "--format", "json"), `"new":[{`)
	green, relapse := f.Add(evidencetest.Run{}), f.Add(evidencetest.Run{Status: verdict.Fail})
	assert.NotContains(t, expectExit(t, 1, "diff", relapse, green), "fixed", "in the wrong order")
	expectExit(t, 0, "diff", red, f.Add(evidencetest.Run{Status: verdict.Fail}))
	expectExit(t, 2, "diff", red, f.Add(evidencetest.Run{System: "bank"}))
	expectExit(t, 2, "diff", red, raised, "--key", evidencetest.NewFolder(t).PublicFile())
}
