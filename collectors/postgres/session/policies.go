package session

import (
	"context"
	"errors"
	"maps"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// Some managed services allow no BYPASSRLS. There, a statement that row security stopped runs again with it on,
// and its answer counts if the catalog proves that no policy can have hidden a row.

// The transaction still holds a lock on everything that the statement read, and so no policy has changed since.
// A view reads as its owner, of whom this says nothing.
const policiesSQL = `WITH mine AS (
  SELECT polrelid, polpermissive, pg_get_expr(polqual, polrelid) AS test FROM pg_policy
  WHERE polcmd IN ('r', '*') AND EXISTS (SELECT FROM unnest(polroles) r WHERE CASE WHEN r = 0 THEN true ELSE pg_has_role(r, 'USAGE') END)
)
SELECT NOT EXISTS (SELECT FROM pg_locks l JOIN pg_class c ON c.oid = l.relation WHERE l.pid = pg_backend_pid() AND c.oid >= 16384
  AND (c.relkind = 'v' OR row_security_active(c.oid) AND (
    NOT EXISTS (SELECT FROM mine WHERE polrelid = c.oid AND polpermissive AND test = 'true')
    OR EXISTS (SELECT FROM mine WHERE polrelid = c.oid AND NOT polpermissive AND test <> 'true'))))`

// With the default search path, only a qualified name reaches a user's function, which may read as its owner.
var qualifiedCall = regexp.MustCompile(`(?i)\.\s*("[^"]*"|[\pL\pN_$]+)\s*(\(|/\*|--)|\boperator\s*\(`)

// throughPolicies gives the outcome of the second attempt, or the first one's error if there can be no proof.
func (s *Session) throughPolicies(ctx context.Context, st Statement, consume func(pgx.Rows) error, stopped error) (int64, error) {
	if st.Settings["search_path"] != "" || qualifiedCall.MatchString(strings.ReplaceAll(st.SQL, "pg_catalog.", "")) {
		return 0, stopped
	}
	settings := map[string]string{"row_security": "on"}
	maps.Copy(settings, st.Settings)
	st.Settings, st.needsProof = settings, true
	returned, err := s.attempt(ctx, st, consume)
	if err != nil { // even one that a policy's own SQL raised
		return 0, stopped
	}
	return returned, nil
}

func stoppedByRowSecurity(err error) bool {
	server, ok := errors.AsType[*pgconn.PgError](err)
	return ok && server.Code == "42501" && server.Routine == "check_enable_rls"
}
