# Google Cloud's VPC rules and firewall policies. A network is open until a deny closes each address family.
package assay.egress

import data.assay.tf

_network(at, attribute) := group(at, _relative(tf.value(at.values, attribute)), "google_compute_network")

# A self link is an id with the API's address in front.
_relative(link) := regex.replace(link, `^https://[^/]+/compute/[^/]+/`, "") if is_string(link)

else := link

_policy(at) := group(at, tf.value(at.values, "firewall_policy"), "google_compute_network_firewall_policy")

_attached[_network(at, "attachment_target")] contains _policy(at) if {
	some at in declared("google_compute_network_firewall_policy_association")
	not doubt(at, [])
}

_policy_rules := [at |
	some kind in ["network_firewall", "region_network_firewall", "firewall"]
	some at in declared(sprintf("google_compute_%s_policy_rule", [kind]))
	_may_be_egress(at)
]

_may_be_egress(at) if {
	not says(at.values, "direction", {"", "ingress"})
	not says(at.values, "disabled", {"true"})
}

_may_be_egress(at) if not at.resource.values

_loose_policies[at.scope] contains at if {
	some at in _policy_rules
	not _policy(at) in _attached_policies
}

_attached_policies := {policy | some policy in _attached[_]}

_vpc(at, id) := object.union(
	{"at": at, "key": id, "groups": {id} | object.get(_attached, id, set())},
	{"otherwise": "no rule of its own closes it, and a policy or another root's rule in the source may" | _may_be_closed(at)},
)

_may_be_closed(at) if at.scope in object.keys(_loose_policies)

_may_be_closed(at) if {
	some root in object.get(_roots_denying_elsewhere, [at.scope], set())
	root != at.root
}

_roots_denying_elsewhere[at.scope] contains at.root if {
	some at in declared("google_compute_firewall")
	at.values.deny
	_may_be_egress(at)
	not _networks[_network(at, "network")]
}

_networks := {key(at, at.id): at | some at in declared("google_compute_network")}

nets contains _vpc(at, id) if some id, at in _networks

# A network that the source only names is judged by the rules that the source gives it.
nets contains object.union(_vpc(at, id), {"deciding": tf.list(at.values, attribute)}) if {
	some type, attribute in {"google_compute_firewall": "network", "google_compute_network_firewall_policy_association": "attachment_target"}
	some at in declared(type)
	id := _network(at, attribute)
	not _networks[id]
}

nets contains settled(at, "undecided", "assay cannot tell which networks its firewall policy applies to") if some at in _loose_policies[_]

rules contains _google_rule(at, allow, {
	"group": _network(at, "network"),
	"targets": filled(tf.list(at.values, "destination_ranges"), ["0.0.0.0/0"]),
	"total": _all_traffic(tf.list(at.values, "deny"), "protocol"),
	"audience": values(at.values, ["target_tags", "target_service_accounts", "source_ranges"]),
	"deciding": [
		values(at.values, ["direction", "disabled", "priority", "deny"]),
		[tf.value(at.values, "network") | not _networks[_network(at, "network")]],
	],
}) if {
	some at in declared("google_compute_firewall")
	_may_be_egress(at)
	some allow in _effects(tf.list(at.values, "allow"), tf.list(at.values, "deny"))
}

# A rule whose blocks are not known may be either.
_effects(allows, denies) := {true} if denies == []

else := {false} if allows == []

else := {true, false}

# Every action but deny lets traffic past the policy's later denies.
rules contains _google_rule(at, allow, {
	"group": _policy(at),
	"targets": _policy_targets(at, allow),
	"total": _all_traffic(tf.list(at.values, "match.layer4_configs"), "ip_protocol"),
	"audience": array.concat(audience, narrowed),
	"deciding": values(at.values, ["direction", "disabled", "priority", "action"]),
}) if {
	some at in _policy_rules
	allow := tf.value(at.values, "action") != "deny"
	audience := values(at.values, ["target_secure_tags", "target_service_accounts", "target_resources", "match.src_ip_ranges"])
	narrowed := [found | not allow; some found in values(at.values, array.concat(["match.dest_fqdns"], _indirect))]
}

_indirect := ["match.dest_address_groups", "match.dest_region_codes", "match.dest_threat_intelligences", "match.dest_network_scope"]

_policy_targets(at, allow) := filled(array.concat(named, indirect), anywhere) if {
	named := values(at.values, ["match.dest_ip_ranges", "match.dest_fqdns"])
	indirect := [tf.marker("it allows address groups, countries or lists that Google keeps") | allow; values(at.values, _indirect) != []]
}

# Whom a rule is for matters only if it denies.
_google_rule(at, allow, fields) := object.union(fields, {
	"at": at, "allow": allow, "priority": priority(at.values, 1000),
	"deciding": [fields.deciding, [[fields.audience, tf.list(at.values, "match.layer4_configs")] | not allow]],
})

_all_traffic(blocks, protocol) := count([block | some block in blocks; says(block, protocol, {"all"}); not block.ports]) > 0
