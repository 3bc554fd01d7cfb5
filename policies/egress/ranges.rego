# Sets of address ranges, each range in canonical form.
package assay.egress

anywhere := ["0.0.0.0/0", "::/0"]

# Whether each of the ranges lies within the set as a whole.
covered(ranges, outer) if {
	ranges != []
	merged := _merged(outer)
	every range in ranges {
		net.cidr_contains_matches(merged, range) != set()
	}
}

# Merged, a range that lies within several neighbours lies within one.
_merged(ranges) := net.cidr_merge(ranges - ipv6) | net.cidr_merge(ipv6) if ipv6 := {range | some range in ranges; contains(range, ":")}

# Those of a set that contain the range or lie within it. They are looked up, so that a large set costs no more.
overlapping(ranges, range) := around | object.get(_by_block(ranges, length), range, set()) if {
	length := _length(range)
	around := {block | some wider in _lengths(ranges); wider <= length; block := _block(range, wider); block in ranges}
}

_length(range) := to_number(split(range, "/")[1])

_lengths(ranges) := {_length(range) | some range in ranges}

# The range of a length that begins like this one.
_block(range, length) := min(net.cidr_merge([sprintf("%s/%d", [split(range, "/")[0], length])]))

_by_block(ranges, length) := grouped([[_block(range, length), range] | some range in ranges; _length(range) > length])

# An address or a range in canonical form. Undefined for other text, and for IPv4 that is written as IPv6.
range_of(text) := range if {
	written := with_length(text)
	net.cidr_is_valid(written)
	some range in net.cidr_merge([written])
	contains(range, ":") == contains(text, ":")
}

with_length(text) := "" if not is_string(text)

else := trim_space(text) if contains(text, "/")

else := concat("/", [trim_space(text), {true: "128", false: "32"}[contains(text, ":")]])

# The set of values of each key, from [key, value] pairs. A partial rule would take quadratic time to build it.
grouped(pairs) := {key: object.keys(members) | some key, members in object.union_n([{pair[0]: {pair[1]: true}} | some pair in pairs])}
