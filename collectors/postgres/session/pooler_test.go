//go:build external

package session_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assay/collectors/postgres/session"
	"assay/internal/pgtest"
)

func TestThroughPgBouncerInTransactionMode(t *testing.T) {
	server := pgtest.New(t)
	server.Setup(t, logTable)
	program, err := exec.LookPath("pgbouncer")
	require.NoError(t, err)
	settings := filepath.Join(server.Dir, "pgbouncer.ini")
	require.NoError(t, os.WriteFile(settings, fmt.Appendf(nil, "[databases]\n%[2]s = host=%[1]s user=postgres\n"+
		"[pgbouncer]\nunix_socket_dir = %[1]s\nlisten_port = 6432\nauth_type = any\npool_mode = transaction\ndefault_pool_size = 2\n",
		server.Dir, pgtest.Database), 0o644))
	pooler := server.Command(program, settings)
	require.NoError(t, pooler.Start())
	t.Cleanup(func() { _, _ = pooler.Process.Kill(), pooler.Wait() })
	dsn := server.DSN("postgres") + " port=6432 default_query_exec_mode=exec"
	var app *pgx.Conn
	require.Eventually(t, func() bool { app, err = pgx.Connect(t.Context(), dsn); return err == nil }, patience, 20*time.Millisecond)
	defer app.Close(t.Context())

	s := connect(t, dsn)
	for rows := int64(1); rows <= 3; rows++ {
		n, problem := count(t.Context(), s, "SELECT count(*) FROM public.log")
		require.Nil(t, problem)
		assert.Equal(t, rows, n)
		_, err = app.Exec(t.Context(), "INSERT INTO log VALUES ('a')")
		require.NoError(t, err, "no setting leaks to the next client of the same backend")
	}

	hasty, problem := session.Open(t.Context(), dsn, time.Second)
	require.Nil(t, problem)
	defer hasty.Close()
	for sql, code := range map[string]string{"DELETE FROM public.log RETURNING 1": "25006", "SELECT count(pg_sleep(3600))": "57014"} {
		_, problem = count(t.Context(), hasty, sql)
		require.ErrorContains(t, problem, code)
		var open int
		require.NoError(t, app.QueryRow(t.Context(), "SELECT count(*) FROM pg_stat_activity WHERE state LIKE 'idle in%'").Scan(&open))
		assert.Zero(t, open, "a failed statement keeps no backend of the pool")
	}
	assertYields(t, server, dsn)
}
