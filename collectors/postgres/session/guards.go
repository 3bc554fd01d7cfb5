package session

import (
	"cmp"
	"context"
)

const settingsSQL = `SELECT pg_catalog.concat(pg_catalog.current_setting('transaction_read_only'), ' ', pg_catalog.current_setting('row_security'))`

// The transaction still holds a lock on everything that the statement read.
const foreignSQL = `SELECT EXISTS (SELECT FROM pg_catalog.pg_locks l JOIN pg_catalog.pg_foreign_table f ON f.ftrelid = l.relation
  WHERE l.pid = pg_catalog.pg_backend_pid())`

// checkGuards refuses the answer of a statement that may have seen fewer rows than there are.
func (s *Session) checkGuards(ctx context.Context, st Statement) error {
	err := s.expect(ctx, settingsSQL, "on "+cmp.Or(st.Settings["row_security"], "off"), errUnguarded)
	if err == nil && st.OwnRows {
		err = s.expect(ctx, foreignSQL, "f", errForeign)
	}
	if err == nil && st.needsProof {
		err = s.expect(ctx, policiesSQL, "t", errUnproved)
	}
	return err
}

func (s *Session) expect(ctx context.Context, sql, want string, otherwise error) error {
	got, err := s.value(ctx, sql)
	if err == nil && got != want {
		return otherwise
	}
	return err
}
