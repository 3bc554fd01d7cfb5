package rights

import (
	"context"
	"fmt"

	"assay/collectors/postgres/catalog"
	"assay/collectors/postgres/session"
	"assay/internal/snapshot"
)

// The owner of a database is a member of pg_database_owner, though pg_auth_members does not say so.
const rolesSQL = `SELECT json_object_agg(r.rolname, json_build_object('quoted', quote_ident(r.rolname), 'login', r.rolcanlogin,
  'superuser', r.rolsuper, 'bypass_rls', r.rolbypassrls, 'create_role', r.rolcreaterole, 'replication', r.rolreplication,
  'owns', r.oid IN (SELECT proowner FROM pg_proc UNION SELECT relowner FROM pg_class),
  'member_of', (SELECT json_agg(m ORDER BY m.role, m.inherit, m.set, m.admin) FROM (
    SELECT pg_get_userbyid(roleid) AS role, %s AS inherit, %s AS set, admin_option AS admin FROM pg_auth_members WHERE member = r.oid
    UNION SELECT o.rolname, true, true, false FROM pg_roles o, pg_database d
    WHERE o.rolname = 'pg_database_owner' AND d.datname = current_database() AND d.datdba = r.oid) m)))
FROM pg_roles r`

// Roles reads every role of the cluster. Before version 16 a membership has no options of its own.
func Roles(ctx context.Context, db *catalog.Database) (roles map[string]*snapshot.Role, problem *snapshot.Problem) {
	sql := fmt.Sprintf(rolesSQL, "r.rolinherit", "true")
	if db.Facts.Server.Version >= 160000 {
		sql = fmt.Sprintf(rolesSQL, "inherit_option", "set_option")
	}
	problem = db.Row(ctx, session.Statement{Purpose: "list the roles", SQL: sql}, &roles)
	return roles, problem
}

// Grantee is SQL for the name of the grantee in a row of aclexplode, which is called a.
const Grantee = `CASE a.grantee WHEN 0 THEN 'public' ELSE pg_get_userbyid(a.grantee) END`

// holders is SQL for the array of roles to which an access list gives a privilege.
func holders(acl, privilege string) string {
	return fmt.Sprintf("ARRAY(SELECT DISTINCT %s FROM aclexplode(%s) a WHERE a.privilege_type = '%s' ORDER BY 1)", Grantee, acl, privilege)
}

// grants is SQL for the holders of each privilege on the relation c or on any of its columns, as a JSON object.
func grants(condition string) string {
	return `(SELECT json_object_agg(privilege_type, holders) FROM (
    SELECT a.privilege_type, array_agg(DISTINCT ` + Grantee + `) AS holders
    FROM (SELECT coalesce(c.relacl, acldefault('r', c.relowner)) UNION ALL
      SELECT attacl FROM pg_attribute WHERE attrelid = c.oid AND attacl IS NOT NULL AND NOT attisdropped) acl(list),
        aclexplode(acl.list) a
    WHERE ` + condition + ` GROUP BY 1) g)`
}
