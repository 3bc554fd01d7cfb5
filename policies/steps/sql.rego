# Steps that put a query to a database. Only a count, a number or a time comes back.
package assay.steps

import data.assay.period
import data.assay.verdict

database(params) := {params.source: params.source}

ask(source, kind, sql) := {"queries": [{"source": source, "answer": kind, "sql": sql}]}

ask_rows(params) := ask(params.source, "rows", params.query)

ask_number(params) := ask(params.source, "number", params.query)

ask_time(params) := ask(params.source, "time", params.query)

answer(source, kind, sql) := input.postgres[source].answers[kind][sql]

# METADATA
# title: "in {source} this query returns no rows:"
# description: Write the query so that it lists the violations. Only their number is recorded.
# custom:
#   params: {source: text, query: docstring}
#   population: database
#   needs: [postgres.answers]
#   asks: ask_rows
#   example: |
#     Then in "main" this query returns no rows:
#       """
#       SELECT 1 FROM public.files WHERE available AND scan_status IS DISTINCT FROM 'clean'
#       """
no_rows(source, params) := none_found(source, params.query)

none_found(source, sql) := verdict.more(_none(answer(source, "rows", sql)), {"sql": sql})

_none(found) := verdict.unread(found.problem) if found.problem

else := verdict.pass("no rows") if found.rows == 0

else := verdict.more(verdict.fail("no rows", verdict.counted(found.rows, "row"), ""), {"figures": {"rows": found.rows}})

# METADATA
# title: "in {source} this query returns a number from {low} to {high}:"
# description: Both bounds are allowed. NULL or no row is unknown.
# custom:
#   params: {source: text, low: number, high: number, query: docstring}
#   population: database
#   needs: [postgres.answers]
#   asks: ask_number
#   example: |
#     Then in "main" this query returns a number from 1 to 180:
#       """
#       SELECT default_days FROM public.company_settings
#       """
number_between(source, params) := _bounded(source, params, sprintf("%v to %v", [params.low, params.high]))

# METADATA
# title: "in {source} this query returns at most {high}:"
# description: The query gives one number. NULL or no row is unknown.
# custom:
#   params: {source: text, high: number, query: docstring}
#   population: database
#   needs: [postgres.answers]
#   asks: ask_number
#   example: |
#     Then in "main" this query returns at most 1000000000:
#       """
#       SELECT coalesce(sum(bytes), 0) FROM public.files WHERE held
#       """
number_at_most(source, params) := _bounded(source, params, sprintf("at most %v", [params.high]))

# METADATA
# title: "in {source} this query returns at least {low}:"
# description: The query gives one number. NULL or no row is unknown.
# custom:
#   params: {source: text, low: number, query: docstring}
#   population: database
#   needs: [postgres.answers]
#   asks: ask_number
#   example: |
#     Then in "main" this query returns at least 10:
#       """
#       SELECT count(*) FROM public.sweeps WHERE ran_at > now() - interval '30 days'
#       """
number_at_least(source, params) := _bounded(source, params, sprintf("at least %v", [params.low]))

_bounded(source, params, expected) := verdict.more(_within(found, params, expected), {"sql": params.query}) if {
	found := answer(source, "number", params.query)
}

_within(found, params, expected) := _no_number(found) if _no_number(found)

else := decided(in_bounds(found.number, params), expected, shown(found.number))

_no_number(found) := verdict.unread(found.problem) if found.problem

else := verdict.unknown("the query returned NULL or no row", "Use coalesce() to say what no data should count as.") if found["null"]

in_bounds(n, params) := true if {
	n >= object.get(params, "low", n)
	n <= object.get(params, "high", n)
} else := false

# The remedy is left to the control.
decided(holds, expected, seen) := verdict.pass(seen) if holds == true

else := verdict.fail(expected, seen, "") if holds == false

shown(n) := format_int(n, 10) if n == round(n)

else := json.marshal(n)

_queries(params) := [{"source": object.get(row, "source", params.database), "answer": "number", "sql": row.query} |
	some row in params.rows
]

# The parameter is not named "source", since the step is about the table's databases too.
first_database(params) := {params.database}

ask_numbers(params) := {"queries": _queries(params)}

# METADATA
# title: "in {database} these queries return the same number:"
# description: The table has a column "query", and a column "source" if the queries go to different databases.
# custom:
#   params: {database: text, rows: table}
#   population: first_database
#   needs: [postgres.answers]
#   asks: ask_numbers
#   example: |
#     Then in "main" these queries return the same number:
#       | query                                  |
#       | SELECT sum(total) FROM public.invoices |
#       | SELECT sum(amount) FROM public.ledger  |
numbers_agree(_, params) := verdict.unknown(`the table needs a column "query" and two rows`, "Correct the step.") if {
	count(_queries(params)) < 2
} else := [_no_number(answer(query.source, "number", query.sql)) | some query in _queries(params)][0] if true

else := _same(numbers) if {
	numbers := [answer(query.source, "number", query.sql).number | some query in _queries(params)]
	count(numbers) == count(params.rows)
}

# A recorded number keeps 15 digits, so two long ones may differ in what was dropped.
_same(numbers) := verdict.unknown("the numbers have too many digits to be compared exactly", "Compare them in one query.") if {
	min(numbers) == max(numbers)
	abs(numbers[0]) >= 1e15
} else := decided(min(numbers) == max(numbers), "the same number", concat(", ", [shown(n) | some n in numbers]))

# METADATA
# title: "in {source} this query returns a time within the last {period}:"
# description: The query gives when something last happened. NULL or no row means never, and fails.
# custom:
#   params: {source: text, period: period, query: docstring}
#   population: database
#   needs: [postgres.answers]
#   asks: ask_time
#   example: |
#     Then in "main" this query returns a time within the last 6 hours:
#       """
#       SELECT max(refreshed_at) FROM public.virus_signatures
#       """
happened_within(source, params) := recent(source, params.query, [params.period])

# Whether the query's time lies within a period, or a period and its grace, before now.
recent(source, sql, periods) := verdict.more(_recent(answer(source, "time", sql), periods), {"sql": sql})

_recent(found, periods) := verdict.unread(found.problem) if found.problem

else := verdict.fail(_once_in(periods), "it has never happened", "") if found["null"]

else := fresh(period.at(found.time), periods)

# The run's own length and a little skew between clocks can put a true time just after "now".
fresh(last, periods) := verdict.unknown(sprintf("%s lies in the future", [period.text(last)]), "Check the record and its time zone.") if {
	last > period.now + (3600 * period.second)
} else := decided(_deadline(last, periods) >= period.now, _once_in(periods), sprintf("last on %s", [period.text(last)]))

_deadline(last, periods) := period.after(period.after(last, periods[0]), periods[1]) if count(periods) == 2

else := period.after(last, periods[0])

_once_in(periods) := sprintf("once within the last %s", [concat(" + ", [p.text | some p in periods])])

# Text as an SQL literal.
literal(text) := concat("", ["'", replace(text, "'", "''"), "'"])
