# Whether a destination lies wholly within the register. Overlap is not enough.
#
# A destination has a host (a name, or "*." and a domain), ranges, both or neither; see snapshot.Destination.
package assay.egress

import data.assay.verdict

_vendors := grouped([[entry, name] | some name, vendor in input.config.subprocessors; some entry in entries_of(vendor)])

entries_of(vendor) := array.concat(object.get(vendor, "hosts", []), object.get(vendor, "cidrs", []))

_registered_hosts := {host | host := input.config.subprocessors[_].hosts[_]}

_registered_ranges := {range | range := input.config.subprocessors[_].cidrs[_]}

_private_ranges := {range | some range in knowledge.private.ranges}

# The entries that can contain a host: itself, and a pattern for each domain that it lies below.
_entries_for(host) := {host} | {concat("", ["*", substring(host, dot, -1)]) | some dot in indexof_n(host, ".")}

# How a destination is accounted for, less the denied ranges, and by which entries of the register.
standing(destination, denied) := {"use": "registered", "entries": entries} if {
	entries := {entry | some entry in _entries_for(destination.host); entry in _registered_hosts}
	entries != set()
} else := {"use": "private", "entries": set()} if {
	knowledge.private.hosts[_] in _entries_for(destination.host)
} else := {"use": "private", "entries": set()} if destination.own

else := {"use": "private", "entries": set()} if covered(destination.ranges, _private_ranges)

else := {"use": "denied", "entries": set()} if {
	denied != set()
	covered(destination.ranges, _private_ranges | denied)
} else := {"use": "registered", "entries": entries} if {
	entries := union({overlapping(_registered_ranges, range) | some range in destination.ranges})
	covered(destination.ranges, (_private_ranges | denied) | entries)
} else := {"use": "undecided", "entries": set()} if destination.doubt

else := {"use": "unregistered", "entries": set()} if object.keys(destination) & {"host", "ranges"} != set()

else := {}

# Whether the denied ranges leave nothing of these but what is private or registered.
accounted(ranges, denied) := standing({"ranges": ranges}, denied).use != "unregistered"

# An allowance is a destination with its standing, the rule that it is allowed by, and the details of its finding.
allowance_verdict(allowance) := object.union_n([answer, allowance.detail, {"labels": labels}]) if {
	use := allowance.standing.use
	vendors := _vendors_of(allowance.standing.entries)
	note := concat("", [sprintf(" (%s)", [text]) | text := allowance.destination.note])
	answer := _answer(use, concat("", [allowance.rule, " allows ", _target(allowance.destination), note]), vendors, allowance)
	labels := _labels(allowance.name, use, vendors)
}

_labels(name, use, vendors) := {"destination": name, "use": use} if vendors == ""

else := {"destination": name, "use": use, "vendor": vendors}

_vendors_of(entries) := concat(", ", union({_vendors[entry] | some entry in entries}))

_answer("registered", allows, vendors, _) := verdict.pass(concat("", [allows, ", registered for ", vendors]))

_answer("private", allows, _, _) := verdict.pass(concat("", [allows, ", which is private"]))

_answer("denied", allows, _, _) := verdict.pass(concat("", [allows, ", which an earlier rule denies"]))

_answer("undecided", _, _, allowance) := verdict.unknown(
	sprintf("what %s allows cannot be decided: %s", [allowance.rule, allowance.destination.doubt]),
	"Write its destinations as plain names or ranges, or supply what it refers to.",
)

_answer("unregistered", allows, _, _) := verdict.fail(
	"a private destination, or one wholly within the register", allows,
	"Narrow or remove the rule, or add the destination to the hosts or cidrs of a subprocessor.",
)

_target(destination) := destination.host if destination.host

else := "any address" if destination.ranges == anywhere

else := concat(", ", destination.ranges) if count(destination.ranges) <= 4

else := sprintf("%d ranges, from %s to %s", [count(ranges), ranges[0], ranges[count(ranges) - 1]]) if ranges := destination.ranges

else := "something"

place(fact) := {"file": object.get(fact, "file", ""), "line": object.get(fact, "line", 0)}
