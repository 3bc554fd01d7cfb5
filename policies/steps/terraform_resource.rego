# Steps about one Terraform resource, by its address.
package assay.steps

import data.assay.tf
import data.assay.verdict

# The type in an address such as module.api.google_cloud_run_v2_service.this["eu"].
_type_of(address) := array.reverse(split(tf.without_keys(address), "."))[1]

# An address without keys stands for all of its instances.
addressed(params) := {subject: resource |
	endings := {concat("", ["/", params.resource]), concat("", [":", params.resource])}
	some subject, resource in of_type(_type_of(params.resource))
	strings.any_suffix_match({subject, tf.without_keys(subject)}, endings)
}

ask_addressed(params) := _ask_of(_type_of(params.resource), params.attribute)

# METADATA
# title: the resource {resource} has {attribute} set to {value}
# description: For one resource, by its address. Without keys, an address stands for all of its instances.
# custom:
#   params: {resource: text, attribute: text, value: text}
#   population: addressed
#   needs: [terraform]
#   asks: ask_addressed
#   example: Then the resource "module.audit.google_storage_bucket.this" has "retention_policy.is_locked" set to "true"
resource_attribute_is(resource, params) := attribute_is(resource, params)

# The one known value of the attribute, as text.
_setting(resource, params) := _text(values[0]) if {
	values := _values(resource, params.attribute)
	count(values) == 1
	not tf.doubt(values)
}

_text(value) := value if is_string(value)

else := json.marshal(value)

_no_setting(resource, params) := _placed(resource, _undecided(sprintf("%s does not have one known value", [params.attribute]))) if {
	not _setting(resource, params)
}

_with_value(resource, params) := replace(params.query, "$value", literal(_setting(resource, params)))

ask_agreement(params) := object.union(ask_addressed(params), {"queries": [query |
	some resource in addressed(params)
	query := ask(params.database, "rows", _with_value(resource, params)).queries[0]
]})

# METADATA
# title: "with $value as {attribute} of {resource}, in {database} this query returns no rows:"
# description: Holds a value in Terraform against the database. $value becomes a quoted SQL literal.
# custom:
#   params: {attribute: text, resource: text, database: text, query: docstring}
#   population: addressed
#   needs: [terraform, postgres.answers]
#   asks: ask_agreement
#   example: |
#     Then with $value as "template.containers.env[CALLER]" of "google_cloud_run_v2_service.api", in "main" this query returns no rows:
#       """
#       SELECT 1 FROM public.audit_log WHERE created_at > now() - interval '1 day' AND caller <> $value
#       """
value_agrees(resource, params) := verdict.unknown("the query does not use $value", "Correct the step.") if {
	not contains(params.query, "$value")
} else := _no_setting(resource, params) if true

else := _placed(resource, none_found(params.database, _with_value(resource, params)))

ask_condition(params) := object.union(ask_addressed(params), ask_pattern(params))

# METADATA
# title: once {attribute} of {resource} is {value}, the file {path} lacks {pattern}
# description: For code that has to go when a setting is switched.
# custom:
#   params: {attribute: text, resource: text, value: text, path: text, pattern: text}
#   population: addressed
#   needs: [terraform]
#   asks: ask_condition
#   example: Then once "template.containers.env[CALLER]" of "google_cloud_run_v2_service.api" is "emitter", the file "src/sweep.ts" lacks "writeAuditRow"
lacks_once_set(resource, params) := _no_setting(resource, params) if _no_setting(resource, params)

else := matched(params, false) if _setting(resource, params) == params.value

else := verdict.pass(sprintf("%s is still %s", [params.attribute, setting])) if {
	setting := _setting(resource, params)
	setting != params.value
}
