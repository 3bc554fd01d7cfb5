package retention_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assay/internal/pgtest"
)

// A row that commits after a count comes before the counted ones by its clock, its key and its transaction.
func TestARowThatCommitsLateRaisesNoDoubt(t *testing.T) {
	server := pgtest.New(t)
	for name, shape := range map[string]struct{ begin, at, clock string }{
		"made during the run, in a savepoint": {"BEGIN; SAVEPOINT s", "'2026-06-01 00:00:01'", `clock = "at"`},
		"made before the run":                 {"BEGIN", "'2026-05-31 23:59:59'", `clock = "at"`},
		"with no clock":                       {"BEGIN", "NULL", ""},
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
			a.exec(insert)
			assert.Zero(t, lost(t, a.collect(june.Add(time.Hour)).Floors["public.e"]))

			a.exec("DELETE FROM e WHERE id = 2;" + insert + insert)
			assert.ErrorContains(t, a.collect(june.Add(2 * time.Hour)).Floors["public.e"].Problem, "may have gone")
		})
	}
}
