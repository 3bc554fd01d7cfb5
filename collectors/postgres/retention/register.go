package retention

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"strings"
	"time"

	"assay/collectors/postgres/catalog"
	"assay/collectors/postgres/session"
	"assay/internal/config"
	"assay/internal/snapshot"
)

const defaultReviewMonths = 12

// describe counts each register's holds, and checks that the rows which they held at the last run are still there.
func (h *holds) describe(ctx context.Context) map[string]*snapshot.HoldRegister {
	all := map[string]*snapshot.HoldRegister{}
	memory := map[string]map[string]*snapshot.HeldMemory{}
	for _, reg := range h.registers {
		memory[reg.name] = map[string]*snapshot.HeldMemory{}
		maps.Copy(memory[reg.name], h.db.Memory.Retention.Held[reg.name])
		facts := &snapshot.HoldRegister{Problem: reg.problem}
		if reg.problem == nil {
			facts = h.count(ctx, reg)
		}
		if facts.Problem == nil {
			facts.Tables = h.follow(ctx, reg, memory[reg.name])
		}
		all[reg.name] = facts
	}
	h.db.Memory.Retention.Held = memory
	return all
}

func (h *holds) count(ctx context.Context, reg *register) *snapshot.HoldRegister {
	now := fixed(h.db.Job.Now)
	active := reg.active(now.sql())
	blank := func(name string) string { return and(active, not(reg.column(name)+"::text ~ '[^[:space:]]'")) }
	scopeless := reg.key() + " IS NULL"
	if reg.block != nil && len(reg.block.Tables) > 0 {
		scopeless = and(scopeless, reg.time("covers_from")+" IS NULL", reg.time("covers_before")+" IS NULL")
	}
	// A review that is dated in the future has not taken place.
	reviewed := fmt.Sprintf("greatest(%s, CASE WHEN %[2]s <= %[3]s THEN %[2]s END)", reg.start(), reg.time("reviewed_at"), now.sql())
	late := fmt.Sprintf("CASE WHEN isfinite(%[1]s) THEN %[1]s < %[2]s ELSE %[3]s END", reg.time("review_due"), now.sql(),
		now.passed(&catalog.Clock{SQL: reviewed}, cmp.Or(reg.review, config.Duration{Months: defaultReviewMonths})))

	facts := &snapshot.HoldRegister{}
	tallies := []struct {
		into  **snapshot.Tally
		where string
	}{
		{&facts.Active, active},
		{&facts.Void, and(reg.unreleased(now.sql()), or(reg.start()+" IS NULL", scopeless))},
		{&facts.NoReason, blank("reason")},
		{&facts.NoRequester, blank("requester")},
		{&facts.ReviewOverdue, and(active, late)},
	}
	var oldest *float64
	columns, into := []string{"date_part('epoch', min(" + reg.start() + ") FILTER (WHERE " + active + "))"}, []any{&oldest}
	for _, t := range tallies {
		*t.into = &snapshot.Tally{SQL: "SELECT h.* FROM " + reg.query + " h WHERE " + t.where}
		columns, into = append(columns, "count(*) FILTER (WHERE "+t.where+")"), append(into, &(*t.into).Rows)
	}
	sql := "SELECT " + strings.Join(columns, ",\n  ") + "\nFROM " + reg.query + " h"
	statement := heavy("count the holds of "+reg.name, "", sql, h.db.SearchPath(nil, reg.query))
	if problem := h.db.Row(ctx, statement, into...); problem != nil {
		return &snapshot.HoldRegister{Problem: problem}
	}
	facts.Active.OldestDays = daysBefore(h.db.Job.Now, oldest)
	return facts
}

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
	ID      string
	Old     bool  // it was held at the last run already
	Earlier int64 // the rows that had been inserted by then
	Settled int64 // and by now
}

func (h *holds) compare(ctx context.Context, reg *register, family []*rules, last *snapshot.HeldMemory) (*snapshot.Continuity, *snapshot.HeldMemory) {
	next := &snapshot.HeldMemory{At: later(present(h.db), last.At), Basis: last.Basis, Rows: map[string]int64{}, Loss: last.Loss}
	if len(family) > 0 {
		r, match := family[0], ""
		if reg.block != nil {
			match, _ = reg.declared(r)
		}
		next.Basis = pseudonym(h.db, fmt.Sprintf("%q %q", []string{r.Clock, r.InsertedAt, r.ClockUnit, string(r.ClockZone), match}, r.Subject))
	}
	scopes, problem := h.heldScopes(ctx, reg, family, last.At, next.At)
	if problem != nil {
		return &snapshot.Continuity{Problem: problem, Loss: last.Loss}, last
	}
	var compared, lost, vanished int64
	for id, rows := range last.Rows {
		if scope, listed := scopes[id]; !listed {
			vanished++
		} else if scope.Old {
			compared, lost = compared+rows, lost+max(rows-scope.Earlier, 0)
		}
	}
	for id, scope := range scopes {
		if scope.Settled > 0 {
			next.Rows[id] = scope.Settled
		}
	}
	facts := &snapshot.Continuity{}
	switch {
	case next.Basis == last.Basis:
		facts.Compared, facts.Since, next.Loss = &compared, last.At, grown(last.Loss, lost, next.At)
		if vanished > 0 { // as when a deletion cascades to the hold
			facts.Problem = &snapshot.Problem{
				Cause:  fmt.Sprintf("holds have left the register without a release (%d), so their rows cannot be followed", vanished),
				Remedy: "Check that they were meant to end. Keep released holds in the query, with their released_at.",
			}
		}
	case len(next.Rows)+len(last.Rows) == 0: // nothing is held, so there is nothing to have counted
		facts.Compared = new(int64)
	}
	facts.Loss = next.Loss
	return facts, next
}

// A scope that is not held now is listed with no rows.
const heldScopesSQL = `WITH assay_hold AS (SELECT *, %[1]s AS assay_id FROM (%[2]s) scopes)
SELECT assay_id, bool_or(assay_start <= %[4]s) IS TRUE, count(*) FILTER (WHERE earlier), count(*) FILTER (WHERE settled)
FROM (SELECT %[1]s AS assay_id FROM (%[3]s) scopes) listed LEFT JOIN assay_hold USING (assay_id)
LEFT JOIN (%[5]s) held(assay_id, earlier, settled) USING (assay_id)
WHERE assay_id IS NOT NULL GROUP BY 1`

// heldScopes sums the register's scopes over a family of tables, by their pseudonyms.
func (h *holds) heldScopes(ctx context.Context, reg *register, family []*rules, last, now time.Time) (map[string]heldScope, *snapshot.Problem) {
	queries, subject := []string{"SELECT NULL::text, false, false WHERE false"}, ""
	for _, r := range family {
		query, problem := reg.heldRows(ctx, r, last, now)
		if problem != nil {
			return nil, problem
		}
		queries, subject = append(queries, query), cmp.Or(subject, r.key())
	}
	id := "ROW(assay_key, assay_from, assay_before)::text"
	if reg.kind != nil {
		id = "assay_key"
	}
	sql := fmt.Sprintf(heldScopesSQL, id, reg.scopes(reg.active(catalog.Timestamp(now))), reg.scopes(always),
		catalog.Timestamp(last), strings.Join(queries, "\nUNION ALL "))
	statement := heavy("count the rows under the holds of "+reg.name, subject, sql, h.db.SearchPath(nil, reg.query))
	rows, problem := session.Structs[heldScope](ctx, h.db.Session, statement)
	scopes := map[string]heldScope{}
	for _, scope := range rows {
		scopes[pseudonym(h.db, scope.ID)] = scope
	}
	return scopes, problem
}

// heldRows is a query that gives, for each row under each scope, the scope's id and whether the row was there at the two times.
func (reg *register) heldRows(ctx context.Context, r *rules, last, now time.Time) (string, *snapshot.Problem) {
	if problem := r.resolve(ctx); problem != nil {
		return "", problem
	}
	columns := r.existedAt(last) + ", " + r.existedAt(now)
	if reg.kind != nil {
		return reg.kind.Pairs(ctx, r.relation, "(SELECT assay_key AS key FROM assay_hold) held", r.from(), columns)
	}
	ways, problem := reg.covers(ctx, r)
	for i, way := range ways {
		ways[i] = fmt.Sprintf("SELECT assay_hold.assay_id, %s FROM %s JOIN assay_hold ON %s", columns, r.from(), way)
	}
	return strings.Join(ways, " UNION ALL "), problem
}
