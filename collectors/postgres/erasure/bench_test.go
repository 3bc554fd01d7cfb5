package erasure

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"assay/collectors/postgres/session"
	"assay/internal/pgtest"
)

// knob reads a size such as ASSAY_BENCH_ROWS.
func knob(name string, usual int) int {
	if n, err := strconv.Atoi(os.Getenv("ASSAY_BENCH_" + name)); err == nil {
		return n
	}
	return usual
}

// shop has events of users 1 and up, and a ledger in which ten subjects are among them.
func shop(b *testing.B, rows, subjects int) *pgtest.Server {
	server := pgtest.New(b)
	server.Setup(b, fmt.Sprintf(`ALTER ROLE auditor SET max_parallel_workers_per_gather = 0;
		CREATE TABLE users (id uuid PRIMARY KEY);
		CREATE UNLOGGED TABLE erasures AS SELECT md5(n::text)::uuid AS user_id, timestamptz '2026-01-01' + n %% 90 * interval '1 day' AS requested_at,
			'user' || n || '@example.com' AS identifier FROM generate_series(11 - %d, 10) n;
		CREATE UNLOGGED TABLE events AS SELECT n::int8 AS id, now() AS created_at, md5((1 + n %% 500000)::text)::uuid AS user_id, text 'order.view' AS action,
			inet '203.0.113.9' AS ip, jsonb_build_object('email', 'user' || 1 + n %% 500000 || '@example.com') AS details FROM generate_series(0, %d - 1) n`,
		subjects, rows))
	require.NoError(b, server.Exec("VACUUM (FREEZE, ANALYZE)"))
	return server
}

const events = `table "public.events" { subject = { user = "user_id" } }`

// cpu is the seconds for which this process and the auditor's server processes have run, on Linux.
// Unlike the time on the wall, it does not depend on what else the machine is doing.
func cpu(b *testing.B, admin *pgx.Conn) (seconds float64) {
	require.NoError(b, admin.QueryRow(b.Context(), `SELECT sum(split_part(pg_read_file('/proc/' || pid || '/schedstat'), ' ', 1)::float8) / 1e9
		FROM pg_stat_activity WHERE usename = 'auditor'`).Scan(&seconds))
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return seconds + time.Duration(usage.Utime.Nano()+usage.Stime.Nano()).Seconds()
}

func timed(b *testing.B, admin *pgx.Conn, run func()) float64 {
	before := cpu(b, admin)
	run()
	return cpu(b, admin) - before
}

// BenchmarkByKey times the whole topic, with the reading of the ledger, against the two yardsticks.
func BenchmarkByKey(b *testing.B) {
	server := shop(b, knob("ROWS", 5_000_000), knob("SUBJECTS", 10_000))
	db, conn, admin := open(b, server, user(byKey)+events), server.Connect(b, "auditor"), server.Connect(b, "postgres")
	race := func(b *testing.B, yardstick func()) (ours, theirs float64) {
		for b.Loop() {
			ours += timed(b, admin, func() { require.EqualValues(b, 10, collectUser(b, db).Tables["public.events"].ByKey.Subjects) })
			theirs += timed(b, admin, yardstick)
		}
		return ours, theirs
	}
	var n int
	b.Run("no index", func(b *testing.B) {
		ours, count := race(b, func() {
			require.Nil(b, db.Row(b.Context(), session.Statement{SQL: "SELECT count(*) FROM public.events"}, &n))
		})
		b.ReportMetric(ours/count, "x-count")
	})
	require.NoError(b, server.Exec("CREATE INDEX ON events (user_id)"))
	keys, problem := session.Structs[struct{ Key string }](b.Context(), db.Session, session.Statement{SQL: "SELECT user_id::text FROM public.erasures"})
	require.Nil(b, problem)
	b.Run("index", func(b *testing.B) {
		ours, each := race(b, func() {
			for _, row := range keys {
				require.NoError(b, conn.QueryRow(b.Context(), "SELECT count(*) FROM events WHERE user_id = $1", row.Key).Scan(&n))
			}
		})
		b.ReportMetric(each/ours, "x-faster")
	})
}

// BenchmarkByValue gives the rate of the scan, and its time with many subjects as a multiple of that with ten.
func BenchmarkByValue(b *testing.B) {
	rows := knob("ROWS", 5_000_000) / 25
	server := shop(b, rows, knob("SUBJECTS", 10_000))
	admin := server.Connect(b, "postgres")
	for name, ledger := range map[string]string{"plain": byValue, "hashed": byHash} {
		b.Run(name, func(b *testing.B) {
			scan := func(ledger string) float64 {
				db := open(b, server, user(ledger))
				return timed(b, admin, func() { require.EqualValues(b, 10, collectUser(b, db).Tables["public.events"].ByValue.Subjects) })
			}
			var many, few float64
			for b.Loop() {
				many += scan(ledger)
				few += scan(ledger[:len(ledger)-1] + ` WHERE identifier ~ '^user[1-9]'"`)
			}
			b.ReportMetric(float64(rows*b.N)/many, "rows/cpu-s")
			b.ReportMetric(many/few, "x-ten-subjects")
		})
	}
}

// BenchmarkMillionSubjects gives the peak memory of the process, on Linux. Run it by itself, with GOGC=200 as assay has.
func BenchmarkMillionSubjects(b *testing.B) {
	server := shop(b, 10_000, knob("SUBJECTS", 1_000_000))
	for n := range 5 {
		require.NoError(b, server.Exec(fmt.Sprintf("CREATE TABLE linked_%d (user_id uuid REFERENCES users, note text)", n)))
	}
	db := open(b, server, user(byHash)+events)
	for b.Loop() {
		require.EqualValues(b, 10, collectUser(b, db).Tables["public.events"].ByValue.Subjects)
	}
	status, err := os.ReadFile("/proc/self/status")
	require.NoError(b, err)
	peak, err := strconv.ParseFloat(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]), 64)
	require.NoError(b, err)
	b.ReportMetric(peak/1024, "peak-MB")
}
