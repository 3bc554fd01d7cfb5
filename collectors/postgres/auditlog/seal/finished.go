package seal

import (
	"context"
	"time"

	"assay/collectors/postgres/session"
	"assay/internal/snapshot"
)

const defaultSealAfter = time.Hour

// The start of another role's transaction shows only with pg_read_all_stats, and never on a standby.
// A prepared transaction began some time before it was prepared.
const openSQL = `SELECT NOT pg_is_in_recovery() AND pg_has_role('pg_read_all_stats', 'USAGE')
  AND current_setting('track_activities')::bool,
  least(now(), (SELECT min(prepared) - interval '1 hour' FROM pg_prepared_xacts WHERE database = current_database()),
    (SELECT min(xact_start) FROM pg_stat_activity
     WHERE datname = current_database() AND backend_type NOT IN ('autovacuum worker', 'walsender'))), now()`

// lastFinished is the last day to which no open transaction can still add a row.
// Where those cannot be seen, it waits one day more.
func (r *run) lastFinished(ctx context.Context) (string, *snapshot.Problem) {
	var visible bool
	var oldest, serverNow time.Time
	problem := r.db.Row(ctx, session.Statement{Purpose: "find the oldest open transaction", SQL: openSQL}, &visible, &oldest, &serverNow)
	settled := r.now.Add(-r.relation.Declared.SealAfter.Or(defaultSealAfter))
	if !visible {
		settled = settled.Add(-fullDay)
	}
	safe := settled
	if began := r.now.Add(oldest.Sub(serverNow)); began.Before(safe) {
		safe = began
	}
	r.coverage.Overdue = int(settled.Truncate(fullDay).Sub(safe.Truncate(fullDay)) / fullDay)
	return dateOf(safe.Add(-fullDay)), problem
}
