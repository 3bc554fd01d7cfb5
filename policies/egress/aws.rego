# Security groups, which hold only allows and start closed in Terraform, and Network Firewall.
package assay.egress

import data.assay.tf

_groups := array.concat(declared("aws_security_group"), declared("aws_default_security_group"))

_group_rules := array.concat(
	declared("aws_vpc_security_group_egress_rule"),
	[at | some at in declared("aws_security_group_rule"); not says(at.values, "type", {"ingress"})],
)

nets contains settled(at, "closed", "a security group lets out only what its rules allow") if some at in _groups

nets contains settled(at, "undecided", "its security group is declared elsewhere, with whatever other rules it has") if {
	some at in _group_rules
	not linked(at, tf.value(at.values, "security_group_id"), "aws_security_group")
	not linked(at, tf.value(at.values, "security_group_id"), "aws_default_security_group")
}

nets contains settled(at, "undecided", "the source declares a VPC and no security group") if {
	some at in declared("aws_vpc")
	not input.terraform[at.scope[0]][at.scope[1]].aws_security_group
	not input.terraform[at.scope[0]][at.scope[1]].aws_default_security_group
}

nets contains settled(at, "open", "it names no security group, so it gets the VPC's default one, which allows everything") if {
	some at in declared("aws_instance")
	values(at.values, knowledge.attributes.aws_instance) == []
	input.terraform[at.scope[0]][at.scope[1]].aws_security_group
	beside(at, "aws_default_security_group") == []
}

rules contains {"at": at, "allow": true, "deciding": tf.list(at.values, "type"), "targets": array.concat(ranges, listed)} if {
	some at in array.concat(_groups, _group_rules)
	ranges := values(at.values, ["egress.cidr_blocks", "egress.ipv6_cidr_blocks", "cidr_blocks", "ipv6_cidr_blocks", "cidr_ipv4", "cidr_ipv6"])
	links := values(at.values, ["egress.prefix_list_ids", "prefix_list_ids", "prefix_list_id"])
	listed := [range | some link in links; some range in _prefix_list(at, link)]
}

_prefix_list(at, link) := array.concat(tf.list(list.resource.values, "entry.cidr"), entries) if {
	ids := tf.targets(at, link, "aws_ec2_managed_prefix_list")
	count(ids) == 1
	list := tf.resources(at.scope, "aws_ec2_managed_prefix_list")[min(ids)]
	entries := [tf.value(entry, "cidr") | some entry in tf.companions(list, "aws_ec2_managed_prefix_list_entry", "prefix_list_id")]
} else := [tf.marker("it names a prefix list whose entries are not in the source")]

_rule_groups := declared("aws_networkfirewall_rule_group")

_references(policy) := values(policy.values, [
	"firewall_policy.stateful_rule_group_reference.resource_arn",
	"firewall_policy.stateless_rule_group_reference.resource_arn",
])

_referenced contains linked(at, _references(at)[_], "aws_networkfirewall_rule_group") if {
	some at in declared("aws_networkfirewall_firewall_policy")
}

nets contains settled(at, "undecided", "no firewall policy in the source uses this rule group, so its default is not known") if {
	some at in _rule_groups
	not key(at, at.id) in _referenced
}

nets contains object.union(_firewall_default(at, stateless), {"deciding": [stateless, stateful]}) if {
	some at in declared("aws_networkfirewall_firewall_policy")
	stateless := values(at.values, ["firewall_policy.stateless_default_actions", "firewall_policy.stateless_fragment_default_actions"])
	stateful := tf.list(at.values, "firewall_policy.stateful_default_actions")
}

_firewall_default(at, stateless) := settled(at, "open", "a stateless default passes packets unchecked") if "aws:pass" in stateless

else := settled(at, "undecided", "it uses a rule group that is not in the source") if {
	some link in _references(at)
	not linked(at, link, "aws_networkfirewall_rule_group")
	not _is_managed(link)
} else := settled(at, "closed", "its stateful default drops what no rule passes") if {
	startswith(tf.text(tf.list(at.values, "firewall_policy.stateful_default_actions")[_]), "aws:drop_")
} else := settled(at, "undecided", "it has no default that drops, and assay does not work out whether its own rules do") if {
	some rule_group in beside(at, "aws_networkfirewall_rule_group")
	values(rule_group.values, ["rules", "rule_group.rules_source.rules_string", "rule_group.rules_source.stateful_rule"]) != []
} else := settled(at, "open", "it has no default that drops, and a domain list holds only HTTP and TLS")

# The groups that AWS manages only drop or alert.
_is_managed(link) if contains(tf.text(link), ":aws-managed:")

rules contains {"at": at, "allow": true, "deciding": tf.list(list, "generated_rules_type"), "targets": targets} if {
	some at in _rule_groups
	some list in tf.list(at.values, "rule_group.rules_source.rules_source_list")
	not says(list, "generated_rules_type", {"denylist", "rejectlist", "alertlist"})
	targets := [host | some target in tf.list(list, "targets"); some host in _with_apex(target)]
}

_with_apex(target) := [trim_prefix(target, "."), concat("", ["*", target])] if {
	is_string(target)
	startswith(target, ".")
} else := [target]

rules contains {"at": at, "allow": true, "deciding": tf.list(rule, "action"), "targets": _header(tf.value(rule, "header.destination"))} if {
	some at in _rule_groups
	some rule in tf.list(at.values, "rule_group.rules_source.stateful_rule")
	not says(rule, "action", {"drop", "reject", "alert"})
}

# A rule's options, such as a TLS name, may narrow ANY.
_header(destination) := [destination] if _range(destination)

else := [tf.marker("a stateful rule passes traffic whose destination is not a plain range")]

rules contains {"at": at, "allow": true, "deciding": actions, "targets": filled(ranges, anywhere)} if {
	some at in _rule_groups
	some rule in tf.list(at.values, "rule_group.rules_source.stateless_rules_and_custom_actions.stateless_rule.rule_definition")
	actions := tf.list(rule, "actions")
	not "aws:drop" in actions
	not "aws:forward_to_sfe" in actions
	ranges := tf.list(rule, "match_attributes.destination.address_definition")
}

rules contains {"at": at, "allow": true, "targets": [tf.marker("assay does not read Suricata rules")]} if {
	some at in _rule_groups
	some text in values(at.values, ["rules", "rule_group.rules_source.rules_string"])
	not _only_drops(text)
}

_only_drops(text) if {
	is_string(text)
	not regex.match(`(?im)^\s*pass\s`, text)
}

# With no targets of its own, this speaks up only if the group itself is in doubt.
rules contains {"at": at, "allow": true, "targets": []} if some at in _rule_groups
