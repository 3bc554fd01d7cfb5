# Lengths of time, in seconds, as providers write them.
package assay.spans

import data.assay.period
import data.assay.tf
import data.assay.verdict

day := 86400

forever := 1000000000000

_units := {"seconds": 1, "hours": 3600, "days": 86400, "weeks": 604800, "months": 2628000, "years": 31536000}

# Undefined if the value is not known, or is no length of time.
seconds(found, unit) := forever if found == "forever"

else := known if known := round(_amount(found) * _units[unit])

else := round(_amount(found) / 1000) if unit == "ms"

else := ceil(_amount(found) * 365.25) * day if unit == "calendar_years"

# Azure writes "never" as some thousands of years.
else := forever if startswith(tf.text(found), "p10675199d")

else := _summed(upper(found), unit) if is_string(found)

as_read(found, reading) := seconds(found, object.get(reading, "unit", "days"))

# Where a provider takes a negative period, it means no limit.
_amount(found) := amount if {
	amount := tf.number(found)
	amount >= 0
}

# ISO 8601, as in P1M or PT12H; otherwise Google's form, as in 600s or 3d.
_summed(text, unit) := _sum(parts, [31536000, 2628000, 604800, 86400, 3600, 60, 1]) if {
	unit == "iso"
	parts := regex.find_all_string_submatch_n(_iso, text, 1)[0]
} else := _sum(parts, [86400, 3600, 60, 1]) if {
	parts := regex.find_all_string_submatch_n(`^(?:(\d+)D|(\d+)H|(\d+)M|(\d+)(?:\.\d+)?S)$`, text, 1)[0]
}

_iso := `^P(?:(\d+)Y)?(?:(\d+)M)?(?:(\d+)W)?(?:(\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?(?:(\d+)(?:\.\d+)?S)?)?$`

_sum(parts, units) := sum([(unit * _whole(parts[i + 1])) | some i, unit in units]) if count(parts[0]) > 1

_whole(digits) := 0 if trim_left(digits, "0") == ""

else := to_number(trim_left(digits, "0"))

# Why a value has no length.
doubt(found) := found if found["$unknown"]

else := {"$unknown": sprintf("%v is not a period", [found]), "$remedy": "Correct the value."}

# The shortest and the longest that a period of assay.hcl can be.
shortest(duration) := round(period.fewest_days(duration) * day)

longest(duration) := round(period.most_days(duration) * day)

text(span) := "for ever" if span >= forever

else := verdict.counted(span / day, "day") if span % day == 0

else := verdict.counted(ceil(span / 3600), "hour") if span < 3 * day

else := sprintf("over %d days", [floor(span / day)])
