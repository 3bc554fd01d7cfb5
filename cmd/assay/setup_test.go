package main

import (
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assay/internal/config"
	"assay/internal/pgtest"
	"assay/internal/verdict"
)

const unpreparedSchema = `
CREATE TABLE users (id int PRIMARY KEY, born date, email text, updated_at timestamptz, "createdAt" timestamptz);
CREATE TABLE visits (user_id int, ts bigint, ip inet) PARTITION BY RANGE (ts);
CREATE TABLE visits_rest PARTITION OF visits DEFAULT;
CREATE TABLE audit_log (at timestamp, actor int REFERENCES users);
CREATE TABLE countries (code text);
CREATE SCHEMA "${odd}";
CREATE TABLE "${odd}"."a""b
c" ("%{x}_date" date);
ALTER TABLE users ENABLE ROW LEVEL SECURITY;
INSERT INTO users VALUES (1, '1980-01-01', 'a@example.com', now(), now());`

func TestInitProposesAndEarnsNoPass(t *testing.T) {
	server := pgtest.New(t)
	server.Setup(t, unpreparedSchema)
	w := newWorkspace(t, map[string]string{"infra/main.tf": euBucket})
	t.Chdir(w.dir)
	done := w.assay("init", "--dsn", server.DSN("auditor")+" password='planted secret'", "--terraform", "infra")
	require.Zero(t, done.exit, done.stderr)
	assert.Equal(t, 2, w.assay("init").exit, "it overwrites nothing")
	text, err := os.ReadFile("assay.hcl")
	require.NoError(t, err)
	assert.NotRegexp(t, "planted|secret", string(text))

	cfg, err := config.Load("assay.hcl")
	require.NoError(t, err)
	db := cfg.Postgres["main"]
	assert.Len(t, db.Tables, 5)
	assert.Equal(t, "public.users.id", db.Subjects["user"].Key)
	assert.Equal(t, "createdAt", db.Tables["public.users"].Clock)
	assert.Equal(t, map[string]string{"email": "personal"}, db.Tables["public.users"].Columns)
	assert.Equal(t, "ms", db.Tables["public.visits"].ClockUnit)
	assert.Equal(t, config.List{"user_id"}, db.Tables["public.visits"].Subject["user"])
	assert.True(t, db.Tables["public.audit_log"].AppendOnly)
	assert.Equal(t, "%{x}_date", db.Tables["${odd}.a\"b\nc"].Clock)

	for id, status := range statusesOf(w.results()) {
		if id != "collector-read-only" && id != "expiry-health" { // these rest on no proposal
			assert.NotEqual(t, verdict.Pass, status, id)
		}
	}
	w.write("assay.hcl", regexp.MustCompile(`(?m)^ *proposed *= true$`).ReplaceAllString(string(text), ""))
	assert.Equal(t, verdict.Pass, w.results("--only", "data-classified,retention-ceiling").Status)
}

func TestPasswordsAreNotWrittenDown(t *testing.T) {
	for dsn, want := range map[string]string{
		`host=h password = 'a \' b' user=u sslpassword=c\ d`:      "host=h user=u",
		`options='-c x.password=1' password=p`:                    `options='-c x.password=1'`,
		"postgres://u:p%40ss@h:5432/d?sslmode=require&password=p": "postgres://u@h:5432/d?sslmode=require",
	} {
		assert.Equal(t, want, withoutPassword(dsn))
	}
}

func TestGrantsAndDoctor(t *testing.T) {
	server := pgtest.New(t)
	w := newWorkspace(t, map[string]string{"assay.hcl": "system \"s\" {}\npostgres \"main\" { dsn = \"" + server.DSN("assay") + "\" }"})
	doctor := func() outcome { return w.assay("doctor", "-c", w.path("assay.hcl")) }
	for _, args := range [][]string{{"grants"}, {"grants", "--policies"}} {
		server.Setup(t, unpreparedSchema+"CREATE ROLE assay LOGIN; GRANT SELECT ON users TO assay; GRANT SELECT (at) ON audit_log TO assay")
		before := doctor()
		assert.Equal(t, 3, before.exit)
		assert.Regexp(t, `(?s)pg_read_all_stats.*denied for schema.*audit_log: permission denied.*users: row security`, before.stdout)
		for range 2 {
			require.NoError(t, server.Exec(w.assay(args...).stdout))
		}
		require.NoError(t, server.Exec("CREATE TABLE later (id int)"))
		after := doctor()
		assert.Zero(t, after.exit, after.stdout)
	}
	assert.Equal(t, verdict.Pass, w.control("collector-read-only").Status)
	assert.Equal(t, 2, w.assay("grants", "--role", "a$$b").exit)

	require.NoError(t, server.Exec(`CREATE FUNCTION run(code text) RETURNS void LANGUAGE plpgsql SECURITY DEFINER AS 'BEGIN EXECUTE code; END'`))
	unbounded := doctor()
	assert.Equal(t, 3, unbounded.exit)
	assert.Contains(t, unbounded.stdout, "might write: public.run(text)")

	for _, power := range []string{
		"GRANT UPDATE (email) ON users TO assay", "GRANT TRUNCATE ON users TO PUBLIC", "ALTER TABLE countries OWNER TO assay",
		"ALTER ROLE assay NOINHERIT; GRANT app TO assay; GRANT DELETE ON visits_rest TO app", "GRANT pg_write_all_data TO assay",
		"ALTER ROLE assay CREATEROLE", "ALTER DATABASE audited OWNER TO assay", "ALTER ROLE app SUPERUSER; GRANT app TO assay",
	} {
		server.Setup(t, unpreparedSchema+"CREATE ROLE assay LOGIN;"+power)
		assert.Equal(t, 1, doctor().exit, power)
	}
	assert.Equal(t, verdict.Fail, w.control("collector-read-only").Status)
}
