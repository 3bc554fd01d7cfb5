# Azure's network security groups, which are open until a deny closes them, its subnets, and Azure Firewall.
package assay.egress

import data.assay.tf

_security_groups := {key(at, at.id): at | some at in declared("azurerm_network_security_group")}

_security_group(at, link) := group(at, link, "azurerm_network_security_group")

_outbound contains {"at": at, "group": id, "block": block, "link": []} if {
	some id, at in _security_groups
	some block in tf.list(at.values, "security_rule")
	not says(block, "direction", {"inbound"})
}

_outbound contains {"at": at, "group": id, "block": at.values, "link": [link | not _security_groups[id]]} if {
	some at in declared("azurerm_network_security_rule")
	not says(at.values, "direction", {"inbound"})
	link := tf.value(at.values, "network_security_group_name")
	id := _security_group(at, link)
}

nets contains {"at": at, "key": id, "groups": {id}} if some id, at in _security_groups

nets contains {"at": rule.at, "key": rule.group, "groups": {rule.group}, "deciding": rule.link} if {
	some rule in _outbound
	rule.link != []
}

rules contains {
	"at": rule.at, "group": rule.group, "allow": allow, "priority": priority(rule.block, 4096), "audience": [],
	"targets": [target | some prefix in prefixes; some target in _prefix_targets(prefix, allow)],
	"total": count([true | _denies_everything(rule.block)]) > 0,
	"deciding": [rule.link, values(rule.block, deciding)],
} if {
	some rule in _outbound
	some opposite, allow in {"deny": true, "allow": false}
	not says(rule.block, "access", {opposite})
	prefixes := values(rule.block, ["destination_address_prefix", "destination_address_prefixes"])
	conditions := [name | not allow; some name in ["protocol", "source_port_range", "destination_port_range", "source_address_prefix"]]
	deciding := array.concat(["direction", "access", "priority"], conditions)
}

_denies_everything(block) if {
	says(block, "protocol", {"*"})
	says(block, "source_address_prefix", {"*", "virtualnetwork"})
	every side in ["source_port_range", "destination_port_range"] {
		says(block, side, {"*", "0-65535"})
	}
}

_prefix_targets(prefix, allow) := anywhere if tf.text(prefix) in knowledge.azure.anywhere

else := [] if tf.text(prefix) in knowledge.azure.inside

else := [prefix] if tf.unknown(prefix)

else := [prefix] if _range(prefix)

else := [tf.marker(sprintf("the files do not give the addresses of %v", [prefix])) | allow]

_guarded[linked(at, tf.value(at.values, "subnet_id"), "azurerm_subnet")] contains at if {
	some at in declared("azurerm_subnet_network_security_group_association")
}

nets contains _subnet_default(at) if {
	some at in declared("azurerm_subnet")
	not says(at.values, "name", knowledge.azure.reserved_subnets)
}

_subnet_default(at) := settled(at, "closed", "it has a security group, which is judged by itself") if {
	some association in object.get(_guarded, key(at, at.id), set())
	not doubt(association, [])
	_security_groups[_security_group(association, tf.value(association.values, "network_security_group_id"))]
} else := settled(at, "undecided", "no security group in the source is known to guard it, and routes are not followed") if {
	some type in ["azurerm_subnet_network_security_group_association", "azurerm_subnet_route_table_association"]
	tf.companions(at, type, "subnet_id") != []
} else := settled(at, "undecided", "it has no security group, and assay does not follow those of network interfaces") if {
	beside(at, "azurerm_network_interface_security_group_association") != []
} else := settled(at, "open", "it has no security group, and outbound access is on by default") if {
	says(at.values, "default_outbound_access_enabled", {"", "true"})
} else := settled(at, "undecided", "it has no security group, so a NAT gateway or a public address would let everything out")

# A plan or a state repeats these networks' subnets inline.
_with_own_subnets contains linked(at, tf.value(at.values, "virtual_network_name"), "azurerm_virtual_network") if {
	some at in declared("azurerm_subnet")
}

nets contains _inline_subnet_default(at, tf.value(subnet, "security_group")) if {
	some at in declared("azurerm_virtual_network")
	not key(at, at.id) in _with_own_subnets
	some subnet in tf.list(at.values, "subnet")
	not says(subnet, "name", knowledge.azure.reserved_subnets)
}

_inline_subnet_default(at, link) := settled(at, "open", "one of its subnets has no security group") if link == null

else := settled(at, "closed", "its subnets have security groups, which are judged by themselves") if {
	_security_groups[_security_group(at, link)]
} else := settled(at, "undecided", "the security group of one of its subnets is not in the source")

_firewall_types := [
	"azurerm_firewall_policy_rule_collection_group",
	"azurerm_firewall_application_rule_collection", "azurerm_firewall_network_rule_collection",
]

nets contains settled(at, "closed", "Azure Firewall drops what no rule allows") if some at in declared(_firewall_types[_])

rules contains {"at": at, "allow": true, "deciding": tf.list(collection, "action"), "targets": _firewall_targets(rule)} if {
	some at in declared(_firewall_types[_])
	some collection in array.concat([at.values], values(at.values, ["application_rule_collection", "network_rule_collection"]))
	not says(collection, "action", {"deny"})
	some rule in tf.list(collection, "rule")
}

_firewall_targets(rule) := array.concat(array.concat(hosts, ranges), indirect) if {
	hosts := [host | some fqdn in values(rule, ["destination_fqdns", "target_fqdns"]); some host in _fqdn_targets(fqdn)]
	ranges := [range | some prefix in tf.list(rule, "destination_addresses"); some range in _prefix_targets(prefix, true)]
	indirect := [tf.marker("it allows tags, categories, URLs or IP groups") | _is_indirect(rule)]
}

_is_indirect(rule) if values(rule, ["destination_fqdn_tags", "fqdn_tags", "web_categories", "destination_ip_groups"]) != []

# A URL may hold a token, so it is not recorded.
_is_indirect(rule) if values(rule, ["destination_fqdns", "target_fqdns", "destination_addresses"]) == []

# A star inside the first label matches any name that ends so, and is widened to the domain above.
_fqdn_targets(fqdn) := anywhere if fqdn == "*"

else := [regex.replace(fqdn, `^\*[^.*]+\.`, "*.")] if is_string(fqdn)

else := [fqdn]
