package rights

import (
	"context"
	"fmt"

	"assay/collectors/postgres/session"
	"assay/internal/snapshot"
)

const databaseSQL = `WITH power(kind, role, what, revoke) AS (
  SELECT 'replica', 'public', 'the server''s default', 'ALTER SYSTEM RESET session_replication_role;'
  WHERE current_setting('session_replication_role') = 'replica'
    AND (SELECT source FROM pg_settings WHERE name = 'session_replication_role') NOT IN ('database', 'user', 'database user')
  UNION ALL
  SELECT 'replica', coalesce(r.rolname, 'public'), 'a default setting',
    concat('ALTER ROLE ', coalesce(quote_ident(r.rolname), 'ALL'), ' IN DATABASE ' || quote_ident(d.datname),
      ' RESET session_replication_role;')
  FROM pg_db_role_setting s LEFT JOIN pg_roles r ON r.oid = s.setrole LEFT JOIN pg_database d ON d.oid = s.setdatabase
  WHERE coalesce(d.datname, current_database()) = current_database() AND s.setconfig::text ILIKE '%%session_replication_role=replica%%'
  UNION ALL
  SELECT kind, %[1]s, a.privilege_type || ' on ' || name, format('REVOKE %%s ON %%s FROM %%s;', a.privilege_type, name,
    CASE a.grantee WHEN 0 THEN 'PUBLIC' ELSE a.grantee::regrole::text END)
  FROM (
    SELECT 'server', 'FUNCTION ' || oid::regprocedure, proacl FROM pg_proc
    WHERE proname IN ('lo_export', 'pg_file_write', 'pg_file_rename', 'pg_file_unlink')
    UNION ALL SELECT 'server', 'TABLE ' || oid::regclass, relacl FROM pg_class
    WHERE relnamespace = 'pg_catalog'::regnamespace AND relkind = 'r' AND relacl::text ~ '=[a-zA-Z*]*[awdD]' %[2]s
  ) o(kind, name, acl), aclexplode(acl) a
  WHERE a.privilege_type NOT IN ('SELECT', 'REFERENCES', 'MAINTAIN') AND a.grantee NOT IN (SELECT oid FROM pg_roles WHERE rolsuper)
)
SELECT json_build_object('owner', pg_get_userbyid(datdba), 'quoted', quote_ident(datname), 'temporary', %[3]s, 'create', %[4]s,
  'schemas', (SELECT json_object_agg(nspname, json_build_object('usage', %[5]s || pg_get_userbyid(nspowner),
    'create', %[6]s || pg_get_userbyid(nspowner)))
    FROM pg_namespace WHERE nspname !~ '^pg_(toast|temp_)'),
  'replica', (SELECT json_agg(p ORDER BY p) FROM (SELECT role, what, revoke FROM power WHERE kind = 'replica') p),
  'server', (SELECT json_agg(p ORDER BY p) FROM (SELECT role, what, revoke FROM power WHERE kind = 'server') p))
FROM pg_database WHERE datname = current_database()`

// From version 15 the right to change a setting can be granted. Some settings name a program or a library to run.
const parametersSQL = `
    UNION ALL SELECT CASE parname WHEN 'session_replication_role' THEN 'replica' ELSE 'server' END, 'PARAMETER ' || parname, paracl
    FROM pg_parameter_acl WHERE parname ~ '^session_replication_role$|_command$|_librar(y|ies)'`

func (r *reading) readDatabase(ctx context.Context) *snapshot.Problem {
	const database = "coalesce(datacl, acldefault('d', datdba))"
	sql := fmt.Sprintf(databaseSQL, Grantee, r.since(15, parametersSQL, ""),
		holders(database, "TEMPORARY"), holders(database, "CREATE"),
		holders("nspacl", "USAGE"), holders("nspacl", "CREATE"))
	return r.db.Row(ctx, session.Statement{Purpose: "list the rights on the database", SQL: sql}, &r.Database)
}
