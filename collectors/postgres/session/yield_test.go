package session_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assay/collectors/postgres/session"
	"assay/internal/pgtest"
	"assay/internal/snapshot"
)

// startLongRead returns once a read of public.log, which would take an hour, is under way on the server.
func startLongRead(ctx context.Context, t *testing.T, s *session.Session, server *pgtest.Server) <-chan *snapshot.Problem {
	done := make(chan *snapshot.Problem, 1)
	go func() {
		_, problem := count(ctx, s, "SELECT count(pg_sleep(3600)) FROM public.log")
		done <- problem
	}()
	require.Eventually(t, func() bool { return sleepers(t, server) == 1 }, patience, 20*time.Millisecond)
	return done
}

func sleepers(t *testing.T, server *pgtest.Server) (n int) {
	conn := server.Connect(t, "postgres")
	defer conn.Close(t.Context())
	assert.NoError(t, conn.QueryRow(t.Context(), "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'").Scan(&n))
	return n
}

// assertYields shows that a migration gets its lock long before the read would have ended.
func assertYields(t *testing.T, server *pgtest.Server, dsn string) {
	ctx, cancel := context.WithCancel(t.Context())
	done := startLongRead(ctx, t, connect(t, dsn), server)
	require.NoError(t, server.Exec("SET lock_timeout = '30s'; ALTER TABLE log ADD c int; INSERT INTO log VALUES ('b')"))
	cancel()
	assert.NotNil(t, <-done)
	assert.Eventually(t, func() bool { return sleepers(t, server) == 0 }, patience, 20*time.Millisecond, "the query is cancelled on the server")
}

func TestAStandbyIsNotHeldUp(t *testing.T) {
	primary := pgtest.New(t)
	primary.Setup(t, logTable)
	standby, err := primary.Standby()
	require.NoError(t, err)
	t.Cleanup(standby.Stop)
	// Left to itself, this standby would now wait for the read to end.
	require.NoError(t, standby.ExecIn("postgres", "ALTER SYSTEM SET max_standby_streaming_delay = -1", "SELECT pg_reload_conf()"))
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	done := startLongRead(ctx, t, connect(t, standby.DSN("auditor")), standby)
	require.NoError(t, primary.Exec("DROP TABLE log"))
	assert.Contains(t, (<-done).Cause, "does not exist", "the read yields to the replay, and tries again")
}

// BenchmarkYield reports how long a migration, and the write behind it, wait for a read.
func BenchmarkYield(b *testing.B) {
	server := pgtest.New(b)
	server.Setup(b, logTable)
	s, problem := session.Open(b.Context(), server.DSN("auditor"), time.Hour)
	require.Nil(b, problem)
	defer s.Close()
	ctx, cancel := context.WithCancel(b.Context())
	done := make(chan bool)
	go func() {
		_, _ = count(ctx, s, "SELECT count(pg_sleep(3600)) FROM public.log")
		close(done)
	}()
	time.Sleep(time.Second + 10*time.Millisecond) // just after a look, which is the worst moment
	started := time.Now()
	require.NoError(b, server.Exec("ALTER TABLE log ADD c int; INSERT INTO log VALUES ('b')"))
	b.ReportMetric(float64(time.Since(started).Milliseconds()), "ms-waited")
	cancel()
	<-done
}
