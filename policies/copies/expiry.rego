package assay.copies

import data.assay.period
import data.assay.verdict

_bounded(store) := {class | some class in _classes(store); input.config.classes[class].max_age}

default has_ceilings := false

has_ceilings if _bounded(stores[_])[_]

# METADATA
# title: nothing in a bucket, cache, search index or other store outlives its class
# description: Tests every object version, unfinished upload and document by its date, and every cache key by its time to live.
# custom: {population: stores, applies: has_ceilings, needs: [buckets.expiry, redis.expiry, indexes.expiry, commands.expiry]}
within_ceiling(store, _) := _out_of_scope("it has no class with a ceiling") if count(_bounded(store)) == 0

else := _reported(store, [_charted(store, class) | some class in _bounded(store)])

_charted(store, class) := verdict.more(_aged(store, class, ages), {
	"part": class,
	"labels": {"view": "retention", "class": class},
	"figures": object.union({"ceiling_days": period.most_days(input.config.classes[class].max_age)}, _age_figures(ages)),
}) if {
	ages := object.get(store.facts, ["expiry", class], {})
}

_age_figures(ages) := object.union_n([
	{"overdue": ages.overdue.all},
	object.filter(ages, ["held", "no_clock"]),
	{"oldest_days": period.days_since(period.at(oldest)) | oldest := ages.oldest},
]) if {
	not ages.problem
} else := {}

_aged(store, class, ages) := verdict.fail("a clock", "the index has no clock, so nothing in it can expire", remedy) if {
	store.noun == "document"
	not store.declared.clock
	remedy := `Name the date field that its documents age by: clock = "created_at".`
} else := verdict.unread(ages.problem) if {
	ages.problem
} else := verdict.fail(sprintf("nothing past %s (%s)", [input.config.classes[class].max_age.text, class]), seen, wording.remedy) if {
	wording := object.get(_wordings, store.noun, _wordings.record)
	seen := concat("; ", array.concat(
		[sprintf("%s %s", [_tally(store, ages.overdue), wording.overdue]) | ages.overdue.all > 0],
		[sprintf("%s with no %s", [verdict.counted(ages.no_clock, store.noun), wording.clock]) | ages.no_clock > 0],
	))
	seen != ""
} else := verdict.unknown(
	sprintf("%s dated in the future", [verdict.counted(ages.future, store.noun)]),
	"Correct the dates, or name the field that holds the time of writing.",
) if {
	ages.future > 0
} else := answer if {
	answer := _suspect(store, [pattern | store.declared.classes[pattern] == class], ages)
} else := verdict.pass(_in_time(store, ages)) if {
	store.facts.items >= 0
	[ages.overdue.all, ages.no_clock, ages.future] == [0, 0, 0]
} else := _unmeasured

_wordings := {
	"key": {"overdue": "set to live too long", "clock": "expiry", "remedy": "Give each key a time to live within its class as it is written."},
	"object": {
		"overdue": "overdue", "clock": "date",
		"remedy": "Delete them, and have lifecycle rules expire objects, all old versions and unfinished uploads.",
	},
	"record": {"overdue": "overdue", "clock": "date", "remedy": "Delete or date them, and repair the job that should have."},
}

_in_time(store, ages) := "no occurrences: the store holds nothing of this class" if ages.items == 0

else := sprintf("none of %s is overdue; %d kept by a legal hold", [verdict.counted(ages.items, store.noun), ages.held]) if ages.held > 0

else := sprintf("none of %s is overdue", [verdict.counted(ages.items, store.noun)])
