package session_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assay/collectors/postgres/session"
	"assay/internal/pgtest"
)

func TestPoliciesThatHideNothingStandInForBypassrls(t *testing.T) {
	server := pgtest.New(t)
	server.Setup(t, `ALTER ROLE auditor NOBYPASSRLS;
		DO $$ DECLARE name text; BEGIN FOREACH name IN ARRAY '{open,bare,partial,restricted,theirs,writing}'::text[] LOOP
			EXECUTE format('CREATE TABLE %I AS SELECT generate_series(1, 3) AS id; ALTER TABLE %1$I ENABLE ROW LEVEL SECURITY', name);
		END LOOP; END $$;
		CREATE POLICY a ON open FOR SELECT TO auditor USING (true); CREATE POLICY b ON open USING (id = 1);
		CREATE POLICY c ON open AS RESTRICTIVE TO app USING (id = 1);
		CREATE POLICY a ON partial USING (id = 1);
		CREATE POLICY a ON restricted USING (true); CREATE POLICY b ON restricted AS RESTRICTIVE USING (id = 1);
		CREATE POLICY a ON theirs TO app USING (true); CREATE POLICY a ON writing FOR UPDATE USING (true);
		GRANT SELECT ON open TO app; CREATE VIEW v AS TABLE open; ALTER VIEW v OWNER TO app;
		CREATE FUNCTION f() RETURNS SETOF open LANGUAGE sql SECURITY DEFINER AS 'TABLE public.open'; ALTER FUNCTION f OWNER TO app`)
	s, problem := session.Open(t.Context(), server.DSN("auditor"), time.Minute)
	require.Nil(t, problem)
	defer s.Close()

	var rows int
	require.Nil(t, s.Row(t.Context(), session.Statement{SQL: "SELECT count(*) FROM public.open"}, &rows))
	assert.Equal(t, 3, rows)
	for _, from := range []string{
		"public.bare", "public.partial", "public.restricted", "public.theirs", "public.writing", "public.v", "public.f()",
		"public.open WHERE id IN (SELECT id FROM public.partial)",
	} {
		problem := s.Row(t.Context(), session.Statement{SQL: "SELECT count(*) FROM " + from}, &rows)
		require.NotNil(t, problem, from)
		assert.Contains(t, problem.Cause, "row security", from)
	}
}
