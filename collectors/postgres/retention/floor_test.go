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

// A row that commits after a count comes before the counted ones by its clock, its key and its transaction.
func TestARowThatCommitsLateRaisesNoDoubt(t *testing.T) {
	server := pgtest.New(t)
	for name, shape := range map[string]struct{ begin, at, clock, then string }{
		"made during the run, in a savepoint": {"BEGIN; SAVEPOINT s", "'2026-06-01 00:00:01'", `clock = "at"`, ""},
		"made just before, and then changed":  {"BEGIN", "'2026-05-31 23:59:59'", `clock = "at"`, "UPDATE e SET id = id;"},
		"made long before":                    {"BEGIN", "'2026-05-31 22:00'", `clock = "at"`, ""},
		"with no clock":                       {"BEGIN", "NULL", "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			insert := "INSERT INTO e (at) VALUES (" + shape.at + "::timestamptz + nextval('tick') * interval '1 ms');"
			a := newAudit(t, server, "CREATE TABLE e (id serial PRIMARY KEY, at timestamptz); CREATE SEQUENCE tick",
				`class "c" { keep_forever = true }`, `table "public.e" { ; class = "c" ; `+shape.clock+" ; }")
			slow := server.Connect(t, "postgres")
			_, err := slow.Exec(t.Context(), shape.begin+";"+insert)
			require.NoError(t, err)
			a.exec(insert)
			a.collect(june)
			_, err = slow.Exec(t.Context(), "COMMIT")
			require.NoError(t, err)
			a.exec(shape.then + insert)
			assert.Zero(t, lost(t, a.collect(june.Add(time.Hour)).Floors["public.e"]))

			a.exec("DELETE FROM e WHERE id = 2;" + insert + insert)
			assert.ErrorContains(t, a.collect(june.Add(2 * time.Hour)).Floors["public.e"].Problem, "may have gone")
		})
	}
}
