# Steps about one column's definition.
package assay.steps

import data.assay.verdict

named_table(params) := {concat("/", [params.source, params.table]): params.table}

_column(params) := [column |
	some column in input.postgres[params.source].relations[params.table].columns
	column.name == params.column
][0]

_defined(params, fact, wanted, expected) := verdict.more(decided(holds, expected, seen), {"check": params.column}) if {
	holds := _column(params)[fact] == wanted
	seen := sprintf({true: "%s: %s", false: "%s: it is not so that %s"}[holds], [params.column, expected])
} else := _no_column(params)

_no_column(params) := verdict.unknown(sprintf("there is no column %s in %s", [params.column, params.table]), remedy) if {
	not _column(params)
	remedy := "Spell both as the catalog does."
}

# METADATA
# title: in {source} the column {column} of {table} is NOT NULL
# description: The table is SCHEMA.TABLE as the catalog spells it.
# custom:
#   params: {source: text, column: text, table: text}
#   population: named_table
#   needs: [postgres]
#   example: Then in "main" the column "phase" of "public.audit_log" is NOT NULL
column_not_null(_, params) := _defined(params, "not_null", true, "NULL is refused")

# METADATA
# title: in {source} the column {column} of {table} has no default
# description: So that every writer has to choose a value. An identity counts as a default.
# custom:
#   params: {source: text, column: text, table: text}
#   population: named_table
#   needs: [postgres]
#   example: Then in "main" the column "phase" of "public.audit_log" has no default
column_no_default(_, params) := _defined(params, "has_default", false, "there is no default")

# METADATA
# title: in {source} the column {column} of {table} has a CHECK
# description: A validated CHECK constraint mentions the column, whatever it says.
# custom:
#   params: {source: text, column: text, table: text}
#   population: named_table
#   needs: [postgres]
#   example: Then in "main" the column "total" of "public.orders" has a CHECK
column_checked(_, params) := _defined(params, "checked", true, "a validated CHECK covers it")

# Finds the constraints that are exactly `column IN ('a', 'b')`, with no value beyond the allowed ones.
_limits_sql(params) := sprintf(
	`SELECT 1 FROM pg_constraint k JOIN pg_class c ON c.oid = k.conrelid JOIN pg_namespace n ON n.oid = c.relnamespace
JOIN pg_attribute a ON a.attrelid = c.oid AND k.conkey = ARRAY[a.attnum], pg_get_expr(k.conbin, k.conrelid) AS def
WHERE n.nspname || '.' || c.relname = %s AND a.attname = %s AND k.contype = 'c' AND k.convalidated AND NOT k.connoinherit
AND regexp_replace(regexp_replace(def, '''([^'']|'''')*''', '', 'g'), '::(text|character varying)(\[\])?|[(), ]', '', 'g')
  IN (quote_ident(a.attname) || '=ANYARRAY[]', quote_ident(a.attname) || '=')
AND NOT EXISTS (SELECT FROM regexp_matches(def, '''((?:[^'']|'''')*)''', 'g') AS m WHERE replace(m[1], '''''', '''') NOT IN (%s))`,
	[literal(params.table), literal(params.column), concat(", ", [literal(trim_space(value)) | some value in split(params.values, ",")])],
)

ask_limits(params) := ask(params.source, "rows", _limits_sql(params))

# METADATA
# title: in {source} the column {column} of {table} has a CHECK that allows only {values}
# description: A validated CHECK (column IN (...)) on a text column lists no other values than these, which commas separate.
# custom:
#   params: {source: text, column: text, table: text, values: text}
#   population: named_table
#   needs: [postgres.answers]
#   asks: ask_limits
#   example: Then in "main" the column "phase" of "public.audit_log" has a CHECK that allows only "pre-0, 0, 1"
column_limited(_, params) := _no_column(params) if _no_column(params)

else := verdict.unread(answer(params.source, "rows", _limits_sql(params)).problem) if true

else := decided(found > 0, expected, sprintf("%s has %s", [params.column, verdict.counted(found, "such constraint")])) if {
	found := answer(params.source, "rows", _limits_sql(params)).rows
	expected := sprintf("a validated CHECK (%s IN (...)) within: %s", [params.column, params.values])
}
