# Whether a destination lies wholly within the register. Overlap is not enough.
#
# A destination has a host (a name, or "*." and a domain), ranges, both or neither; see snapshot.Destination.
package assay.egress

import data.assay.verdict

anywhere := ["0.0.0.0/0", "::/0"]

# The entries that can contain a host: itself, and a pattern for each domain that it lies below.
_entries_for(host) := {host} | {concat(".", array.concat(["*"], array.slice(labels, i, count(labels)))) |
	labels := split(host, ".")
	some i, _ in labels
	i > 0
}

# Such rules are read with object.get throughout: indexing one by a key builds it again for every key.
_vendors_by_host[host] contains name if host := input.config.subprocessors[name].hosts[_]

_vendors_by_range[range] contains name if range := input.config.subprocessors[name].cidrs[_]

_registered_hosts := object.keys(_vendors_by_host)

# Merged, a range that lies within several neighbours lies within one.
_merged(ranges) := net.cidr_merge({r | some r in ranges; contains(r, ":")}) | net.cidr_merge({r | some r in ranges; not contains(r, ":")})

_private_ranges := _merged(data.egress.knowledge.private.ranges)

_accounted_ranges := _merged(_private_ranges | object.keys(_vendors_by_range))

_within(ranges, merged) if {
	ranges != []
	every range in ranges {
		some outer in merged
		contains(outer, ":") == contains(range, ":")
		net.cidr_contains(outer, range)
	}
}

# Whether the denied ranges leave nothing of these but what is private or registered.
accounted(ranges, denied) if _within(ranges, _merged(_accounted_ranges | denied))

# How a destination is accounted for, and by which entries of the register.
standing(destination, denied) := {"use": "registered", "entries": entries} if {
	entries := _entries_for(destination.host) & _registered_hosts
	entries != set()
} else := {"use": "private", "entries": set()} if {
	data.egress.knowledge.private.hosts[_] in _entries_for(destination.host)
} else := {"use": "private", "entries": set()} if _within(destination.ranges, _private_ranges)

else := {"use": "denied", "entries": set()} if _within(destination.ranges, _merged(_private_ranges | denied))

else := {"use": "registered", "entries": entries} if {
	accounted(destination.ranges, denied)
	entries := {entry | some entry, _ in _vendors_by_range; net.cidr_intersects(entry, destination.ranges[_])}
} else := {"use": "undecided", "entries": set()} if destination.doubt

else := {"use": "unregistered", "entries": set()} if object.keys(destination) & {"host", "ranges"} != set()

destination_verdict(name, destination, denied) := verdict.more(answer, object.union(place(destination), {"labels": labels})) if {
	found := standing(destination, denied)
	vendors := concat(", ", {vendor | some entry in found.entries; some vendor in _vendors_of(entry)})
	labels := object.union({"destination": name, "use": found.use}, {"vendor": vendors | vendors != ""})
	answer := _answer(found.use, _allowance(destination), vendors, destination)
}

_vendors_of(entry) := object.get(_vendors_by_host, entry, set()) | object.get(_vendors_by_range, entry, set())

_answer("registered", allows, vendors, _) := verdict.pass(sprintf("%s, registered for %s", [allows, vendors]))

_answer("private", allows, _, _) := verdict.pass(sprintf("%s, which is private", [allows]))

_answer("denied", allows, _, _) := verdict.pass(sprintf("%s, which an earlier rule denies", [allows]))

_answer("undecided", _, _, destination) := verdict.unknown(
	sprintf("what %s allows cannot be decided: %s", [destination.rule, destination.doubt]),
	"Write its destinations as plain names or ranges, or supply what it refers to.",
)

_answer("unregistered", allows, _, _) := verdict.fail(
	"a private destination, or one wholly within the register", allows,
	"Narrow or remove the rule, or add the destination to the hosts or cidrs of a subprocessor.",
)

_allowance(destination) := concat("", array.concat(
	[object.get(destination, "rule", "a rule"), " allows ", _target(destination)],
	[sprintf(" (%s)", [destination.note]) | destination.note],
))

_target(destination) := destination.host if destination.host

else := "any address" if destination.ranges == anywhere

else := concat(", ", destination.ranges) if count(destination.ranges) <= 4

else := sprintf("%d ranges, from %s to %s", [count(ranges), ranges[0], ranges[count(ranges) - 1]]) if ranges := destination.ranges

else := "something"

place(fact) := object.filter(fact, {"file", "line"})
