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
		if families[key] == nil && (last.Loss != nil || h.db.Facts.Relations[key] == nil && len(last.Rows) > 0) {
			families[key] = []*rules{} // dropped, or no longer covered
		} else if families[key] == nil {
			delete(memory, key)
		}
	}
	facts := map[string]*snapshot.Continuity{}
	for _, key := range sortedKeys(families) {
		facts[key], memory[key] = h.compare(ctx, reg, families[key], cmp.Or(memory[key], &snapshot.HeldMemory{}))
	}
	return facts
}

// heldScope is one subject, key or range under a hold, with its rows in a table.
type heldScope struct {
	ID                         string
	Old                        bool  // it was held at the last run already
	Earlier, Settled           int64 // the rows that had been inserted by then, and by now
	EarlierPrint, SettledPrint int64 // the sums of their identities' hashes
}

func (h *holds) compare(ctx context.Context, reg *register, family []*rules, last *snapshot.HeldMemory) (*snapshot.Continuity, *snapshot.HeldMemory) {
	id := heldIdentity(family)
	next := &snapshot.HeldMemory{
		At: later(present(h.db), last.At), Basis: last.Basis, Loss: last.Loss,
		Rows: map[string]int64{}, Identity: id.name(h.db), Prints: map[string]string{},
	}
	if len(family) > 0 {
		next.Basis = reg.basis(family[0])
	}
	scopes, problem := h.heldScopes(ctx, reg, family, id, last.At, next.At)
	if problem != nil {
		return &snapshot.Continuity{Problem: problem, Loss: last.Loss}, last
	}
	for name, scope := range scopes {
		if scope.Settled > 0 {
			next.Rows[name], next.Prints[name] = scope.Settled, fingerprint(h.db, scope.SettledPrint)
		}
	}
	facts := &snapshot.Continuity{Loss: last.Loss}
	switch {
	case next.Basis == last.Basis:
		facts = h.since(last, next, scopes)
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
	return pseudonym(r.db, fmt.Sprintf("%q %q", []string{r.Clock, r.InsertedAt, r.ClockUnit, string(r.ClockZone), match}, r.Subject))
}

// since holds each scope that is still held against the last run's count of it.
func (h *holds) since(last, next *snapshot.HeldMemory, scopes map[string]heldScope) *snapshot.Continuity {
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
		if identified && rows == scope.Earlier && last.Prints[name] != fingerprint(h.db, scope.EarlierPrint) {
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

// heldScopes sums the register's scopes over a family of tables, by their pseudonyms.
func (h *holds) heldScopes(ctx context.Context, reg *register, family []*rules, id *identity, last, now time.Time) (map[string]heldScope, *snapshot.Problem) {
	queries, subject := []string{"SELECT NULL::text, false, false, 0 WHERE false"}, ""
	for _, r := range family {
		if problem := r.resolve(ctx); problem != nil {
			return nil, problem
		}
		query, problem := reg.heldRows(ctx, r, r.existedAt(last)+", "+r.existedAt(now)+", "+id.hashSQL(r))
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
	statement := heavy("count the rows under the holds of "+reg.name, subject, sql, h.db.SearchPath(nil, reg.query))
	rows, problem := session.Structs[heldScope](ctx, h.db.Session, statement)
	scopes := map[string]heldScope{}
	for _, scope := range rows {
		scopes[pseudonym(h.db, scope.ID)] = scope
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
