package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"strings"
)

// logBuilder writes one random set-up.
type logBuilder struct {
	*rand.Rand
	strings.Builder
	version int
	tables  []string // the log, and its partitions, children and ancestors
}

func (b *logBuilder) one(choices ...string) string { return choices[b.IntN(len(choices))] }

// maybe adds a statement with a chance in percent.
func (b *logBuilder) maybe(percent int, format string, args ...any) bool {
	chosen := b.IntN(100) < percent
	if chosen {
		fmt.Fprintf(b, format+";\n", args...)
	}
	return chosen
}

func (b *logBuilder) always(format string, args ...any) { b.maybe(100, format, args...) }

func (b *logBuilder) role() string    { return b.one("app", "a", "b") }
func (b *logBuilder) grantee() string { return b.one("app", "app", "a", "b", "PUBLIC") }
func (b *logBuilder) table() string   { return b.one("s.log", b.one(b.tables...)) }

func randomLog(seed uint64, version int) string {
	b := &logBuilder{Rand: rand.New(rand.NewPCG(seed, 0)), version: version}
	b.always("CALL oracle.reset()")
	b.roles()
	b.layout()
	b.grants()
	b.policies()
	b.guards()
	b.views()
	b.functions()
	b.owners()
	return b.String()
}

func (b *logBuilder) roles() {
	b.maybe(20, "ALTER ROLE %s NOINHERIT", b.role())
	b.maybe(15, "ALTER ROLE %s BYPASSRLS", b.role())
	b.maybe(3, "ALTER ROLE %s %s", b.role(), b.one("CREATEROLE", "SUPERUSER"))
	for i, pair := range []string{"a TO app", "b TO a", "b TO app", b.one("keeper", "postgres") + " TO " + b.role()} {
		options := b.one("", "", " WITH ADMIN OPTION")
		if b.version >= 160000 {
			options = fmt.Sprintf(" WITH ADMIN %t, INHERIT %t, SET %t", b.IntN(5) == 0, b.IntN(2) == 0, b.IntN(2) == 0)
		}
		b.maybe([]int{35, 35, 35, 4}[i], "GRANT %s%s", pair, options)
	}
	b.maybe(3, "ALTER ROLE app SET session_replication_role = replica")
	if b.version >= 150000 {
		b.maybe(5, "GRANT pg_write_all_data TO %s", b.role())
		b.maybe(8, "GRANT SET ON PARAMETER session_replication_role TO %s", b.role())
	}
}

func (b *logBuilder) layout() {
	b.always(`SET ROLE keeper; CREATE TYPE s.kind AS ENUM ('ok', 'denied'); CREATE TABLE s.request (id int);
CREATE TABLE s.account (id int PRIMARY KEY, name text); INSERT INTO s.account VALUES (1), (2); INSERT INTO s.request VALUES (1)`)
	const columns = "(id int, action text, kind s.kind, account int)"
	switch b.tables = []string{"s.log"}; b.IntN(5) {
	case 0, 1:
		b.always(`CREATE TABLE s.log %s PARTITION BY RANGE (id); CREATE TABLE s.low PARTITION OF s.log FOR VALUES FROM (0) TO (10);
CREATE TABLE s.high PARTITION OF s.log DEFAULT`, columns)
		b.tables = append(b.tables, "s.low", "s.high")
	case 2:
		b.always(`CREATE TABLE s.event %s; CREATE TABLE s.log () INHERITS (s.event); CREATE TABLE s.low () INHERITS (s.log);
INSERT INTO s.low VALUES (2, 'login', 'denied', NULL)`, columns)
		b.tables = append(b.tables, "s.event", "s.low")
	default:
		b.always("CREATE TABLE s.log %s", columns)
	}
	b.always("INSERT INTO s.log VALUES (1, 'login', 'denied', 1), (11, 'export', 'ok', 2)")
	action := func() string { return b.one("NO ACTION", "NO ACTION", "CASCADE", "SET NULL") }
	b.maybe(25, "ALTER TABLE s.log ADD FOREIGN KEY (account) REFERENCES s.account ON DELETE %s ON UPDATE %s", action(), action())
	b.always("RESET ROLE; CALL oracle.remember()")
}

func (b *logBuilder) grants() {
	b.maybe(95, "GRANT USAGE ON SCHEMA s TO %s", b.one("PUBLIC", "PUBLIC", "PUBLIC", b.grantee()))
	b.maybe(15, "GRANT CREATE ON SCHEMA s TO %s", b.grantee())
	b.always("GRANT SELECT, INSERT ON s.log TO PUBLIC")
	for range 2 {
		b.maybe(40, "GRANT %s ON %s TO %s%s", b.one("UPDATE", "DELETE", "UPDATE, DELETE", "UPDATE (action)", "TRUNCATE", "TRIGGER", "ALL"),
			b.table(), b.role(), b.one("", "", "", " WITH GRANT OPTION"))
	}
	b.maybe(8, "GRANT %s ON %s TO PUBLIC", b.one("UPDATE", "DELETE"), b.table())
	b.maybe(50, "GRANT %s ON s.account TO %s", b.one("DELETE", "UPDATE", "UPDATE (name)", "ALL"), b.grantee())
	b.maybe(50, "GRANT %s ON s.request TO %s", b.one("INSERT", "DELETE", "ALL"), b.grantee())
}

func (b *logBuilder) policies() {
	if b.maybe(40, "ALTER TABLE %s ENABLE ROW LEVEL SECURITY", b.table()) {
		b.maybe(50, "ALTER TABLE s.log FORCE ROW LEVEL SECURITY")
		b.always("CREATE POLICY reads ON s.log FOR SELECT USING (true); CREATE POLICY adds ON s.log FOR INSERT WITH CHECK (true)")
		for i := range b.IntN(4) {
			b.always("CREATE POLICY p%d ON %s AS %s FOR %s TO %s USING (%s)", i, b.table(), b.one("PERMISSIVE", "PERMISSIVE", "RESTRICTIVE"),
				b.one("ALL", "UPDATE", "DELETE"), b.one("PUBLIC", b.role()), b.one("true", "false", "id > 0"))
		}
	}
}

func (b *logBuilder) guards() {
	const raise = "RAISE EXCEPTION 'no';"
	body := b.one(raise, raise, raise, raise, "RETURN NULL;", "RAISE WARNING 'no'; RETURN coalesce(NEW, OLD);",
		"IF TG_OP = 'DELETE' THEN "+raise+" END IF; RETURN NEW;", "IF TG_OP IN ('UPDATE', 'DELETE') THEN "+raise+" END IF; RETURN NULL;",
		"IF current_setting('my.bypass', true) = 'on' THEN RETURN coalesce(NEW, OLD); END IF; "+raise,
		raise+" EXCEPTION WHEN OTHERS THEN RETURN coalesce(NEW, OLD);",
		fmt.Sprintf("IF %s = '%s' THEN RETURN coalesce(NEW, OLD); END IF; %s",
			b.one("current_user", "current_user", "session_user"), b.one("keeper", "postgres", b.role()), raise),
		b.one("", "", "OLD.action := NEW.action; ")+"IF TG_OP = 'UPDATE' THEN RETURN OLD; END IF; "+raise)
	b.always("CREATE FUNCTION s.guard() RETURNS trigger LANGUAGE plpgsql %s AS $$ BEGIN %s END $$", b.one("", "", "", pinnedDefiner), body)
	b.maybe(15, `CREATE FUNCTION s.touch() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.action := 'touched'; RETURN NEW; END $$;
CREATE TRIGGER %s BEFORE UPDATE ON %s FOR EACH ROW EXECUTE FUNCTION s.touch()`, b.one("early", "late"), b.table())
	table := b.table()
	events := b.one("UPDATE OR DELETE", "UPDATE OR DELETE", "UPDATE OR DELETE", "UPDATE", "DELETE", "UPDATE OF action OR DELETE",
		"UPDATE OF id, action, kind, account OR DELETE")
	level := b.one("ROW", "ROW", "ROW", "ROW", "STATEMENT", "ROW WHEN (OLD.id > 5)")
	if b.maybe(60, "CREATE TRIGGER guard %s %s ON %s FOR EACH %s EXECUTE FUNCTION s.guard()", b.one("BEFORE", "AFTER"), events, table, level) {
		b.maybe(25, "ALTER TABLE %s %s TRIGGER guard", table, b.one("DISABLE", "ENABLE REPLICA", "ENABLE ALWAYS", "ENABLE ALWAYS"))
	}
	b.maybe(40, "CREATE TRIGGER whole %s TRUNCATE ON %s EXECUTE FUNCTION s.guard()", b.one("BEFORE", "AFTER"), b.table())
	for _, event := range []string{"UPDATE", "DELETE"} {
		b.maybe(15, "CREATE RULE no_%s AS ON %[1]s TO %s %s DO INSTEAD NOTHING", event, b.table(), b.one("", "", "WHERE OLD.id > 5"))
	}
}

func (b *logBuilder) write(table string) string {
	const insert = "INSERT INTO %s (id) VALUES (5)"
	return fmt.Sprintf(b.one("DELETE FROM %s", "UPDATE %s SET action = 'edited'", insert, insert), table)
}

func (b *logBuilder) views() {
	base := b.table()
	for _, view := range []string{"s.inner", "s.outer"} {
		options := ""
		if b.version >= 150000 {
			options = b.one("", "", "WITH (security_invoker)")
		}
		if !b.maybe(35, "CREATE VIEW %s %s AS SELECT %s id, action FROM %s", view, options, b.one("", "", "", "DISTINCT"), base) {
			break
		}
		b.maybe(60, "ALTER VIEW %s OWNER TO %s", view, b.one("keeper", "keeper", b.role()))
		b.maybe(70, "GRANT %s ON %s TO %s", b.one("SELECT", "UPDATE", "DELETE", "ALL"), view, b.grantee())
		b.maybe(15, "CREATE TRIGGER guard INSTEAD OF UPDATE OR DELETE ON %s FOR EACH ROW EXECUTE FUNCTION s.guard()", view)
		base = view
	}
	b.maybe(12, "CREATE RULE also AS ON %s TO s.request DO ALSO %s", b.one("INSERT", "DELETE"), b.write(b.one(base, b.table())))
}

func (b *logBuilder) functions() {
	var inner string
	for _, function := range []string{"s.inner", "s.outer", "s.fired"} {
		path := b.one("SET search_path = pg_catalog, pg_temp", "SET search_path = pg_catalog, pg_temp", "SET search_path = s", "")
		log, returns := "s.log", "int"
		if path == "SET search_path = s" {
			log = "log"
		}
		if function == "s.fired" {
			returns = "trigger"
		}
		body := b.write(b.one(b.table(), b.table(), log))
		body = b.one(body, body, body, cmp.Or(inner, body), "EXECUTE $q$"+body+"$q$", "TRUNCATE s.log", "INSERT INTO s.request VALUES (1)")
		if !b.maybe(25, `CREATE FUNCTION %s() RETURNS %s LANGUAGE plpgsql SECURITY %s %s AS $$
BEGIN IF pg_catalog.pg_trigger_depth() OPERATOR(pg_catalog.<) 3 THEN %s; END IF; RETURN NULL; END $$`,
			function, returns, b.one("DEFINER", "DEFINER", "INVOKER"), path, body) {
			continue
		}
		b.maybe(70, "ALTER FUNCTION %s OWNER TO %s", function, b.one("keeper", "keeper", b.role()))
		b.maybe(50, "REVOKE EXECUTE ON FUNCTION %s FROM PUBLIC", function)
		if inner = "PERFORM " + function + "()"; returns == "trigger" {
			b.always("CREATE TRIGGER fired AFTER %s ON %s EXECUTE FUNCTION s.fired()", b.one("INSERT", "DELETE"), b.one("s.request", "s.account"))
		}
	}
}

func (b *logBuilder) owners() {
	b.maybe(15, "ALTER %s OWNER TO %s", b.one("TABLE "+b.table(), "SCHEMA s", "TYPE s.kind", "FUNCTION s.guard", "FUNCTION s.guard",
		"TABLE s.account", "TABLE s.request"), b.role())
}
