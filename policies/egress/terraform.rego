# Egress in Terraform. Each cloud's file adds to two sets, from which the same model is made as of any other format:
#
#   nets    {at, default, reason}; or {at, groups} for a network that is open unless those groups' denies close it
#   rules   {at, group, allow, targets}, and where rules have an order {priority, total, audience}
#
# `at` is a resource's handle. A target is a range, a host or a marker. A total deny holds for every protocol and port.
package assay.egress

import data.assay.tf

knowledge := data.egress.knowledge

wanted := {"resources": array.concat(
	[{"type": type, "attributes": attributes} | some type, attributes in knowledge.attributes],
	[{"type": type, "attributes": []} | some type in knowledge.unread],
)}

audited := {name | some name, source in input.config.terraform; not source.egress_excluded}

declared(type) := [at | some name in audited; some view in ["resources", "state"]; some at in tf.resources([name, view], type)]

# Those of one root module, in the same view.
beside(at, type) := [other | some other in tf.resources(at.scope, type); other.root == at.root]

key(at, id) := concat("", [at.scope[0], "/", id, {"resources": "", "state": " (state)"}[at.scope[1]]])

# The key of the resource of a type that a value names. Undefined if it is not known to name one in the source.
linked(at, link, type) := key(at, ids[0]) if {
	ids := [id | some id in tf.targets(at, link, type)]
	count(ids) == 1
}

# The same, but one that is declared elsewhere is told by its name, and one that is not known by who refers to it.
group(at, link, type) := id if id := linked(at, link, type)

else := key(at, concat("", [at.root, "[", link, "]"])) if is_string(link)

else := key(at, at.id)

values(node, paths) := [found | some path in paths; some found in tf.list(node, path)]

filled(list, otherwise) := list if list != []

else := otherwise

priority(node, otherwise) := number if number := tf.number(tf.value(node, "priority"))

else := otherwise

# Whether a setting is known to be one of some lower-case texts, of which "" stands for absent.
says(node, path, texts) if tf.text(tf.value(node, path)) in texts

# Why it is not certain what a resource's deciding values are.
doubt(at, deciding) := sprintf("it may or may not exist: %s", [at.resource.uncertain]) if at.resource.uncertain

else := "its values were not recorded" if not at.resource.values

else := tf.doubt(deciding)["$unknown"]

settled(at, state, reason) := {"at": at, "key": key(at, at.id), "default": state, "reason": reason}

nets contains settled(at, "undecided", "assay does not read the rules of this type of resource") if {
	some at in declared(knowledge.unread[_])
}

_denies[rule.group] contains rule if {
	some rule in rules
	not rule.allow
}

_ranges(denies) := {range | some deny in denies; deny.total; not _doubt(deny); range := _range(deny.targets[_])}

_doubt(rule) := doubt(rule.at, [object.get(rule, "deciding", []), [rule.targets | not rule.allow]])

# A deny that cannot be read, or placed, may be the one that closes a network.
_unread_deny[rule.at.scope] contains sprintf("%s may close it: %s", [rule.at.id, _doubt(rule)]) if some rule in _denies[_]

_default(network) := {"default": "undecided", "reason": cause} if cause := doubt(network.at, object.get(network, "deciding", []))

else := object.filter(network, {"default", "reason"}) if network["default"]

else := {"default": "closed", "reason": "a rule denies every protocol to every public address"} if accounted(anywhere, _closing(network))

else := {"default": "undecided", "reason": cause} if cause := min(object.get(_unread_deny, [network.at.scope], set()))

else := {"default": "undecided", "reason": network.otherwise} if network.otherwise

else := {"default": "open", "reason": "no rule denies ::/0, so the implied rule lets IPv6 out"} if {
	accounted(["0.0.0.0/0"], _closing(network))
} else := {"default": "open", "reason": "no rule denies all traffic of all instances, so the implied rule lets it out"}

_closing(network) := _ranges({deny | some deny in object.get(_denies, network.groups[_], set()); deny.audience == []})

_defaults[network.key] contains object.union(place(network.at.resource), _default(network)) if some network in nets

# Several resources may speak of one network. The worst counts.
cloud_scopes[id] := [scope | some state in ["open", "undecided", "closed"]; some scope in found; scope["default"] == state][0] if {
	some id, found in _defaults
}

cloud_allows[key(rule.at, rule.at.id)] contains allow if {
	some rule in rules
	rule.allow
	some target in _targets(rule)
	found := _destination(target)
	allow := {
		"name": _name(found),
		"check": format_int(object.get(rule, "priority", 0), 10),
		"destination": object.union_n([{"rule": rule.at.id}, place(rule.at.resource), found]),
		"denied": _ranges({deny |
			some deny in object.get(_denies, rule.group, set())
			deny.priority <= rule.priority
			deny.audience in [[], rule.audience]
		}),
	}
}

_targets(rule) := [tf.marker(cause)] if cause := _doubt(rule)

else := rule.targets

_name(found) := found.host if found.host

else := found.ranges[0] if found.ranges

else := "undecided"

_destination(target) := {"doubt": target["$unknown"]} if tf.unknown(target)

else := {"ranges": [range]} if range := _range(target)

else := {"host": host} if {
	is_string(target)
	host := trim_right(lower(target), ".")
	regex.match(`^(\*\.)?([a-z0-9_-]+\.)*[a-z0-9_-]*[a-z][a-z0-9_-]*$`, host)
} else := {"doubt": "a destination is neither an ASCII host name nor an address range"}

_range(target) := range if {
	is_string(target)
	range := concat("", [trim_space(target), _length(target)])
	net.cidr_is_valid(range)
}

_length(target) := "" if contains(target, "/")

else := "/128" if contains(target, ":")

else := "/32"
