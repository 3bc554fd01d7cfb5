// Package role is about the role that assay reads with: what it needs, what it cannot see, and what it could change.
package role

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"assay/collectors/postgres/catalog"
	"assay/collectors/postgres/session"
	"assay/internal/snapshot"
)

// Every membership counts, whatever its options: a collector has no use for one that leads to a write.
const powersSQL = `WITH RECURSIVE mine(oid) AS (
  SELECT oid FROM pg_roles WHERE rolname IN (current_user, session_user)
  UNION SELECT roleid FROM pg_auth_members JOIN mine ON member = mine.oid
), held(role, power, object) AS (
  SELECT r.oid, power, NULL FROM mine JOIN pg_roles r USING (oid), LATERAL (VALUES
    (r.rolsuper, 'is a superuser'), (r.rolcreaterole, 'can create and grant roles'),
    (r.rolname IN ('pg_write_all_data', 'pg_write_server_files', 'pg_execute_server_program'), 'is a predefined role that writes')) v(has, power)
  WHERE has
  UNION ALL SELECT datdba, 'owns the database', datname::text FROM pg_database WHERE datname = current_database()
  UNION ALL SELECT nspowner, 'owns schemas', nspname FROM pg_namespace WHERE nspname !~ '^pg_(toast_)?temp_'
  UNION ALL SELECT typowner, 'owns types', oid::regtype::text FROM pg_type WHERE typtype IN ('e', 'd')
  UNION ALL SELECT proowner, 'owns functions', oid::regproc::text FROM pg_proc WHERE oid >= 16384
  UNION ALL SELECT role, power, c.oid::regclass::text FROM pg_class c, LATERAL (
    SELECT relowner, 'owns relations'
    UNION SELECT grantee, 'may write to relations' FROM (
      SELECT relacl UNION ALL SELECT attacl FROM pg_attribute WHERE attrelid = c.oid AND attacl IS NOT NULL AND NOT attisdropped) a(acl), aclexplode(acl)
    WHERE privilege_type IN ('INSERT', 'UPDATE', 'DELETE', 'TRUNCATE', 'TRIGGER')) v(role, power)
  WHERE c.oid >= 16384 AND relkind IN ('r', 'p', 'v', 'm', 'f', 'S') AND relpersistence <> 't'
)
SELECT CASE role WHEN 0 THEN 'PUBLIC' ELSE pg_get_userbyid(role) END, power, count(object), coalesce(min(object), '')
FROM held WHERE role = 0 OR role IN (SELECT oid FROM mine) GROUP BY role, power ORDER BY 1, 2`

// Collect lists the ways in which the role could change the database.
func Collect(ctx context.Context, db *catalog.Database) *snapshot.Collector {
	powers, problem := session.Structs[snapshot.CollectorPower](ctx, db.Session, session.Statement{Purpose: "list what the collector's role could change", SQL: powersSQL})
	if problem != nil {
		problem.Topic = "collector"
		db.Facts.Source.Miss(*problem)
		return nil
	}
	return &snapshot.Collector{Powers: powers}
}

const limitsSQL = `SELECT pg_has_role('pg_read_all_stats', 'USAGE'), rolconnlimit = 1 AND NOT rolsuper FROM pg_roles WHERE rolname = session_user`

// Diagnose says what the role cannot see. It tries each table, so that it and a run cannot disagree, and reads no row.
func Diagnose(ctx context.Context, db *catalog.Database) []snapshot.Problem {
	var seesStats, oneConnection bool
	if problem := db.Row(ctx, session.Statement{Purpose: "read the role's limits", SQL: limitsSQL}, &seesStats, &oneConnection); problem != nil {
		return []snapshot.Problem{*problem}
	}
	var problems []snapshot.Problem
	add := func(applies bool, cause, remedy string) {
		if applies {
			problems = append(problems, snapshot.Problem{Cause: cause, Remedy: remedy})
		}
	}
	add(!seesStats, "it cannot see other sessions' transactions, which sealing logs and expiry-health need", "Grant it pg_read_all_stats.")
	add(oneConnection, "it may connect only once, so a long read cannot be watched and is given up", "Raise its CONNECTION LIMIT.")
	add(db.Facts.Server.Standby, "a standby shows neither unlogged tables nor the primary's transactions", "Read the primary where those matter.")
	for _, key := range slices.Sorted(maps.Keys(db.Facts.Relations)) {
		relation := db.Facts.Relations[key]
		if relation.ScannedWith != "" || relation.Unpopulated || relation.Declared != nil && relation.Declared.OutOfScope != "" {
			continue
		}
		if relation.Kind == "foreign" {
			add(true, key+" is a foreign table, whose server may hide rows", "Audit that server itself, and give this table out_of_scope.")
			continue
		}
		db.Job.Progress("%s: trying %s", db.Config.Name, key)
		st := session.Statement{Purpose: "try a table", SQL: fmt.Sprintf("SELECT * FROM %s LIMIT 0", catalog.Quoted(relation))}
		if problem := db.Read(ctx, st, func(pgx.Rows) error { return nil }); problem != nil {
			add(true, key+": "+problem.Cause, problem.Remedy)
		}
	}
	return problems
}
