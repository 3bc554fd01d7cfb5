package seal

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"assay/collectors/postgres/catalog"
	"assay/collectors/postgres/session"
	"assay/internal/snapshot"
)

// Rows are hashed inside the server, an hour at a time: sorted by all their columns, then encoded column by column.
// One hash for many rows is what makes it fast; the two limits keep the server's memory flat. All of this is part
// of the seals' format.
const (
	maxTextBytes = 256    // a longer value is replaced by its own hash
	maxHourRows  = 65_536 // in a fuller hour each row is hashed, and the hashes are dealt into piles
)

const (
	hoursPerStatement = 720
	rowsPerScan       = 1_000_000
	maxScans          = 16
)

// hour counts from 1970.
type hour = int64

// tally is one hour's rows. Its digest never leaves the process.
type tally struct {
	Hour   hour
	Rows   int64
	Digest []byte
}

// hasher reads one table by one clock and list of columns.
type hasher struct {
	db       *catalog.Database
	relation *snapshot.Relation
	clock    *catalog.Clock
	columns  []snapshot.SealedColumn
	indexed  bool // an hour can be found without a scan
}

const indexSQL = `SELECT EXISTS (SELECT FROM pg_index i JOIN pg_attribute a ON attrelid = indrelid AND attnum = indkey[0]
  JOIN pg_class c ON c.oid = indexrelid JOIN pg_am am ON am.oid = c.relam JOIN pg_class t ON t.oid = indrelid
  WHERE indrelid = $1::text::regclass AND attname = $2 AND indisvalid AND indpred IS NULL AND amname = 'btree'
    AND (t.relkind = 'p' OR NOT t.relhassubclass))`

func newHasher(ctx context.Context, db *catalog.Database, relation *snapshot.Relation, series *snapshot.SealSeries) (*hasher, *snapshot.Problem) {
	sealed := *relation
	sealed.Declared = clockOf(series)
	clock, problem := db.Clock(ctx, &sealed)
	h := &hasher{db: db, relation: relation, clock: clock, columns: series.Columns}
	column := relation.Column(series.Clock)
	// Only for these types is an hour exactly a range of the column.
	if problem == nil && column != nil && (column.BaseType == "timestamptz" || column.BaseType == "timestamp" && series.ClockZone == "") {
		problem = db.Row(ctx, h.statement("look for an index on the clock", indexSQL, catalog.Quoted(relation), column.Name), &h.indexed)
	}
	return h, problem
}

func (h *hasher) statement(purpose, sql string, args ...any) session.Statement {
	// With rows sorted by id first, the planner may prefer the primary key's index, and read all of it for each hour.
	return session.Statement{
		Purpose: purpose, Subject: catalog.KeyOf(h.relation), SQL: sql, Args: args,
		Settings: map[string]string{"work_mem": "64MB", "lc_monetary": "C", "enable_incremental_sort": "off"},
	}
}

// from includes the table's partitions and children.
func (h *hasher) from() string { return catalog.Quoted(h.relation) + " t" }

func hourOf(instant string) string { return "floor(date_part('epoch', " + instant + ") / 3600)::int8" }

func (h *hasher) start(hour string) string {
	return h.clock.ValueOf("to_timestamp((" + hour + ") * 3600)")
}

// list writes something for each column, with its ALIAS and its VALUE filled in.
func (h *hasher) list(separator, format, textFormat string) string {
	var all []string
	for i, column := range h.columns {
		chosen := map[bool]string{true: textFormat, false: format}[column.Type == "text"]
		all = append(all, strings.NewReplacer("ALIAS", fmt.Sprint("c", i), "VALUE", "t."+session.Ident(column.Name)+"::"+column.Type).Replace(chosen))
	}
	return strings.Join(all, separator)
}

func (h *hasher) values() string { return h.list(", ", "VALUE AS ALIAS", `VALUE COLLATE "C" AS ALIAS`) }

func (h *hasher) aliases() string { return h.list(", ", "ALIAS", "ALIAS") }

// Texts are joined by character 1. NULL becomes character 2, and a text that is long or could be mistaken for either
// becomes character 2 and its hash.
var textsSQL = fmt.Sprintf(`sha256(textsend(string_agg(CASE WHEN octet_length(ALIAS) <= %[1]d AND ALIAS >= chr(3) AND strpos(ALIAS, chr(1)) = 0 THEN ALIAS
  WHEN ALIAS = '' THEN '' ELSE chr(2) || coalesce(encode(sha256(textsend(ALIAS)), 'hex'), '') END, chr(1))))`, maxTextBytes)

func (h *hasher) digest() string {
	return "count(*), sha256(" + h.list(" || ", "sha256(array_send(array_agg(ALIAS)))", textsSQL) + ")"
}

// A clock outside these years falls in no day.
const datable = "BETWEEN '0001-01-01 00:00+00' AND '9999-12-31 00:00+00'"

// survey lists the hours that have rows, in order, and counts the rows that have no hour.
// With an index it only steps from each hour to the next, and leaves their counts at zero.
func (h *hasher) survey(ctx context.Context) (hours []tally, clockless int64, problem *snapshot.Problem) {
	sql := fmt.Sprintf(`SELECT CASE WHEN %s %s THEN %s END, count(*) FROM %s GROUP BY 1 ORDER BY 1`,
		h.clock.Instant(), datable, hourOf(h.clock.Instant()), h.from())
	if h.indexed {
		first := fmt.Sprintf("SELECT %s FROM %s WHERE %s %s", hourOf(h.clock.InstantOf("min("+h.clock.SQL+")")), h.from(), h.clock.SQL, datable)
		sql = fmt.Sprintf(`WITH RECURSIVE step(h) AS ((%[1]s) UNION ALL SELECT (%[1]s AND %[2]s >= %[3]s) FROM step WHERE h IS NOT NULL)
SELECT h, CASE WHEN h IS NULL THEN (SELECT count(*) FROM %[4]s WHERE %[2]s IS NULL OR %[2]s NOT %[5]s) ELSE 0 END FROM step ORDER BY 1`,
			first, h.clock.SQL, h.start("step.h + 1"), h.from(), datable)
	}
	rows, problem := session.Structs[struct {
		Hour *hour
		Rows int64
	}](ctx, h.db.Session, h.statement("list a log's hours", sql))
	for _, row := range rows {
		if row.Hour == nil {
			clockless = row.Rows
		} else {
			hours = append(hours, tally{Hour: *row.Hour, Rows: row.Rows})
		}
	}
	return hours, clockless, problem
}

// hash counts and hashes surveyed hours.
func (h *hasher) hash(ctx context.Context, hours []tally) (all []tally, problem *snapshot.Problem) {
	if h.indexed {
		if hours, problem = h.each(ctx, slices.Collect(slices.Chunk(hours, hoursPerStatement)), h.probeSQL); problem != nil {
			return nil, problem
		}
	}
	var light, full []tally
	for _, t := range hours {
		switch {
		case t.Rows > maxHourRows:
			full = append(full, t)
		case !h.indexed:
			light = append(light, t)
		case t.Rows > 0:
			all = append(all, t)
		}
	}
	if light, problem = h.each(ctx, h.scans(light), h.scanSQL); problem == nil {
		full, problem = h.each(ctx, h.scans(full), h.pilesSQL)
	}
	return slices.Concat(all, light, full), problem
}

// scans divides hours into statements: short ones, but few enough that a table with no index is not read over and over.
func (h *hasher) scans(hours []tally) (batches [][]tally) {
	var total, rows int64
	for _, t := range hours {
		total += t.Rows
	}
	for i, t := range hours {
		apart := h.indexed && i > 0 && t.Hour > hours[i-1].Hour+1
		if i == 0 || apart || rows >= max(rowsPerScan, total/maxScans) {
			batches, rows = append(batches, nil), 0
		}
		batches[len(batches)-1] = append(batches[len(batches)-1], t)
		rows += t.Rows
	}
	return batches
}

func (h *hasher) each(ctx context.Context, batches [][]tally, sql func(hours []hour) string) ([]tally, *snapshot.Problem) {
	var all []tally
	for _, batch := range batches {
		var hours []hour
		for _, t := range batch {
			hours = append(hours, t.Hour)
		}
		tallies, problem := session.Structs[tally](ctx, h.db.Session, h.statement("hash a log's hours", sql(hours), hours))
		if problem != nil {
			return nil, problem
		}
		all = append(all, tallies...)
	}
	return all, nil
}

func (h *hasher) probeSQL([]hour) string {
	return fmt.Sprintf(`SELECT wanted.h, x.* FROM unnest($1::int8[]) wanted(h), LATERAL (SELECT %[1]s FROM (
  SELECT %[2]s FROM %[3]s WHERE %[4]s >= %[5]s AND %[4]s < %[6]s ORDER BY %[7]s LIMIT %[8]d) sorted) x`,
		h.digest(), h.values(), h.from(), h.clock.SQL, h.start("wanted.h"), h.start("wanted.h + 1"), h.aliases(), maxHourRows+1)
}

// rowsSQL gives the rows of the hours. The range, with room for any zone, lets partitions be pruned.
func (h *hasher) rowsSQL(hours []hour) string {
	margin := 2 * time.Hour
	if h.indexed {
		margin = 0
	}
	first, end := time.Unix(hours[0]*3600, 0).Add(-margin), time.Unix((hours[len(hours)-1]+1)*3600, 0).Add(margin)
	return fmt.Sprintf(`SELECT %[1]s AS h, %[2]s FROM %[3]s WHERE %[4]s AND %[5]s AND %[1]s IN (SELECT unnest($1::int8[]))`,
		hourOf(h.clock.Instant()), h.values(), h.from(), h.clock.Since(first), h.clock.Before(end))
}

func (h *hasher) scanSQL(hours []hour) string {
	return fmt.Sprintf(`SELECT h, %s FROM (%s ORDER BY h, %s OFFSET 0) sorted GROUP BY h`, h.digest(), h.rowsSQL(hours), h.aliases())
}

func (h *hasher) pilesSQL(hours []hour) string {
	return fmt.Sprintf(`SELECT h, sum(n)::int8, sha256(string_agg(d, '' ORDER BY pile)) FROM (
  SELECT h, get_byte(b, 0) * 16 + get_byte(b, 1) / 16 AS pile, count(*) AS n, sha256(string_agg(b, '' ORDER BY b)) AS d
  FROM (SELECT h, sha256(record_send(ROW(%s))) AS b FROM (%s) cast_rows OFFSET 0) hashed GROUP BY 1, 2) piles GROUP BY h`, h.aliases(), h.rowsSQL(hours))
}
