# The stores outside PostgreSQL: buckets, Redis, search indexes, and whatever a command reports on.
package assay.copies

import data.assay.verdict

_nouns := {"buckets": "object", "redis": "key", "indexes": "document", "commands": "record"}

# A store has its name, the noun for its items, its settings (`declared`) and its `facts`.
stores[name] := {"name": name, "noun": noun, "declared": declared, "facts": object.get(input, [kind, name], {})} if {
	some kind, noun in _nouns
	some name, declared in input.config[kind]
}

_classes(store) := {class | class := store.declared.class} | {class | some class in store.declared.classes}

# Says that a step does not concern a store, which then need not be readable.
_out_of_scope(reason) := verdict.more(verdict.excluded(reason), {"check": "source"})

# The judge itself gives the cause for a store that was not read.
_reported(store, answers) := [verdict.declared_at(store.declared, _based(store, answer)) | some answer in answers] if {
	store.facts.source.status in {"complete", "partial"}
} else := verdict.excluded("it was not read")

_based(store, answer) := verdict.more(answer, {"attested": true, "seen": concat("", ["attested, not verified: ", answer.seen])}) if {
	store.facts.source.basis == "attested"
} else := answer

_unmeasured := verdict.unknown("the store was not examined for this", "Run again.")

# A pattern that finds nothing in a store that has items is more likely wrong than satisfied.
_suspect(store, patterns, facts) := verdict.unknown(
	sprintf("%s matches none of the %s", [concat(" or ", idle), verdict.counted(store.facts.items, store.noun)]),
	"Correct it, or remove it if the store holds nothing of the kind. A key counts only if it is that of a known subject.",
) if {
	store.facts.items > 0
	idle := {pattern | some pattern in patterns; object.get(facts, ["matched", pattern], 0) == 0}
	count(idle) > 0
}

# "3 objects (2 old versions, 1 delete marker)".
_tally(store, items) := sprintf("%s (%s)", [verdict.counted(items.all, store.noun), concat(", ", hidden)]) if {
	nouns := {"old_versions": "old version", "markers": "delete marker", "uploads": "unfinished upload"}
	hidden := [verdict.counted(items[key], noun) | some key, noun in nouns; items[key] > 0]
	hidden != []
} else := verdict.counted(items.all, store.noun)
