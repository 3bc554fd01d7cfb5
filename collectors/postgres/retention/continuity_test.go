package retention_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assay/collectors/postgres/catalog"
	"assay/internal/pgtest"
	"assay/internal/snapshot"
)

const aDay = 24 * time.Hour

// lost is the rows that a comparison has found missing so far.
func lost(t *testing.T, facts *snapshot.Continuity) int64 {
	t.Helper()
	require.Nil(t, facts.Problem)
	if facts.Loss != nil {
		return facts.Loss.Rows
	}
	require.NotNil(t, facts.Compared)
	return 0
}

func TestFloors(t *testing.T) {
	server := pgtest.New(t)
	const classes, table = `class "c" { min_age = "1y" }`, `table "public.e" { ; class = "c" ; clock = "at" ; `

	t.Run("expiry raises no alarm, and new rows hide no loss", func(t *testing.T) {
		a := newAudit(t, server, `CREATE TABLE e (at timestamptz);
			INSERT INTO e SELECT generate_series(timestamptz '2025-05-01', '2026-05-31 23:00', '50 minutes')`, classes, table+"}")
		assert.Nil(t, a.collect(june).Floors["public.e"].Compared)
		random, now, want := rand.New(rand.NewPCG(1, 2)), june, int64(0)
		for range 25 {
			last := now
			now = now.Add(time.Duration(random.Int64N(int64(4 * aDay)))).Truncate(time.Millisecond)
			if random.IntN(2) == 0 { // the youngest, or any that is surely within the floor
				a.exec(fmt.Sprintf(`DELETE FROM e WHERE at = (SELECT max(at) FROM e WHERE at < %s)`,
					catalog.Timestamp(last.Add(-time.Duration(random.IntN(2)*random.IntN(320))*aDay))))
				want++
			}
			a.exec(fmt.Sprintf(`DELETE FROM e WHERE at < %[2]s - interval '1 year'; INSERT INTO e SELECT generate_series(%[1]s, %[2]s, '47 minutes')`,
				catalog.Timestamp(last), catalog.Timestamp(now)))
			require.Equal(t, want, lost(t, a.collect(now).Floors["public.e"]))
		}
		stored, err := json.Marshal(a.memory)
		require.NoError(t, err)
		assert.Less(t, len(stored), 20_000)

		now = now.Add(aDay)
		a.exec(`DELETE FROM e WHERE at < ` + catalog.Timestamp(now) + ` - interval '1 year' + interval '9 hours'`)
		assert.Greater(t, lost(t, a.collect(now).Floors["public.e"]), want, "a job that is nine hours early")
	})

	t.Run("a backdated row stands in for no lost one", func(t *testing.T) {
		const ever = `class "c" { keep_forever = true }`
		for name, shape := range map[string]struct{ columns, key, at, classes, table string }{
			"a serial key":        {"n int PRIMARY KEY, at date", "g", "'2026-02-01'", classes, table},
			"an id":               {"id bigint, at date", "g", "'2026-02-01'", classes, table},
			"a random key":        {"n uuid PRIMARY KEY, at date", "md5(g::text)::uuid", "'2026-02-01'", classes, table},
			"no key":              {"n int, at timestamp", "g", "timestamp '2026-02-01' + g * interval '1 minute'", classes, table},
			"no clock yet":        {"id int, at date", "g", "NULL", classes, table},
			"for ever, no clock":  {"id int, at date", "g", "NULL", ever, `table "public.e" { ; class = "c" ; `},
			"for ever, -infinity": {"id int, at date", "g", "'-infinity'", ever, table},
		} {
			t.Run(name, func(t *testing.T) {
				insert := func(first, last int) string {
					return fmt.Sprintf("INSERT INTO e SELECT %s, %s, g FROM generate_series(%d, %d) g;", shape.key, shape.at, first, last)
				}
				a := newAudit(t, server, "CREATE TABLE e ("+shape.columns+", g int);"+insert(1, 5), shape.classes, shape.table+"}")
				after := func(sql string) *snapshot.Continuity {
					a.exec(sql)
					return a.collect(june).Floors["public.e"]
				}
				a.collect(june)
				assert.Zero(t, lost(t, after("UPDATE e SET g = g WHERE g = 1")), "an update")
				assert.Zero(t, lost(t, after(insert(6, 7))), "late rows")
				require.ErrorContains(t, after("DELETE FROM e WHERE g = 2;"+insert(8, 9)).Problem, "counted (7)", "two for one")
				assert.EqualValues(t, 1, lost(t, after("DELETE FROM e WHERE g = 3;"+insert(10, 10))), "one for one")
			})
		}
	})

	t.Run("serial keys tell late rows from updated ones, in a family too", func(t *testing.T) {
		a := newAudit(t, server, `CREATE TABLE e (id serial, at date DEFAULT '2026-02-01', PRIMARY KEY (at, id)) PARTITION BY RANGE (at);
			CREATE TABLE e_2026 PARTITION OF e DEFAULT; INSERT INTO e SELECT FROM generate_series(1, 9)`, classes, table+"}")
		a.collect(june)
		a.exec(`ALTER TABLE e DETACH PARTITION e_2026; CREATE TABLE rest PARTITION OF e DEFAULT; INSERT INTO e DEFAULT VALUES`)
		a.exec(`UPDATE e_2026 SET id = id WHERE id < 4`)
		assert.Zero(t, lost(t, a.collect(june.Add(aDay)).Floors["public.e"]))
	})

	t.Run("with neither key nor clock, a changed row is in doubt", func(t *testing.T) {
		a := newAudit(t, server, `CREATE TABLE e AS SELECT 'a' AS v`, `class "c" { keep_forever = true }`, `table "public.e" { class = "c" }`)
		a.collect(june)
		a.exec(`INSERT INTO e VALUES ('b')`)
		assert.Zero(t, lost(t, a.collect(june).Floors["public.e"]))
		a.exec(`UPDATE e SET v = 'c' WHERE v = 'a'`)
		assert.ErrorContains(t, a.collect(june).Floors["public.e"].Problem, "may have gone")
	})

	t.Run("counts with no fingerprint, or one under another key, are compared as counts", func(t *testing.T) {
		a := newAudit(t, server, `CREATE TABLE e AS SELECT generate_series(1, 3) AS id, date '2026-02-01' AS at`, classes, table+"}")
		a.collect(june)
		for want, identity := range []string{"", "another"} {
			a.memory.Retention.Floors["public.e"].Identity, a.memory.Retention.Floors["public.e"].Cohorts[0].Print = identity, identity
			assert.EqualValues(t, want, lost(t, a.collect(june).Floors["public.e"]))
			a.exec(`DELETE FROM e WHERE id = 1`)
		}
	})

	t.Run("with inserted_at a clock may move", func(t *testing.T) {
		a := newAudit(t, server, `CREATE TABLE e (id int, made date DEFAULT '2026-01-01', at timestamptz);
			INSERT INTO e (id, at) VALUES (1, '2026-02-01'), (2, '2026-03-01'), (3, NULL)`, classes, table+`inserted_at = "made" ; }`)
		a.collect(june)
		a.exec(`UPDATE e SET at = '2026-06-01 12:00' WHERE id <> 2`)
		assert.Zero(t, lost(t, a.collect(june.Add(aDay)).Floors["public.e"]))
		a.exec(`DELETE FROM e WHERE id = 2; INSERT INTO e VALUES (4, '2026-06-02', '2026-03-01')`)
		assert.EqualValues(t, 1, lost(t, a.collect(june.Add(2 * aDay)).Floors["public.e"]))
	})

	t.Run("a row inserted later on the day of a count does not pass for an older one", func(t *testing.T) {
		a := newAudit(t, server, `CREATE TABLE e AS SELECT date '2026-03-01' AS at, date '2026-03-01' AS made`, classes, table+`inserted_at = "made" ; }`)
		a.collect(june.Add(time.Hour))
		a.exec(`TRUNCATE e; INSERT INTO e VALUES ('2026-06-01', '2026-06-01')`)
		assert.EqualValues(t, 1, lost(t, a.collect(june.Add(aDay)).Floors["public.e"]))
	})

	t.Run("taking the declaration away for a run hides no loss", func(t *testing.T) {
		const declare = `COMMENT ON TABLE e IS '@class c @clock at'`
		a := newAudit(t, server, `CREATE TABLE e AS SELECT date '2026-03-01' AS at; `+declare, classes, "")
		a.collect(june)
		a.exec(`COMMENT ON TABLE e IS NULL; TRUNCATE e`)
		a.collect(june.Add(aDay))
		a.exec(declare)
		assert.EqualValues(t, 1, lost(t, a.collect(june.Add(2 * aDay)).Floors["public.e"]))
	})

	t.Run("detaching and renaming lose nothing, and dropping does", func(t *testing.T) {
		a := newAudit(t, server, `CREATE TABLE e (at date) PARTITION BY RANGE (at); CREATE TABLE e_2026 PARTITION OF e DEFAULT;
			INSERT INTO e VALUES ('2026-02-01'), ('2026-03-01'); CREATE TABLE rules AS SELECT 1 AS id; COMMENT ON TABLE rules IS '@class ever'`,
			classes+` ; class "ever" { keep_forever = true }`, table+"}")
		a.collect(june)
		a.exec(`ALTER TABLE e DETACH PARTITION e_2026; ALTER TABLE rules RENAME TO laws`)
		floors := a.collect(june.Add(aDay)).Floors
		assert.Zero(t, lost(t, floors["public.e"])+lost(t, floors["public.laws"]))
		a.exec(`DROP TABLE e_2026, laws`)
		for range 2 {
			floors = a.collect(june.Add(2 * aDay)).Floors
			assert.Equal(t, []int64{2, 1}, []int64{lost(t, floors["public.e"]), lost(t, floors["public.laws"])})
		}
	})

	t.Run("a run that cannot read forgets nothing", func(t *testing.T) {
		a := newAudit(t, server, `CREATE TABLE e AS SELECT date '2026-02-01' AS at`, classes, table+"}")
		a.collect(june)
		a.exec(`REVOKE pg_read_all_data FROM auditor; TRUNCATE e`)
		assert.NotNil(t, a.collect(june).Floors["public.e"].Problem)
		a.exec(`GRANT pg_read_all_data TO auditor`)
		assert.EqualValues(t, 1, lost(t, a.collect(june).Floors["public.e"]))
	})

	t.Run("runs further apart than the floor show nothing", func(t *testing.T) {
		a := newAudit(t, server, `CREATE TABLE e AS SELECT date '2026-02-01' AS at`, classes, table+"}")
		a.collect(june)
		assert.ErrorContains(t, a.collect(june.AddDate(2, 0, 0)).Floors["public.e"].Problem, "older than the floor")
	})
}

func TestMarkedRowsAwaitTheirPurge(t *testing.T) {
	server := pgtest.New(t)
	const schema = `CREATE TABLE e (id int, at date DEFAULT '2026-01-01', deleted timestamptz, by_user bool);
		INSERT INTO e (id, deleted, by_user) VALUES (1, '2026-05-03', NULL), (2, '2026-05-20', NULL), (3, '2026-05-21', NULL),
			(4, '2026-05-22', true), (5, NULL, NULL), (6, NULL, NULL), (7, '2026-05-22', NULL), (8, 'infinity', NULL), (9, '-infinity', NULL);
		UPDATE e SET at = '2025-05-01' WHERE id = 7`
	const table = `table "public.e" { ; class = "c" ; deleted_at = "deleted" ; purge_after = "30d" ; delete_early = "by_user" ; `
	const newRow = `INSERT INTO e VALUES (10, '2026-06-02', '2026-06-02')`
	for change, want := range map[string]int64{
		"DELETE FROM e WHERE id = 1":                                           0, // in time
		"UPDATE e SET deleted = NULL WHERE id = 2":                             0, // restored
		"UPDATE e SET deleted = NULL WHERE id = 2; DELETE FROM e WHERE id = 1": 0,
		"DELETE FROM e WHERE id IN (4, 5)":                                     0, // by a user
		"DELETE FROM e WHERE id = 7":                                           0, // at its ceiling
		"DELETE FROM e WHERE id IN (1, 2)":                                     1,
		"DELETE FROM e WHERE id = 2; UPDATE e SET deleted = NULL WHERE id = 3": 1,
		"DELETE FROM e WHERE id IN (2, 3); UPDATE e SET deleted = '2026-06-02' WHERE id > 4 AND id < 7; " + newRow: 2,
	} {
		a := newAudit(t, server, schema, `class "c" { ; max_age = "1y" ; grace = "32d" ; }`, table+`clock = "at" ; }`)
		assert.Equal(t, &snapshot.Continuity{}, a.collect(june).Marks["public.e"], "the first run has nothing to compare with")
		a.exec(change)
		for range 2 {
			assert.Equal(t, want, lost(t, a.collect(june.Add(3 * aDay)).Marks["public.e"]), change)
		}
	}
	a := newAudit(t, server, schema, `class "c" {}`, table+"}")
	a.collect(june)
	a.exec("DELETE FROM e WHERE id = 2;" + newRow)
	assert.ErrorContains(t, a.collect(june.Add(3 * aDay)).Marks["public.e"].Problem, "restored or purged")
}

func TestHolds(t *testing.T) {
	a := newAudit(t, pgtest.New(t), `CREATE TABLE people (id text PRIMARY KEY);
		CREATE TABLE orders (id int PRIMARY KEY, person text REFERENCES people, tenant uuid, at date DEFAULT '2026-01-01');
		CREATE TABLE lines (id int REFERENCES orders);
		CREATE TABLE holds (id int, subject text, key text, reason text DEFAULT 'dispute', requester text DEFAULT 'legal',
			started_at timestamptz DEFAULT '2026-01-01', released_at timestamptz, reviewed_at timestamptz);
		INSERT INTO people VALUES ('ann@example.com'), ('bo'), ('cy');
		INSERT INTO orders VALUES (1, 'ann@example.com', NULL), (2, 'bo', NULL), (3, 'cy', '00000000-0000-0000-0000-00000000000a');
		INSERT INTO lines VALUES (1), (1), (2);
		INSERT INTO holds (id, subject, key) VALUES (1, 'ann@example.com', NULL), (2, 'bo', NULL), (3, NULL, NULL),
			(10, NULL, '00000000-0000-0000-0000-00000000000A');
		INSERT INTO holds VALUES (4, 'x', NULL, ' ', NULL, '2026-01-01', NULL, NULL), (5, 'x', NULL, 'r', 'l', '2024-01-01', NULL, '2999-01-01'),
			(6, 'x', NULL, 'r', 'l', '2024-01-01', NULL, '2026-05-01'), (7, 'x', NULL, NULL, NULL, '2020-01-01', '2021-01-01', NULL),
			(8, 'cy', NULL, 'r', 'l', NULL, NULL, NULL)`, `class "c" { max_age = "30d" }`, `
		subject "person" { ; key = "public.people.id" ; holds = "SELECT * FROM public.holds WHERE id < 10" ; hold_review = "180d" ; }
		hold "tenant" { ; query = "SELECT * FROM public.holds WHERE id >= 10" ; match = { "public.orders" = "tenant" } ; }
		table "public.orders" { ; class = "c" ; clock = "at" ; }`)

	facts := a.collect(june)
	people := facts.Holds["subject.person"]
	require.Nil(t, people.Problem)
	assert.Equal(t, []int{1, 2, 3, 4, 5, 6}, a.listed(people.Active))
	assert.Equal(t, []int{3, 8}, a.listed(people.Void))
	assert.Equal(t, []int{4}, a.listed(people.NoReason))
	assert.Equal(t, []int{4}, a.listed(people.NoRequester))
	assert.Equal(t, []int{5}, a.listed(people.ReviewOverdue))
	assert.Equal(t, []int{1, 2, 3}, a.listed(facts.Tables["public.orders"].Ceiling.Held))
	assert.Equal(t, &snapshot.Continuity{}, people.Tables["public.orders"], "the first run has nothing to compare with")

	a.exec(`UPDATE holds SET released_at = '2026-06-01 06:00' WHERE id = 2; DELETE FROM lines WHERE id = 2; DELETE FROM orders WHERE id = 2`)
	people = a.collect(june.Add(aDay)).Holds["subject.person"]
	assert.Zero(t, lost(t, people.Tables["public.orders"])+lost(t, people.Tables["public.lines"]), "catching up after a release")
	assert.EqualValues(t, 2, *people.Tables["public.lines"].Compared)

	a.exec(`DROP TABLE lines; DELETE FROM orders; INSERT INTO orders VALUES (4, 'ann@example.com', NULL, '2026-06-02')`)
	for range 2 {
		facts = a.collect(june.Add(2*aDay + time.Hour))
		assert.EqualValues(t, 1, lost(t, facts.Holds["subject.person"].Tables["public.orders"]))
		assert.EqualValues(t, 2, lost(t, facts.Holds["subject.person"].Tables["public.lines"]))
		assert.EqualValues(t, 1, lost(t, facts.Holds["hold.tenant"].Tables["public.orders"]))
	}
	a.exec(`DELETE FROM holds WHERE id = 1`)
	require.ErrorContains(t, a.collect(june.Add(3 * aDay)).Holds["subject.person"].Tables["public.orders"].Problem, "without a release")
	recorded, err := json.Marshal([]any{facts, a.memory})
	require.NoError(t, err)
	assert.NotContains(t, string(recorded), "ann@")
}

func TestANewRowStandsInForNoHeldOne(t *testing.T) {
	a := newAudit(t, pgtest.New(t), `CREATE TABLE notes (id int PRIMARY KEY, tenant int, body text); INSERT INTO notes VALUES (1, 7), (2, 7)`, "",
		`hold "tenant" { ; query = "SELECT 7 AS key, date '2026-01-01' AS started_at, NULL AS released_at" ; match = { "public.notes" = "tenant" } ; }`)
	after := func(sql string) int64 {
		a.exec(sql)
		return lost(t, a.collect(june).Holds["hold.tenant"].Tables["public.notes"])
	}
	a.collect(june)
	assert.Zero(t, after(`UPDATE notes SET body = 'edited'`))
	assert.Zero(t, after(`INSERT INTO notes VALUES (3, 7)`))
	assert.EqualValues(t, 1, after(`DELETE FROM notes WHERE id = 1; INSERT INTO notes VALUES (4, 7)`))
}
