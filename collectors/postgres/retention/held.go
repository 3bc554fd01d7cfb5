package retention

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"assay/collectors/postgres/catalog"
	"assay/collectors/postgres/session"
	"assay/internal/snapshot"
)

// follow compares each covered table with its memory, and renews that.
func (h *holds) follow(ctx context.Context, reg *register, memory map[string]*snapshot.HeldMemory) map[string]*snapshot.Continuity {
	families := map[string][]*rules{}
	for _, relation := range h.db.Scannable() {
		if r := newRules(h.db, relation); relation.Resembles == "" && reg.mayCover(r) {
			families[r.family()] = append(families[r.family()], r)
		}
	}
	for key, last := range memory {
		switch dropped := h.db.Facts.Relations[key] == nil; {
		case families[key] != nil:
		case last.Loss != nil, dropped && len(last.Rows) > 0:
			families[key] = []*rules{}
		default:
			delete(memory, key)
		}
	}
	facts := map[string]*snapshot.Continuity{}
	for _, key := range sortedKeys(families) {
		held := &heldFamily{h.db, reg, families[key], heldIdentity(families[key])}
		facts[key], memory[key] = held.compare(ctx, cmp.Or(memory[key], &snapshot.HeldMemory{}))
	}
	return facts
}

// heldFamily is a table, with its children and detached partitions, under one register.
type heldFamily struct {
	db       *catalog.Database
	register *register
	members  []*rules // none if it was dropped, or is no longer covered
	identity *identity
}

// heldScope is one subject, key or range under a hold, with its rows in a table.
type heldScope struct {
	ID                         string
	Old                        bool  // it was held at the last run already
	Earlier, Settled           int64 // the rows that had been inserted by then, and by now
	EarlierPrint, SettledPrint int64 // the sums of their identities' hashes
}

func (f *heldFamily) compare(ctx context.Context, last *snapshot.HeldMemory) (*snapshot.Continuity, *snapshot.HeldMemory) {
	next := &snapshot.HeldMemory{
		At: later(present(f.db), last.At), Basis: last.Basis, Loss: last.Loss,
		Rows: map[string]int64{}, Identity: f.identity.name(f.db), Prints: map[string]string{},
	}
	if len(f.members) > 0 {
		next.Basis = f.register.basis(f.members[0])
	}
	scopes, problem := f.scopes(ctx, last.At, next.At)
	if problem != nil {
		return &snapshot.Continuity{Problem: problem, Loss: last.Loss}, last
	}
	for name, scope := range scopes {
		if scope.Settled > 0 {
			next.Rows[name], next.Prints[name] = scope.Settled, fingerprint(f.db, scope.SettledPrint)
		}
	}
	facts := &snapshot.Continuity{Loss: last.Loss}
	switch {
	case next.Basis == last.Basis:
		facts = f.since(last, next, scopes)
	case len(next.Rows)+len(last.Rows) == 0: // nothing is held, so there is nothing to have counted
		facts.Compared = new(int64)
	}
	next.Loss = facts.Loss
	return facts, next
}

// heldIdentity is nil unless the family's rows have an identity that no update changes.
func heldIdentity(family []*rules) *identity {
	if len(family) == 0 {
		return nil
	}
	id := identityOf(family[0])
	for _, r := range family {
		id.admit(r.relation)
	}
	if id == nil || !id.keyed && family[0].Clock == "" {
		return nil
	}
	return id
}

func (reg *register) basis(r *rules) string {
	var match string
	if reg.block != nil {
		match, _ = reg.declared(r)
	}
	return pseudonym(r.db, fmt.Sprintf("%s %q", r.basis(match), r.Subject))
}

// since holds each scope that is still held against the last run's count of it.
func (f *heldFamily) since(last, next *snapshot.HeldMemory, scopes map[string]heldScope) *snapshot.Continuity {
	identified := last.Identity != "" && last.Identity == next.Identity
	var compared, lost, vanished int64
	for name, rows := range last.Rows {
		scope, listed := scopes[name]
		if !listed {
			vanished++
		}
		if !scope.Old {
			continue
		}
		compared, lost = compared+rows, lost+max(rows-scope.Earlier, 0)
		if identified && rows == scope.Earlier && last.Prints[name] != fingerprint(f.db, scope.EarlierPrint) {
			lost++ // as many rows, but not the same ones
		}
	}
	facts := &snapshot.Continuity{Compared: &compared, Since: last.At, Loss: grown(last.Loss, lost, next.At)}
	if vanished > 0 { // as when a deletion cascades to the hold
		facts.Problem = &snapshot.Problem{
			Cause:  fmt.Sprintf("holds have left the register without a release (%d), so their rows cannot be followed", vanished),
			Remedy: "Check that they were meant to end. Keep released holds in the query, with their released_at.",
		}
	}
	return facts
}

// A scope that is not held now is listed with no rows.
const heldScopesSQL = `WITH assay_hold AS (SELECT *, %[1]s AS assay_id FROM (%[2]s) scopes)
SELECT assay_id, bool_or(assay_start <= %[4]s) IS TRUE, count(*) FILTER (WHERE earlier), count(*) FILTER (WHERE settled),
  coalesce(sum(print) FILTER (WHERE earlier), 0), coalesce(sum(print) FILTER (WHERE settled), 0)
FROM (SELECT %[1]s AS assay_id FROM (%[3]s) scopes) listed LEFT JOIN assay_hold USING (assay_id)
LEFT JOIN (%[5]s) held(assay_id, earlier, settled, print) USING (assay_id)
WHERE assay_id IS NOT NULL GROUP BY 1`

// scopes sums the register's scopes over the family, by their pseudonyms.
func (f *heldFamily) scopes(ctx context.Context, last, now time.Time) (map[string]heldScope, *snapshot.Problem) {
	reg := f.register
	queries, subject := []string{"SELECT NULL::text, false, false, 0 WHERE false"}, ""
	for _, r := range f.members {
		if problem := r.resolve(ctx); problem != nil {
			return nil, problem
		}
		query, problem := reg.heldRows(ctx, r, r.existedAt(last)+", "+r.existedAt(now)+", "+f.identity.hashSQL(r))
		if problem != nil {
			return nil, problem
		}
		queries, subject = append(queries, query), cmp.Or(subject, r.key())
	}
	name := "ROW(assay_key, assay_from, assay_before)::text"
	if reg.kind != nil {
		name = "assay_key"
	}
	sql := fmt.Sprintf(heldScopesSQL, name, reg.scopes(reg.active(catalog.Timestamp(now))), reg.scopes(always),
		catalog.Timestamp(last), strings.Join(queries, "\nUNION ALL "))
	statement := heavy("count the rows under the holds of "+reg.name, subject, sql, f.db.SearchPath(nil, reg.query))
	rows, problem := session.Structs[heldScope](ctx, f.db.Session, statement)
	scopes := map[string]heldScope{}
	for _, scope := range rows {
		scopes[pseudonym(f.db, scope.ID)] = scope
	}
	return scopes, problem
}

// heldRows is a query that gives, for each row under each scope, the scope's id and then the columns.
func (reg *register) heldRows(ctx context.Context, r *rules, columns string) (string, *snapshot.Problem) {
	if reg.kind != nil {
		return reg.kind.Pairs(ctx, r.relation, "(SELECT assay_key AS key FROM assay_hold) held", r.from(), columns)
	}
	ways, problem := reg.covers(ctx, r)
	for i, way := range ways {
		ways[i] = fmt.Sprintf("SELECT assay_hold.assay_id, %s FROM %s JOIN assay_hold ON %s", columns, r.from(), way)
	}
	return strings.Join(ways, " UNION ALL "), problem
}
