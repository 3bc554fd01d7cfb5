package session

import (
	"cmp"

	"assay/internal/snapshot"
)

// guard is a query that runs after a statement, and refuses its answer if it may have seen fewer rows than there are.
type guard struct {
	sql, want string
	otherwise *snapshot.Problem
}

const unchangedSQL = `SELECT pg_catalog.concat(pg_catalog.current_setting('transaction_read_only'), ' ',
  pg_catalog.current_setting('row_security'))`

// The transaction still holds a lock on everything that the statement read.
const foreignSQL = `SELECT EXISTS (SELECT FROM pg_catalog.pg_locks l JOIN pg_catalog.pg_foreign_table f ON f.ftrelid = l.relation
  WHERE l.pid = pg_catalog.pg_backend_pid())`

func (st Statement) guards() []guard {
	all := []guard{{
		unchangedSQL, "on " + cmp.Or(st.Settings["row_security"], "off"),
		problem("the SQL changed transaction_read_only or row_security; it was rolled back", "Remove that from the SQL."),
	}}
	if st.OwnRows {
		all = append(all, guard{
			foreignSQL, "f",
			problem("the query reads a foreign table, whose server may hide rows", "Declare that server as a source, and put the query to it."),
		})
	}
	if st.needsProof {
		all = append(all, guard{policiesSQL, "t", problem("a policy may have hidden rows", "Give the collector's role BYPASSRLS.")})
	}
	return all
}
