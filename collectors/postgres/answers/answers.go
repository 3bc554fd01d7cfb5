// Package answers runs the SQL that steps ask for. Of a result it keeps a count, a number or a time.
package answers

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"assay/collectors/postgres/catalog"
	"assay/collectors/postgres/session"
	"assay/internal/snapshot"
)

// Authors write for the usual search path. Without it a citext column would be compared case by case, in silence.
// pg_catalog still comes first.
const pathSQL = `SELECT concat_ws(', ', 'pg_catalog', string_agg(DISTINCT extnamespace::regnamespace::text, ', '), 'pg_temp')
FROM pg_extension WHERE extnamespace <> 'pg_catalog'::regnamespace`

// Collect answers each of the plan's queries for this database once.
func Collect(ctx context.Context, db *catalog.Database) snapshot.Answers {
	answers := snapshot.Answers{}
	var path string
	for _, ask := range db.Job.Plan.Queries {
		if ask.Source != db.Config.Name || answers[ask.Answer][ask.SQL] != nil {
			continue
		}
		if answers[ask.Answer] == nil {
			answers[ask.Answer] = map[string]*snapshot.Answer{}
		}
		answer := &snapshot.Answer{}
		if path == "" {
			answer.Problem = db.Row(ctx, session.Statement{Purpose: "find the extensions' schemas", SQL: pathSQL}, &path)
		}
		if answer.Problem == nil {
			answer = run(ctx, db, ask, path)
		}
		answers[ask.Answer][ask.SQL] = answer
	}
	return answers
}

// run puts the SQL in a subquery, where only a query parses: no second statement, and no WITH that writes.
func run(ctx context.Context, db *catalog.Database, ask snapshot.QueryAsk, path string) *snapshot.Answer {
	db.Job.Progress("%s: %.60s", db.Config.Name, strings.Join(strings.Fields(ask.SQL), " "))
	st := session.Statement{Purpose: "answer a step", OwnRows: true, Settings: map[string]string{"search_path": path}}
	answer := &snapshot.Answer{}
	var problem *snapshot.Problem
	switch ask.Answer {
	case "rows":
		st.SQL = "SELECT pg_catalog.count(*) FROM " + enclose(ask) + " AS q"
		problem = db.Row(ctx, st, &answer.Rows)
	case "number", "time":
		st.SQL = "SELECT * FROM " + enclose(ask) + " AS q LIMIT 2"
		problem = db.Read(ctx, st, func(rows pgx.Rows) error { return readValue(rows, ask.Answer, answer) })
	default:
		problem = &snapshot.Problem{Cause: "a step asks for the answer " + ask.Answer, Remedy: "Ask for rows, number or time."}
	}
	if problem != nil {
		return &snapshot.Answer{Problem: problem}
	}
	return answer
}

// enclose treats each query within the SQL as one that stands alone, which may end in a semicolon or a comment.
func enclose(ask snapshot.QueryAsk) string {
	sql := ask.SQL
	for _, part := range ask.Parts {
		sql = strings.ReplaceAll(sql, "("+part+"\n)", session.Enclose(part))
	}
	return session.Enclose(sql)
}

// readValue goes by the column's type, so that no text of a row is recorded for looking like a number.
func readValue(rows pgx.Rows, kind string, answer *snapshot.Answer) error {
	misfit := &snapshot.Problem{
		Cause:  "the query does not give one finite " + kind,
		Remedy: "Make it return one row of one column of that type, as an aggregate does.",
	}
	values, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) ([]any, error) { return row.Values() })
	if err != nil {
		return err
	}
	if len(values) == 0 || len(values) == 1 && len(values[0]) == 1 && values[0][0] == nil {
		answer.Null = true
		return nil
	}
	if len(values) > 1 || len(values[0]) != 1 {
		return misfit
	}
	if at, ok := values[0][0].(time.Time); ok && kind == "time" && at.Year() > 1900 && at.Year() < 2200 {
		answer.Time = new(at.UTC())
		return nil
	}
	digits := decimal(values[0][0])
	n, err := strconv.ParseFloat(digits, 64)
	if kind != "number" || err != nil || math.IsNaN(n) || math.IsInf(n, 0) {
		return misfit
	}
	answer.Number = &n
	if len(digits) > floatDigits {
		answer.Digits = digits
	}
	return nil
}

// floatDigits is how many digits a float64 surely keeps.
const floatDigits = 15

// decimal writes equal numbers alike, whatever their type and scale. It is "" for what is no number.
func decimal(value any) string {
	switch n := value.(type) {
	case int16, int32, int64:
		return fmt.Sprint(n)
	case float32:
		return strconv.FormatFloat(float64(n), 'f', -1, 32) // widened as it is, 0.1 would exceed 0.1
	case float64:
		return strconv.FormatFloat(n, 'f', -1, 64)
	case pgtype.Numeric:
		written, _ := n.Value() // nil on an error
		text, _ := written.(string)
		if strings.Contains(text, ".") {
			return strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
		}
		return text
	}
	return ""
}
