package residency

import (
	"context"

	"assay/collectors/postgres/catalog"
	"assay/collectors/postgres/session"
	"assay/internal/snapshot"
)

// A slot whose consumer is away still stands for a copy. Subscriptions and foreign servers are read without their
// connection strings, and a foreign server's host only if it is nothing but host names. PostgreSQL 13 lets
// nobody but a superuser read pg_subscription.oid.
const peersSQL = `SELECT CASE WHEN s.slot_type = 'logical' THEN 'subscriber' ELSE 'standby' END,
       coalesce(CASE WHEN NOT s.temporary THEN s.slot_name::text END, r.application_name, s.slot_name::text),
       coalesce(r.client_hostname, host(r.client_addr), ''), NULL::text[]
  FROM pg_stat_replication r FULL JOIN pg_replication_slots s ON s.active_pid = r.pid
 WHERE s.database IS NULL OR s.database = current_database()
UNION ALL
SELECT 'publisher', s.subname::text, '',
       ARRAY(SELECT n.nspname || '.' || c.relname FROM pg_subscription_rel m JOIN pg_class c ON c.oid = m.srrelid
               JOIN pg_namespace n ON n.oid = c.relnamespace
              WHERE m.srsubid IN (SELECT subid FROM pg_stat_subscription WHERE subname = s.subname) ORDER BY 1)
  FROM pg_subscription s WHERE s.subdbid = (SELECT oid FROM pg_database WHERE datname = current_database())
UNION ALL
SELECT 'foreign', s.srvname::text,
       coalesce((SELECT min(substring(o FROM '^host=([[:alnum:].,_-]+)$')) FROM unnest(s.srvoptions) o), ''),
       ARRAY(SELECT n.nspname || '.' || c.relname FROM pg_foreign_table f JOIN pg_class c ON c.oid = f.ftrelid
               JOIN pg_namespace n ON n.oid = c.relnamespace WHERE f.ftserver = s.oid ORDER BY 1)
  FROM pg_foreign_server s JOIN pg_foreign_data_wrapper w ON w.oid = s.srvfdw WHERE w.fdwname <> 'file_fdw'
UNION ALL
SELECT 'primary', 'primary', coalesce((SELECT sender_host FROM pg_stat_wal_receiver), ''), NULL WHERE pg_is_in_recovery()
ORDER BY 1, 2, 3`

func peers(ctx context.Context, db *catalog.Database) map[string]*snapshot.Peer {
	statement := session.Statement{Purpose: "list the servers that share its data", SQL: peersSQL}
	found, problem := session.Structs[snapshot.Peer](ctx, db.Session, statement)
	if problem != nil {
		problem.Topic = "residency"
		db.Facts.Source.Miss(*problem)
		return nil
	}
	byKey := make(map[string]*snapshot.Peer, len(found))
	for _, peer := range found {
		key := peer.Kind + "/" + peer.Name
		if peer.Kind == "standby" && peer.Host != "" { // several may share an application's name
			key += "@" + peer.Host
		}
		byKey[key] = &peer
	}
	return byKey
}
