package protection

import (
	"context"
	"fmt"

	"assay/collectors/postgres/access"
	"assay/collectors/postgres/session"
	"assay/internal/snapshot"
)

const databaseSQL = `WITH power(kind, role, what, revoke) AS (
  SELECT 'replica', 'public', 'the server''s default', 'ALTER SYSTEM RESET session_replication_role;'
  WHERE current_setting('session_replication_role') = 'replica'
    AND (SELECT source FROM pg_settings WHERE name = 'session_replication_role') NOT IN ('database', 'user', 'database user')
  UNION ALL
  SELECT 'replica', coalesce(r.rolname, 'public'), 'a default setting',
    concat('ALTER ROLE ', coalesce(quote_ident(r.rolname), 'ALL'), ' IN DATABASE ' || quote_ident(d.datname), ' RESET session_replication_role;')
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
  'schemas', (SELECT json_object_agg(nspname, json_build_object('usage', %[5]s || pg_get_userbyid(nspowner), 'create', %[6]s || pg_get_userbyid(nspowner)))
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
	sql := fmt.Sprintf(databaseSQL, access.Grantee, r.since(15, parametersSQL, ""),
		access.Holders(database, "TEMPORARY"), access.Holders(database, "CREATE"),
		access.Holders("nspacl", "USAGE"), access.Holders("nspacl", "CREATE"))
	return r.db.Row(ctx, session.Statement{Purpose: "list the rights on the database", SQL: sql}, &r.Database)
}

// since chooses SQL by the server's major version.
func (r *reading) since(version int, newer, older string) string {
	if r.db.Facts.Server.Version >= version*10000 {
		return newer
	}
	return older
}

// object is a row of a system catalog.
type object struct {
	Catalog string
	OID     uint32
}

// Whoever owns something that an object depends on can drop or change it with CASCADE, and autovacuum runs
// an index's functions as the table's owner. Superusers are left out, and so is the owner of the database, since both
// can do as they like anyway.
const keepersSQL = `WITH RECURSIVE edge(classid, objid, refclassid, refobjid) AS MATERIALIZED (
  SELECT classid, objid, refclassid, refobjid FROM pg_depend WHERE objid >= 16384 AND deptype IN ('n', 'a', 'e', 'i')
  UNION ALL SELECT tableoid, oid, 'pg_class'::regclass, typrelid FROM pg_type WHERE oid >= 16384 AND typrelid <> 0
  UNION ALL SELECT 'pg_class'::regclass, adrelid, d.tableoid, d.oid
  FROM pg_attrdef d JOIN pg_attribute ON attrelid = adrelid AND attnum = adnum WHERE attgenerated <> ''
  UNION ALL SELECT 'pg_class'::regclass, indrelid, refclassid, refobjid
  FROM pg_index JOIN pg_depend ON classid = 'pg_class'::regclass AND objid = indexrelid AND refclassid = 'pg_proc'::regclass
), owned(classid, objid, owner) AS (
  SELECT tableoid, oid, relowner FROM pg_class WHERE oid >= 16384 AND relkind IN ('r', 'p', 'v', 'm', 'f')
  UNION ALL SELECT tableoid, oid, typowner FROM pg_type t WHERE oid >= 16384 AND typcategory <> 'A' AND typtype <> 'c'
    OR oid >= 16384 AND (typtype = 'd' OR typrelid IN (SELECT oid FROM pg_class WHERE relkind = 'c'))
  UNION ALL SELECT tableoid, oid, proowner FROM pg_proc WHERE oid >= 16384
  UNION ALL SELECT tableoid, oid, collowner FROM pg_collation WHERE oid >= 16384
  UNION ALL SELECT tableoid, oid, oprowner FROM pg_operator WHERE oid >= 16384
  UNION ALL SELECT tableoid, oid, cfgowner FROM pg_ts_config WHERE oid >= 16384
  UNION ALL SELECT tableoid, oid, lanowner FROM pg_language
  UNION ALL SELECT tableoid, oid, nspowner FROM pg_namespace
  UNION ALL SELECT tableoid, oid, extowner FROM pg_extension
), kept(classid, objid, byclass, byid, owner) AS (
  SELECT classid, objid, classid, objid, owner FROM owned JOIN pg_roles r ON r.oid = owner
  WHERE NOT rolsuper AND rolname <> 'pg_database_owner'
  UNION SELECT e.classid, e.objid, byclass, byid, owner FROM kept JOIN edge e ON e.refclassid = kept.classid AND e.refobjid = kept.objid
  WHERE e.classid::regclass::text NOT IN ('pg_constraint', 'pg_trigger')
)
SELECT classid::regclass::text, objid, pg_get_userbyid(owner), o.type || ' ' || o.identity,
  CASE o.type WHEN 'extension' THEN 'REASSIGN OWNED BY ' || owner::regrole || ' TO CURRENT_USER;'
    ELSE format('ALTER %s %s OWNER TO CURRENT_USER;', upper(o.type), o.identity) END
FROM kept, pg_identify_object(byclass, byid, 0) o
WHERE classid IN ('pg_proc'::regclass, 'pg_rewrite'::regclass, 'pg_policy'::regclass)
  OR classid = 'pg_class'::regclass AND objid IN (SELECT oid FROM pg_class WHERE relkind IN ('r', 'p', 'v', 'm', 'f'))
ORDER BY 1, 2, 3, 4`

func (r *reading) readKeepers(ctx context.Context) *snapshot.Problem {
	rows, problem := session.Structs[struct {
		Catalog string
		OID     uint32
		snapshot.Power
	}](ctx, r.db.Session, session.Statement{Purpose: "list the owners of what each object depends on", SQL: keepersSQL})
	r.keepers = map[object][]snapshot.Power{}
	for _, row := range rows {
		key := object{row.Catalog, row.OID}
		r.keepers[key] = append(r.keepers[key], row.Power)
	}
	return problem
}
