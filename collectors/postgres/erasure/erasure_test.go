package erasure

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assay/collectors"
	"assay/collectors/postgres/catalog"
	"assay/internal/config"
	"assay/internal/pgtest"
	"assay/internal/snapshot"
)

// User 2 is due, and user 1 is not in the ledger.
const (
	ledgerTables = `CREATE TABLE users (id int PRIMARY KEY, email text);
		CREATE TABLE erasures (user_id int, requested_at timestamptz, identifier text);
		INSERT INTO users VALUES (1, 'kept@example.com');
		INSERT INTO erasures VALUES (2, '2026-01-01', 'gone@example.com');`
	byKey   = `erasures = "SELECT user_id AS subject, requested_at FROM public.erasures"`
	byValue = `erasures = "SELECT user_id AS subject, requested_at, identifier FROM public.erasures"`
)

func user(settings string) string {
	return "subject \"user\" {\nkey = \"public.users.id\"\ndeadline = \"30d\"\n" + settings + "\n}\n"
}

func open(t testing.TB, server *pgtest.Server, blocks string) *catalog.Database {
	t.Helper()
	cfg, err := config.Parse(fmt.Appendf(nil, `system "s" {}
		class "personal" { personal = true }
		class "record" { max_age = "1y" }
		postgres "main" {
			dsn = %q
			%s
		}`, server.DSN("auditor"), blocks), "assay.hcl")
	require.NoError(t, err)
	job := &collectors.Job{
		Config: cfg, Now: time.Date(2026, 6, 1, 0, 0, 0, 0, time.UTC), PseudonymKey: []byte("key"), Progress: func(string, ...any) {},
		Plan: snapshot.Plan{Needs: []string{"postgres.erasure.subjects", "postgres.erasure.restores", "postgres.erasure.content"}},
	}
	db, problem := catalog.Open(t.Context(), job, cfg.Postgres["main"], &snapshot.PostgresMemory{})
	require.Nil(t, problem)
	t.Cleanup(db.Close)
	return db
}

func collectUser(t testing.TB, db *catalog.Database) *snapshot.ErasureKind {
	t.Helper()
	kind := Collect(t.Context(), db).Kinds["user"]
	require.Nil(t, kind.Problem)
	return kind
}

// remaining sums up what was found, as "TABLE=ROWS(COLUMNS)", with a ~ for the search by value.
func remaining(kind *snapshot.ErasureKind) (found []string) {
	for name, remains := range kind.Tables {
		name = strings.TrimPrefix(name, "public.")
		for mark, traces := range map[string]*snapshot.Traces{"=": remains.ByKey, "~": remains.ByValue} {
			switch {
			case traces == nil:
			case traces.Problem != nil:
				found = append(found, name+mark+"?")
			case traces.Rows > 0:
				found = append(found, fmt.Sprintf("%s%s%d(%s)", name, mark, traces.Rows, strings.Join(traces.Columns, " ")))
			}
		}
		if remains.Orphans > 0 {
			found = append(found, name+" has orphans")
		}
	}
	return found
}

func TestSweep(t *testing.T) {
	const stays = "INSERT INTO users VALUES (2, NULL);"
	const tombstoned = `table "public.users" {
		on_erasure = "pseudonymize"
		columns    = { email = "personal" }
	}
	`
	server := pgtest.New(t)
	for _, c := range []struct {
		name, setup, blocks string
		want                []string
	}{
		{
			"keys of every shape",
			`CREATE DOMAIN ids AS bigint[];
			CREATE TABLE t (a text, b ids, c jsonb, d json, e numeric, f varchar[], kind text, owner int);
			INSERT INTO t (a) VALUES ('0002'), ('2.0'), ('system'), ('22'), ('2.5'), (NULL);
			INSERT INTO t (b, f) VALUES ('{{1,2},{3,NULL}}', '{x,2}'), ('{22}', '{}');
			INSERT INTO t (c, d, e) VALUES ('{"to": [1, "2"]}', '{"by": 2}', 2.00);
			INSERT INTO t (kind, owner) VALUES ('Team', 2), ('User', 1), ('User', 2)`,
			user(byKey) + `table "public.t" { subject = { user = ["a", "b", "c->'to'", "d->>'by'", "e", "f", "CASE WHEN kind = 'User' THEN owner END"] } }`,
			[]string{"t=5(CASE WHEN kind = 'User' THEN owner END a b c->'to' d->>'by' e f)"},
		},
		{
			"keys as names in JSON, and listed in text",
			`CREATE TABLE t (a jsonb, b text, c text); INSERT INTO t VALUES ('{"likes": {"2": true}}', '[1, "2"]', '{1,2}'), ('{"22": 1}', '[12]', 'team:2')`,
			user(byKey) + `table "public.t" { subject = { user = ["a", "b", "c"] } }`, []string{"t=1(a b c)"},
		},
		{
			"keys wrapped in the name of their kind",
			`CREATE TABLE t (a text, b jsonb, c text[]); CREATE TABLE others (a text);
			INSERT INTO t (a) VALUES ('user:2'), ('gid://shop/User/2'), ('/users/2/avatar'), ('USER_002'), ('user_id=2'), ('user:1,user:2');
			INSERT INTO t (b, c) VALUES ('{"by": "user-2"}', '{user:1,user#2}');
			INSERT INTO others VALUES ('user:22'), ('superuser:2'), ('team:2'), ('user:1:2'), ('user_2abc'), ('system')`,
			user(byKey) + `table "public.t" { subject = { user = ["a", "b", "c"] } }
			table "public.others" { subject = { user = "a" } }`,
			[]string{"t=7(a b c)"},
		},
		{
			"a link that spells keys in a way of its own",
			`CREATE TABLE t AS SELECT 'usr2' AS a; CREATE TABLE kept AS TABLE t; CREATE TABLE jobs AS SELECT 'system' AS a;
			CREATE TABLE chat AS SELECT 'U02' AS user_id`,
			user(byKey) + `table "public.t" { subject = { user = "a" } }
			table "public.jobs" { subject = { user = "a" } }
			table "public.kept" {
				subject    = { user = "a" }
				on_erasure = "keep"
			}`,
			[]string{"t=?"},
		},
		{
			"materialised views that cast the key, compute with it or count it",
			`INSERT INTO users VALUES (2, NULL); CREATE TABLE events AS SELECT jsonb '{"by": 2, "sku": "A1"}' AS doc;
			CREATE MATERIALIZED VIEW cast_key AS SELECT id::text AS who FROM users;
			CREATE MATERIALIZED VIEW listed AS SELECT array_agg(id) AS everyone FROM users;
			CREATE MATERIALIZED VIEW hashed AS SELECT md5(id::text) AS who FROM users;
			CREATE MATERIALIZED VIEW counted AS SELECT count(id) AS n FROM users;
			CREATE MATERIALIZED VIEW actors AS SELECT doc->>'by' AS who FROM events;
			CREATE MATERIALIZED VIEW goods AS SELECT doc->>'sku' AS sku FROM events;
			DELETE FROM users WHERE id = 2; DELETE FROM events; CREATE MATERIALIZED VIEW fresh AS SELECT 'user:' || id AS who FROM users`,
			user(byKey) + `table "public.events" { subject = { user = "doc->'by'" } }`,
			[]string{"cast_key=1(who)", "listed=1(everyone)", "hashed=?", "actors=1(who)"},
		},
		{
			"a valid foreign key that was passed by",
			`CREATE TABLE orders (id int PRIMARY KEY, buyer int REFERENCES users); CREATE TABLE items (order_id int REFERENCES orders);
			SET session_replication_role = replica; INSERT INTO items VALUES (7); RESET session_replication_role`,
			user(byKey), []string{"items has orphans"},
		},
		{
			"copies of linked tables",
			`CREATE TABLE orders (id int, buyer int); CREATE TABLE orders_old AS SELECT 1 AS id, 2 AS buyer, 'x' AS dropped;
			CREATE TABLE preorders AS SELECT 2 AS buyer; CREATE TABLE admin_users AS SELECT 2 AS id, 'x' AS email, 'x' AS role;
			CREATE TABLE events (doc jsonb, at date) PARTITION BY RANGE (at); CREATE TABLE shelved AS SELECT jsonb '{"by": 2}' AS doc, current_date AS at`,
			user(byKey) + `table "public.orders" { subject = { user = "buyer" } }
			table "public.events" { subject = { user = "doc->'by'" } }`,
			[]string{"orders_old=1(buyer)", "shelved=1(doc->'by')"},
		},
		{
			"addresses as keys and names, and a document as the tombstone",
			`CREATE TABLE t (who int, login text, a jsonb, b jsonb, c jsonb); CREATE TABLE logins (login text PRIMARY KEY); INSERT INTO logins VALUES ('a@b.example'), ('u2');
			ALTER TABLE t ADD FOREIGN KEY (login) REFERENCES logins;
			INSERT INTO t VALUES (2, 'a@b.example', '{"a@b.example": null}', '{"erased": true}', '[{"erased": true}, "Ada"]'), (2, 'u2', '{"@id": null}', NULL, NULL)`,
			user(byKey) + `table "public.t" {
				class      = "personal"
				subject    = { user = "who" }
				on_erasure = "pseudonymize"
				tombstone  = "[{].erased.: true[}]"
			}`,
			[]string{"t=1(a c login)"},
		},
		{
			"notes beside the records",
			`ALTER TABLE erasures ADD note text DEFAULT 'asked by gone@example.com';
			CREATE TABLE holds AS SELECT 2 AS subject, 'gone@example.com' AS reason, date '2025-01-01' AS started_at, date '2025-02-01' AS released_at`,
			user(byValue + "\n" + `holds = "TABLE public.holds"`), []string{"erasures~1(note)", "holds~1(reason)"},
		},
		{
			"a ledger inside a table that erasure must change",
			stays + `DROP TABLE erasures; CREATE TABLE profiles (who int REFERENCES users, name text, closed date); INSERT INTO profiles VALUES (2, 'Ada', '2026-01-01')`,
			tombstoned + user(`erasures = "SELECT who AS subject, closed AS requested_at FROM public.profiles"`) + `table "public.profiles" {
				on_erasure = "pseudonymize"
				columns    = { name = "personal" }
			}`,
			[]string{"profiles=1(name)"},
		},
		{
			"hops, cycles and a tree",
			stays + `CREATE TABLE orders (id int PRIMARY KEY, user_id int REFERENCES users, last int);
			CREATE TABLE items (id int PRIMARY KEY, order_id int REFERENCES orders, parent int REFERENCES items);
			CREATE TABLE notes (item int REFERENCES items);
			CREATE TABLE reviews (author int, item int REFERENCES items);
			INSERT INTO orders VALUES (1, 1), (2, 2), (3, NULL);
			INSERT INTO items VALUES (1, 1, NULL), (2, 2, NULL), (3, NULL, 2), (4, NULL, 3), (5, 3, NULL);
			UPDATE orders SET last = 4 WHERE id = 3; ALTER TABLE orders ADD FOREIGN KEY (last) REFERENCES items;
			INSERT INTO notes VALUES (1), (5); INSERT INTO reviews VALUES (1, 2)`,
			user(byKey) + tombstoned + `table "public.reviews" { subject = { user = "author" } }`,
			[]string{"orders=2(last user_id)", "items=4(order_id parent)", "notes=1(item)"},
		},
		{
			"a foreign key that is not valid",
			`CREATE TABLE orders (id int PRIMARY KEY, buyer int); CREATE TABLE items (order_id int);
			INSERT INTO orders VALUES (1, 2); INSERT INTO items VALUES (7);
			ALTER TABLE orders ADD FOREIGN KEY (buyer) REFERENCES users NOT VALID;
			ALTER TABLE items ADD FOREIGN KEY (order_id) REFERENCES orders NOT VALID`,
			user(byKey), []string{"orders=1(buyer)", "items has orphans"},
		},
		{
			"a foreign key to another column, and to the key from its own table",
			`ALTER TABLE users ADD handle text UNIQUE, ADD boss int REFERENCES users; INSERT INTO users VALUES (2, NULL, 'h2');
			UPDATE users SET boss = 2 WHERE id = 1; CREATE TABLE posts (handle text REFERENCES users (handle)); INSERT INTO posts VALUES ('h2')`,
			user(byKey) + tombstoned, []string{"posts=1(handle)"},
		},
		{
			"partitions, detached ones and children",
			`CREATE TABLE events (who int, at date) PARTITION BY RANGE (at);
			CREATE TABLE events_2025 PARTITION OF events FOR VALUES FROM ('2025-01-01') TO ('2026-01-01');
			CREATE TABLE events_rest PARTITION OF events DEFAULT;
			INSERT INTO events VALUES (2, '2025-05-05'), (2, NULL); ALTER TABLE events DETACH PARTITION events_2025;
			CREATE TABLE admins (backup text) INHERITS (users); INSERT INTO admins VALUES (2, NULL, 'gone@example.com')`,
			user(byValue) + `table "public.events" { subject = { user = "who" } }`,
			[]string{"events=1(who)", "events_2025=1(who)", "admins=1(id)", "admins~1(backup)"},
		},
		{
			"materialised views",
			`INSERT INTO users VALUES (2, 'gone@example.com');
			CREATE MATERIALIZED VIEW directory AS SELECT id AS "the member", email FROM users;
			CREATE MATERIALIZED VIEW digest AS SELECT "the member" AS m FROM directory;
			CREATE VIEW members AS SELECT id AS n FROM users; CREATE MATERIALIZED VIEW roll AS SELECT n FROM members;
			CREATE MATERIALIZED VIEW renamed (x, who) AS SELECT (SELECT 2 AS "{"), id, (SELECT 1) AS y FROM users;
			CREATE MATERIALIZED VIEW both_kinds AS SELECT 0 AS a UNION SELECT id FROM users;
			CREATE MATERIALIZED VIEW inner_union AS SELECT 2 AS x, id FROM (SELECT id FROM users UNION SELECT 0) u;
			CREATE MATERIALIZED VIEW others AS SELECT 2 AS id FROM (SELECT id FROM users) u;
			CREATE MATERIALIZED VIEW later AS SELECT id, email FROM users WITH NO DATA;
			CREATE MATERIALIZED VIEW total AS SELECT count(*) FROM users;
			DELETE FROM users WHERE id = 2`,
			user(byValue) + `table "public.later" { subject = { user = "id" } }`,
			[]string{"directory=1(the member)", "directory~1(email)", "digest=1(m)", "roll=1(n)", "renamed=1(who)", "both_kinds=1(a)", "inner_union=1(id)"},
		},
		{
			"columns that look like the key",
			`CREATE TABLE users_old AS SELECT 2 AS id; CREATE TABLE visits AS SELECT 2 AS "userId"; CREATE TABLE unix AS SELECT 2 AS user_id`,
			user(byKey) + `table "public.unix" { subject = { user = [] } }`, []string{"users_old=1(id)", "visits=1(userId)"},
		},
		{
			"such columns beside links",
			`CREATE TABLE orders (id int PRIMARY KEY, buyer int REFERENCES users); INSERT INTO orders VALUES (1, 1);
			CREATE TABLE reviews (order_id int REFERENCES orders, user_id int); INSERT INTO reviews VALUES (1, 2);
			CREATE TABLE tickets AS SELECT 7 AS agent, 2 AS user_id; CREATE TABLE shifts AS SELECT 2 AS user_id; CREATE TABLE staff (id int)`,
			user(byKey) + `subject "staff" { key = "public.staff.id" }
			table "public.tickets" { subject = { staff = "agent" } }
			table "public.shifts" { subject = { staff = "user_id" } }`,
			[]string{"reviews=1(user_id)", "tickets=1(user_id)"},
		},
		{
			"odd names",
			`CREATE SCHEMA "監査""ログ"; CREATE TABLE "監査""ログ"."a.b" ("user" int, "it's" text, key int, n int);
			INSERT INTO "監査""ログ"."a.b" VALUES (2, 'gone@example.com')`,
			user(byValue) + `table "監査\"ログ.a.b" { subject = { user = ["user", "key + n"] } }`,
			[]string{`監査"ログ.a.b=1(user)`, `監査"ログ.a.b~1(it's)`},
		},
		{
			"what cannot be read",
			`REVOKE pg_read_all_data FROM auditor; ALTER ROLE auditor NOBYPASSRLS;
			CREATE TABLE hidden (user_id int REFERENCES users, note text); ALTER TABLE hidden ENABLE ROW LEVEL SECURITY;
			CREATE TABLE typo (a int); CREATE TABLE flag (a bool); GRANT SELECT ON ALL TABLES IN SCHEMA public TO auditor;
			CREATE TABLE denied (note text)`,
			user(byValue) + `table "public.typo" { subject = { user = "user" } }` + "\n" + `table "public.flag" { subject = { user = "a" } }`,
			[]string{"hidden=?", "hidden~?", "typo=?", "flag=?", "denied~?"},
		},
		{
			"pseudonymised in part",
			`CREATE TABLE people (id int, user_id int, name text, phone text, tags text[], doc jsonb, extra json, notes jsonb, at date);
			INSERT INTO people VALUES (1, 2, 'erased', NULL, '{erased}', '{"plan": "pro", "a": {"name": null}}', '{}', '{"x": "erased"}', now()),
				(2, 2, 'erased', '555', NULL, '{"a": [{"name": {"first": "Ada"}}]}', '{"n": 5}', NULL, NULL), (3, 1, 'Kept', '1', '{a}', NULL, NULL, NULL, NULL)`,
			user(byKey) + `table "public.people" {
				class         = "personal"
				clock         = "at"
				subject       = { user = "user_id" }
				on_erasure    = "pseudonymize"
				tombstone     = "^erased$"
				personal_keys = { doc = ["name", "e-mail"] }
			}`,
			[]string{"people=1(doc extra phone)"},
		},
		{
			"the records, joined to other tables",
			stays + `ALTER TABLE erasures ADD FOREIGN KEY (user_id) REFERENCES users, ADD id serial PRIMARY KEY;
			CREATE TABLE steps (request int REFERENCES erasures, done date) PARTITION BY LIST (request); CREATE TABLE steps_all PARTITION OF steps DEFAULT;
			CREATE TABLE orders (id int PRIMARY KEY, user_id int REFERENCES users); CREATE TABLE disputes (order_id int REFERENCES orders, opened date, closed date);
			INSERT INTO steps VALUES (1, '2026-01-02'); INSERT INTO orders VALUES (1, 2); INSERT INTO disputes VALUES (1, '2025-01-01', '2025-02-01')`,
			tombstoned + user(`
				erasures = "WITH e AS MATERIALIZED (SELECT * FROM public.erasures) SELECT u.id AS subject, requested_at, identifier FROM e JOIN public.users u ON u.id = user_id"
				holds    = "SELECT user_id AS subject, min(opened) AS started_at, max(closed) AS released_at FROM public.orders o JOIN public.disputes ON order_id = o.id GROUP BY 1"
				receipts = "SELECT user_id AS subject, 'main' AS copy, 'done' AS status, done AS completed_at FROM public.steps JOIN public.erasures ON id = request"
				copies   = ["main"]`),
			[]string{"orders=1(user_id)"},
		},
		{
			"a ledger inside an event log",
			stays + `DROP TABLE erasures; CREATE TABLE log (who int REFERENCES users, action text, at date, detail text); CREATE INDEX ON log (action);
			INSERT INTO log VALUES (2, 'e.rase', '2026-01-01', 'gone@example.com'), (2, 'login', '2025-01-01', 'gone@example.com')`,
			tombstoned + user(`erasures = "SELECT who AS subject, at AS requested_at, detail AS identifier FROM public.log e WHERE action = 'e.rase'"`),
			[]string{"log=1(who)", "log~1(detail)"},
		},
		{
			"a ledger that a join picks from an event log",
			stays + `DROP TABLE erasures; CREATE TABLE log (who int REFERENCES users, action int, at date); CREATE TABLE actions (id int, name text);
			INSERT INTO actions VALUES (1, 'erase'), (2, 'login'); INSERT INTO log VALUES (2, 1, '2026-01-01'), (2, 2, '2025-01-01')`,
			tombstoned + user(`erasures = "SELECT who AS subject, at AS requested_at FROM public.log JOIN public.actions ON id = action AND name = 'erase'"`),
			[]string{"log=1(who)"},
		},
		{
			"a ledger that an aggregate picks from an event log",
			stays + `DROP TABLE erasures; CREATE TABLE log (who int REFERENCES users, erase bool, at date); INSERT INTO log VALUES (2, true, '2026-01-01'), (2, false, NULL)`,
			tombstoned + user(`erasures = "SELECT who AS subject, min(at) FILTER (WHERE erase) AS requested_at FROM public.log GROUP BY 1"`),
			[]string{"log=2(who)"},
		},
		{
			"a ledger inside the key's table",
			`DROP TABLE erasures; ALTER TABLE users ADD deleted_at date; INSERT INTO users VALUES (2, 'gone@example.com', '2026-01-01')`,
			user(`erasures = "SELECT id AS subject, deleted_at AS requested_at FROM public.users WHERE deleted_at IS NOT NULL"`),
			[]string{"users=1(id)"},
		},
		{
			"text keys",
			`CREATE EXTENSION citext; DROP TABLE users, erasures; CREATE TABLE users (id citext PRIMARY KEY);
			CREATE TABLE erasures AS SELECT unnest(ARRAY['Émile_1@example.com', 'a"b\c,}', '42']) AS user_id, date '2026-01-01' AS requested_at;
			CREATE TABLE t (a citext, b text, c int, d citext[]); INSERT INTO t (a) VALUES ('éMILE_1@EXAMPLE.COM'), ('émileX1@example.com'), ('A"B\C,}');
			INSERT INTO t (b) VALUES (U&' E\0301mile_１@example.com'); INSERT INTO t (c, d) VALUES (42, NULL), (NULL, '{x,42}');
			INSERT INTO t (b) VALUES ('User:42'), ('team:42'), ('["x", "42"]'), ('x; 42'), ('x,420')`,
			user(byKey) + `table "public.t" { subject = { user = ["a", "b", "c", "t.d"] } }`, []string{"t=8(a b c t.d)"},
		},
		{
			"citext in declared SQL",
			`CREATE EXTENSION citext; ALTER TABLE erasures ADD state citext DEFAULT 'Accepted';
			CREATE TABLE holds AS SELECT 2 AS subject, date '2025-01-01' AS started_at, NULL::date AS released_at, citext 'Void' AS state;
			CREATE TABLE t AS SELECT citext 'User' AS kind, 2 AS owner, citext 'Gone@example.com' AS note`,
			user(`erasures = "SELECT user_id AS subject, requested_at, identifier FROM public.erasures WHERE state = 'accepted'"
				holds = "SELECT * FROM public.holds WHERE state <> 'void'"`) + `table "public.t" { subject = { user = "CASE WHEN kind = 'user' THEN owner END" } }`,
			[]string{"t=1(CASE WHEN kind = 'user' THEN owner END)", "t~1(note)"},
		},
		{
			"uuid keys",
			`DROP TABLE users, erasures; CREATE TABLE users (id uuid PRIMARY KEY);
			CREATE TABLE erasures AS SELECT 'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11' AS user_id, date '2026-01-01' AS requested_at;
			INSERT INTO users SELECT user_id::uuid FROM erasures; CREATE TABLE t (a text, b bytea);
			INSERT INTO t VALUES ('{A0EEBC999C0B4EF8BB6D6BB9BD380A11}', NULL), ('system', '\xa0eebc999c0b4ef8bb6d6bb9bd380a11'), ('', ''),
				('gid://shop/User/a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', NULL)`,
			user(byKey) + `table "public.t" { subject = { user = ["a", "b"] } }`, []string{"users=1(id)", "t=3(a b)"},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			server.Setup(t, ledgerTables+c.setup)
			db := open(t, server, c.blocks)
			kind := collectUser(t, db)
			facts, _ := json.Marshal(kind)
			assert.ElementsMatch(t, c.want, remaining(kind), string(facts))
		})
	}
}

func TestLedger(t *testing.T) {
	server := pgtest.New(t)
	server.Setup(t, `CREATE TABLE users (id int PRIMARY KEY); INSERT INTO users SELECT generate_series(1, 12);
		CREATE TABLE erasures (who text, at timestamptz, withdrawn_at date, hash text);
		INSERT INTO erasures VALUES ('1', '2026-01-01'), ('01', '2026-05-31'), ('2', '2026-05-02'), ('3', '2026-05-01 23:59:59'),
			('4', '2026-01-01'), ('5', '2026-01-01'), ('6', '2026-01-01'), ('7', '2026-05-31'),
			(NULL, '2026-01-01'), ('nobody', '2026-01-01'), ('8', NULL), ('9', 'infinity'), ('10', '2999-01-01');
		INSERT INTO erasures VALUES ('11', '2026-01-01', '2026-01-02', NULL), ('1', '2026-02-01', NULL, 'no hash');
		CREATE TABLE holds (subject int, started_at date, released_at date);
		INSERT INTO holds VALUES (4, '2026-01-01', NULL), (5, '2025-01-01', '2026-03-01'), (6, NULL, NULL), (6, '2026-07-01', NULL);
		CREATE TABLE receipts (subject int, copy text, status text, completed_at timestamptz);
		INSERT INTO receipts VALUES (1, 'main', 'DONE', '2026-01-01 02:00'), (1, 'main', 'done', '2026-03-01'), (1, 'search', 'failed', '2026-01-02'),
			(5, 'main', 'done', '2026-03-01 05:00'), (5, 'search', 'done', '2025-01-01'), (7, 'main', 'done', '2026-05-31 01:00'),
			(6, 'mian', 'done', '2026-01-02'), (3, 'search', 'done', NULL)`)
	kind := collectUser(t, open(t, server, user(`
		erasures = "SELECT who AS subject, at AS requested_at, withdrawn_at, hash AS identifier_sha256 FROM public.erasures;"
		holds    = "TABLE public.holds"
		receipts = "TABLE public.receipts -- all of them"
		copies   = ["main", "search"]`)))

	assert.Equal(t, &snapshot.Ledger{Subjects: 8, Due: 4, Held: 1, Invalid: 6, HasIdentifiers: true, Unidentified: 4, HashedWords: 12}, kind.Ledger)
	assert.Equal(t, &snapshot.Traces{Rows: 4, Subjects: 4, Receipted: 3, Columns: []string{"id"}}, kind.Tables["public.users"].ByKey)
	assert.Equal(t, &snapshot.Receipts{
		Missing: map[string]int64{"main": 2, "search": 4}, Measured: 9, P99Hours: 151 * 24, WorstHours: 151 * 24,
	}, kind.Receipts)

	for settings, cause := range map[string]string{
		`erasures = "SELECT who AS subject FROM public.erasures"`:                                          "no column requested_at",
		`erasures = "SELECT who AS subject, at AS requested_at, hash AS identifiers FROM public.erasures"`: "the column identifiers",
		`erasures = "SELECT ARRAY[1] AS subject, at AS requested_at FROM public.erasures"`:                 "of the type _int4",
		`erasures = "SELECT who::int AS subject, at AS requested_at FROM public.erasures"`:                 "could not be converted",
	} {
		problem := Collect(t.Context(), open(t, server, user(settings))).Kinds["user"].Problem
		require.NotNil(t, problem, settings)
		assert.Contains(t, problem.Cause, cause)
		assert.NotContains(t, problem.Cause, "nobody")
	}
}

func TestContent(t *testing.T) {
	values := map[string]string{
		"mail Ada.L+x@mail.example.org.": "email", `{"to":"a\u0040b.example"}`: "email", "u=ada%40example.org": "email",
		"logo@2x.png": "", "@ada": "", "help@shop.example": "", "help@shop.example, ada@example.org": "email",
		"4242424242424242": "card", "card 5555 5555 5555 4444.": "card", "3782-822463-10005": "card", `{"n":4111111111111111}`: "card",
		"card-4111111111111111-expired": "card", "paid.4111111111111111": "card", "ada@пример.рф": "email",
		"4242.4242.4242.4242": "card", "is 3782.822463.10005.": "card", "4242\u00a04242\u00a04242\u00a04242": "card", "4242.424242424242": "",
		"4242424242424241": "", "14242424242424242": "", "0.4242424242424242": "", "1767225600000008": "", "a0eebc99-4242-4242-4242-424242424242": "",
		"from 203.0.113.9:443": "ip", "[2001:db8::1]": "ip", "2001:db8:0:0:0:0:2:1": "ip",
		"127.0.0.1": "", "Chrome/120.0.0.0": "", "1.2.3.4.5": "", "300.1.1.1": "", "2026:01:01 10:00:00": "",
		"Ssn 078-05-1120": "ssn", "xssn 078-05-1120": "",
	}
	server := pgtest.New(t)
	script, names := oneColumnEach(values)
	server.Setup(t, script+"ALTER TABLE t ADD email text DEFAULT 'ada@example.org', ADD image bytea DEFAULT '\\xff',"+
		"ADD pan int8 DEFAULT 4242424242424242, ADD amex numeric DEFAULT 378282246310005.0, ADD sheet float8 DEFAULT 5555555555554444,"+
		"ADD serial int8 DEFAULT 4242424242424241, ADD huge numeric DEFAULT 1e30, ADD nan float8 DEFAULT 'NaN'")
	content := Collect(t.Context(), open(t, server, `
		table "public.t" { columns = { email = "personal" } }
		content_scan {
			patterns = { ssn = "(?i)\\bssn (\\d{3})-\\d{2}-\\d{4}\\b" }
			allow    = "@shop\\.example$"
		}`)).Content["public.t"]
	require.Nil(t, content.Problem)
	got := map[string]string{}
	for _, hit := range content.Found {
		got[hit.Column] += hit.Detector
	}
	for column, want := range map[string]string{
		"email": "", "image": "(binary)", "pan": "(number)card", "amex": "(number)card", "sheet": "(number)card",
		"serial": "(number)", "huge": "", "nan": "",
	} {
		assert.Equal(t, want, got[column], column)
	}
	for value, want := range values {
		assert.Equal(t, want, got[names[value]], value)
	}
}
