package subjects

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"assay/collectors/postgres/catalog"
	"assay/collectors/postgres/session"
	"assay/internal/snapshot"
)

// ledgerQuery joins the requests, holds and receipts of a kind into one ledgerRow for each subject.
type ledgerQuery struct {
	*Kind
	subjectForm              form
	plain, hashed, withdrawn bool // which optional columns the requests have
	textFolding              Folding
}

func (k *Kind) ledgerQuery(ctx context.Context) (*ledgerQuery, *snapshot.Problem) {
	columns, problem := k.describe(ctx, "erasures", k.Erasures, "subject", "requested_at")
	if problem != nil {
		return nil, problem
	}
	q := &ledgerQuery{Kind: k, subjectForm: formOf(columns["subject"].typeName)}
	for _, name := range slices.Sorted(maps.Keys(columns)) {
		switch name {
		case "subject", "requested_at":
		case "identifier":
			q.plain = true
		case "identifier_sha256":
			q.hashed = true
		case "withdrawn_at":
			q.withdrawn = true
		default:
			if strings.HasPrefix(strings.ToLower(name), "ident") { // a slip here would end the search by value
				return nil, &snapshot.Problem{
					Cause: "erasures gives the column " + name, Remedy: "Call it identifier or identifier_sha256.",
				}
			}
		}
	}
	if q.plain {
		q.textFolding, problem = FoldingOf(ctx, k.db)
	}
	if problem == nil && k.Holds != "" {
		problem = k.checkHolds(ctx)
	}
	if problem == nil && k.Receipts != "" {
		_, problem = k.describe(ctx, "receipts", k.Receipts, "subject", "copy", "status", "completed_at")
	}
	if problem == nil {
		_, problem = k.Records(ctx) // for its refusal of a foreign table
	}
	return q, problem
}

type output struct {
	place    int
	typeName string
}

// describe gives the columns of a declared query.
func (k *Kind) describe(ctx context.Context, setting, sql string, needed ...string) (map[string]output, *snapshot.Problem) {
	columns := map[string]output{}
	problem := k.db.Read(ctx, session.Statement{
		Purpose: "list the columns of " + setting, SQL: "SELECT * FROM " + session.Enclose(sql) + " q LIMIT 0", Settings: k.Settings(nil),
	}, func(rows pgx.Rows) error {
		for i, field := range rows.FieldDescriptions() {
			columns[field.Name] = output{i, catalog.TypeName(rows, field.DataTypeOID)}
		}
		return nil
	})
	if problem != nil {
		return nil, about(setting, problem)
	}
	for _, name := range needed {
		if _, ok := columns[name]; !ok {
			return nil, &snapshot.Problem{
				Cause: setting + " gives no column " + name, Remedy: "Name its columns with AS: " + strings.Join(needed, ", ") + ".",
			}
		}
	}
	if kind := columns["subject"].typeName; strings.HasPrefix(kind, "_") || strings.HasPrefix(kind, "json") {
		return nil, &snapshot.Problem{
			Cause: setting + " gives a subject of the type " + kind, Remedy: "Give one plain key in each row.",
		}
	}
	return columns, nil
}

func micros(instant string) string { return "(date_part('epoch', " + instant + ") * 1e6)::int8" }

// sql gives the fields of a ledgerRow.
func (q *ledgerQuery) sql() string {
	now := catalog.Timestamp(q.db.Job.Now)
	holdColumns, holdJoin := q.holds(now)
	receiptColumns, receiptJoin := q.receipts(now)
	return fmt.Sprintf("SELECT s.key::text, %s, %s, s.invalid, s.digests, s.shapes, %s, %s\nFROM (%s) s%s%s",
		micros("s.first"), micros("s.requested"), holdColumns, receiptColumns, q.subjects(now), holdJoin, receiptJoin)
}

func (q *ledgerQuery) comparedKey() string { return q.convert("s.key", q.form, q.form) }

// holds gives whether a subject s is held, and when their last hold ended.
func (q *ledgerQuery) holds(now string) (columns, join string) {
	if q.Holds == "" {
		return "false, NULL::int8", ""
	}
	released := "max(h.released_at::timestamptz) FILTER (WHERE h.released_at::timestamptz BETWEEN 'epoch' AND " + now + ")"
	return "h.held IS TRUE, h.released", fmt.Sprintf(`
LEFT JOIN (SELECT %s AS key, bool_or(%s) AS held, %s AS released FROM %s h GROUP BY 1) h ON h.key = %s`,
		q.convert("h.subject", asText, q.form), begun(now), micros(released), session.Enclose(q.Holds), q.comparedKey())
}

// receipts gives a bit for each copy that says done of a subject s, and each copy's earliest time that can be true.
func (q *ledgerQuery) receipts(now string) (columns, join string) {
	if q.Receipts == "" {
		return "0::int8, NULL::int8[]", ""
	}
	var names, times []string
	for i, name := range q.Copies {
		earliest := fmt.Sprintf("min(r.at) FILTER (WHERE r.copy = %d AND r.at BETWEEN date_trunc('day', s.requested) AND %s)", i, now)
		names, times = append(names, session.Literal(name)), append(times, micros(earliest))
	}
	return "coalesce(bit_or(1::int8 << r.copy), 0), ARRAY[" + strings.Join(times, ", ") + "]::int8[]", fmt.Sprintf(`
LEFT JOIN (SELECT %s AS key, array_position(ARRAY[%s]::text[], r.copy::text) - 1 AS copy, r.completed_at::timestamptz AS at
  FROM %s r WHERE lower(r.status::text) = 'done') r ON r.key = %s
GROUP BY 1, 2, 3, 4, 5, 6, 7, 8`,
		q.convert("r.subject", asText, q.form), strings.Join(names, ", "), session.Enclose(q.Receipts), q.comparedKey())
}

// subjects groups the requests. One that lies ahead of both clocks would never fall due, and is invalid.
func (q *ledgerQuery) subjects(now string) string {
	key := q.convert("l.subject", q.subjectForm, q.form)
	if q.form == asText {
		key = "nullif(" + Trim("l.subject::text") + `, '') COLLATE "C"`
	}
	standing, malformed, digests, shapes, joins := "true", "false", "''::bytea", "0", ""
	if q.withdrawn {
		standing = "(l.withdrawn_at::timestamptz <= " + now + ") IS NOT TRUE"
	}
	if q.plain {
		digests, shapes = "coalesce(p.digests, '')", "coalesce(p.shapes, 0)"
		joins = ",\n" + "LATERAL " + plainDigests("l.identifier", q.textFolding) + " p"
	}
	if q.hashed {
		malformed, digests = "x.malformed IS TRUE", digests+" || coalesce(x.digests, '')"
		shapes += fmt.Sprintf(" | %d", hashedShape(q.Subject))
		joins += ",\n" + "LATERAL " + hashedDigests("l.identifier_sha256") + " x"
	}
	gathered := "NULL::bytea"
	if q.plain || q.hashed {
		gathered = "string_agg(digests, '')"
	}
	return fmt.Sprintf(`SELECT key, min(at) AS first, min(at) FILTER (WHERE standing) AS requested,
  count(*) FILTER (WHERE key IS NULL OR at IS NULL OR malformed) AS invalid, %s AS digests, bit_or(shapes) AS shapes
FROM (SELECT %s AS key, %s AS standing, %s AS malformed, %s AS digests, %s AS shapes,
  CASE WHEN l.requested_at::timestamptz BETWEEN 'epoch' AND (SELECT greatest(now(), %s) + '1 day')
    THEN l.requested_at::timestamptz END AS at
  FROM %s l%s) request GROUP BY key`, gathered, key, standing, malformed, digests, shapes, now, session.Enclose(q.Erasures), joins)
}
