# Times and periods. A time is nanoseconds since 1970; a period is a duration of input.config.
package assay.period

second := 1000000000

day := 86400 * second

now := time.parse_rfc3339_ns(input.now)

at(text) := time.parse_rfc3339_ns(text)

# The first instant after a UTC day such as "2027-03-31".
end_of(date) := time.parse_ns("2006-01-02", date) + day

# When a period that starts at `start` ends. One that would end on a day that its month lacks ends with that month.
after(start, period) := _add_months(start, period.months) + (period.seconds * second)

_add_months(start, months) := moved if {
	moved := time.add_date(start, 0, months, 0)
	time.date(moved)[2] == time.date(start)[2]
} else := time.parse_ns("2006-01", time.format([time.add_date(start, 0, months, 0), "UTC", "2006-01"]))

# The fewest and the most days that a period can span, whenever it starts. Compare a ceiling in days with the
# fewest, and a floor with the most.
fewest_days(period) := min(_spans(period))

most_days(period) := max(_spans(period))

_spans(period) := {period.seconds / 86400} if period.months == 0

# Four years of starts meet every arrangement of short months and leap days.
else := {days |
	some month in numbers.range(0, 47)
	start := time.add_date(at("2024-01-01T00:00:00Z"), 0, month, 0)
	days := (after(start, period) - start) / day
}

# The whole days from a time until now.
days_since(start) := floor((now - start) / day)

text(instant) := time.format([instant, "UTC", "2006-01-02 15:04:05 UTC"])
