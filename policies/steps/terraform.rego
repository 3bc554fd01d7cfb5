# Steps about the Terraform resources of a type. An attribute is a dotted path through nested blocks, such as
# versioning.enabled. It may end in env[NAME], which is the value of the env block with that name.
package assay.steps

import data.assay.tf
import data.assay.verdict

of_type(type) := {concat("/", [source, id]): resource |
	some source, facts in input.terraform
	some id, resource in facts.resources[type]
}

resources(params) := of_type(params.type)

ask_type(params) := {"resources": [{"type": params.type, "attributes": []}]}

ask_attribute(params) := _ask_of(params.type, params.attribute)

_ask_of(type, attribute) := {"resources": [{"type": type, "attributes": [regex.replace(attribute, `\]$`, "].value")]}]}

# All the values at the attribute. A block whose name is unknown may be the one, and counts as an unknown value.
_values(resource, attribute) := [value | some block in tf.list(resource.values, path); some value in _if_named(block, name)] if {
	[[_, path, name]] := regex.find_all_string_submatch_n(`^(.+)\[(.+)\]$`, attribute, 1)
} else := tf.list(resource.values, attribute)

_if_named(block, name) := [tf.value(block, "name")] if tf.unknown(tf.value(block, "name"))

else := tf.list(block, "value") if tf.value(block, "name") == name

else := []

_placed(resource, found) := verdict.more(found, object.filter(resource, ["file", "line"]))

_undecided(cause) := verdict.unknown(cause, "Give assay the value, with var_files or vars, or name a plan or a state file.")

_each_fits(resource, params, expected) := _fitting(resource, _values(resource, params.attribute), params, expected)

# One block of several lacks the attribute. An env[NAME] need not be in every container.
_has_gap(resource, attribute) if {
	not endswith(attribute, "]")
	keys := split(attribute, ".")
	some i, key in keys
	some block in tf.list(resource.values, concat(".", array.slice(keys, 0, i)))
	tf.list(block, key) == []
}

# A value that does not fit fails, even beside one that is unknown.
_fitting(resource, values, params, expected) := _placed(resource, verdict.fail(expected, seen, "")) if {
	seen := _misfit(resource, values, params)
} else := _placed(resource, _undecided(doubt["$unknown"])) if {
	doubt := tf.doubt(values)
} else := _placed(resource, verdict.pass(expected))

_misfit(resource, values, params) := sprintf("%s is not set", [params.attribute]) if values == []

else := sprintf("%s is not set in every block", [params.attribute]) if _has_gap(resource, params.attribute)

else := sprintf("%s is %v", [params.attribute, [value | some value in values; not tf.doubt(value); not _fits(value, params)][0]])

_fits(value, params) if _is(value, params.value)

_fits(value, params) if {
	object.keys(params) & {"low", "high"} != set()
	in_bounds(tf.number(value), params)
}

_fits(value, params) if {
	object.keys(params) == {"type", "attribute"}
	not value in {"", {}}
}

_is(value, text) if value == text

_is(value, text) if {
	not is_string(value)
	json.marshal(value) == text
}

# METADATA
# title: every {type} has {attribute} set to {value}
# description: Where the attribute has several values, each must match. A provider's default does not count.
# custom:
#   params: {type: text, attribute: text, value: text}
#   population: resources
#   needs: [terraform]
#   asks: ask_attribute
#   example: Then every "google_storage_bucket" has "public_access_prevention" set to "enforced"
attribute_is(resource, params) := _each_fits(resource, params, sprintf("%s is %s", [params.attribute, params.value]))

# METADATA
# title: every {type} has {attribute} from {low} to {high}
# description: The attribute is a number, and both bounds are allowed.
# custom:
#   params: {type: text, attribute: text, low: number, high: number}
#   population: resources
#   needs: [terraform]
#   asks: ask_attribute
#   example: Then every "aws_db_instance" has "backup_retention_period" from 7 to 35
attribute_between(resource, params) := _each_fits(resource, params, expected) if {
	expected := sprintf("%s is from %v to %v", [params.attribute, params.low, params.high])
}

# METADATA
# title: every {type} has {attribute} set
# description: Any value that is not empty will do, and so will a reference to another resource. The value is recorded.
# custom:
#   params: {type: text, attribute: text}
#   population: resources
#   needs: [terraform]
#   asks: ask_attribute
#   example: Then every "google_monitoring_alert_policy" has "notification_channels" set
attribute_set(resource, params) := _fitting(resource, values, params, sprintf("%s is set", [params.attribute])) if {
	values := [_reference_or(value) | some value in _values(resource, params.attribute)]
}

_reference_or(value) := value["$ref"] if value["$ref"]

else := value

named_type(params) := {concat("/", ["terraform", params.type]): params.type}

# METADATA
# title: there is at least one {type}
# description: Terraform declares a resource of the type.
# custom:
#   params: {type: text}
#   population: named_type
#   needs: [terraform]
#   asks: ask_type
#   example: Then there is at least one "google_billing_budget"
type_exists(type, _) := verdict.pass(verdict.counted(n, type)) if {
	n := count([1 | some resource in of_type(type); not resource.uncertain])
	n > 0
} else := _undecided([resource.uncertain | some resource in of_type(type)][0]) if true

else := verdict.fail(concat(" ", ["at least one", type]), "there is none", "") if all_read

# Only then does the absence of a resource mean anything.
all_read if {
	count(input.terraform) > 0
	every name, _ in input.config.terraform {
		input.terraform[name].source.status == "complete"
	}
}
