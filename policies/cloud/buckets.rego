# How long the lifecycle rules of S3, Cloud Storage and Azure Blob Storage keep each kind of copy.
#
# Each model gives {copy: seconds} twice: with every unknown at its worst, and at its best. The truth lies between.
package assay.buckets

import data.assay.spans
import data.assay.tf

lifetimes(model, inputs) := found if {
	worst := _kept(model, inputs, true)
	best := _best(model, inputs, worst)
	found := [{"copy": copy, "most": most, "least": least, "doubt": _doubt(inputs, copy, most - least), "remedy": _remedies[model]} |
		some copy, most in worst
		least := object.get(best, copy, 0)
	]
}

_best(model, inputs, worst) := worst if {
	max({span | some span in worst}) < spans.forever
	not contains(json.marshal(inputs), "$unknown")
} else := _kept(model, inputs, false)

_doubt(inputs, copy, spread) := null if spread == 0

else := known if known := tf.doubt(inputs)

else := {
	"$unknown": "no rule deletes them, and a blob that has any is not deleted either",
	"$remedy": "Add a snapshot action with delete_after_days_since_creation_greater_than to a rule without a filter.",
} if copy == "snapshots"

else := tf.marker("a period in its rules is not a number")

_remedies := {
	"s3": concat(" ", [
		"In one lifecycle configuration, give enabled rules without a filter expiration.days, abort_incomplete_multipart_upload and,",
		"if it is versioned, noncurrent_version_expiration. The two expirations add up, and S3 rounds each up by a day.",
	]),
	"gcs": "Add Delete rules on age alone, and for noncurrent versions. Soft delete adds its period, which is 7 days unless set.",
	"blob": "In one management policy, delete block blobs, snapshots and versions without a filter. Soft delete adds its period.",
}

# Of several configurations for one bucket, any may be the last that was applied.
_kept(model, inputs, worst) := _gcs(inputs, worst) if model == "gcs"

else := {copy: max({other[copy] | some other in each}) | some one in each; some copy, _ in one} if {
	each := [_configured(model, rules, inputs, worst) | some rules in _at_least_one(inputs.rules)]
}

_at_least_one(configurations) := [[]] if configurations == []

else := configurations

_configured(model, rules, inputs, worst) := _s3(rules, inputs, worst) if model == "s3"

else := _blob(rules, inputs, worst)

_versioned(inputs, worst) if {
	some status in inputs.versioning
	_maybe(status, {"true", "enabled", "suspended"}, worst)
}

# Whether a value is one of the texts; `otherwise` if it is not known.
_maybe(found, texts, otherwise) := known if known := tf.text(found) in texts

else := otherwise

_seconds(found, unit, worst) := known if known := spans.seconds(found, unit)

else := spans.forever if worst

else := 0

_longest(values, unit, worst) := max({0} | {_seconds(found, unit, worst) | some found in values})

_soonest(deadlines) := min({spans.forever} | deadlines)

# Whether any of the conditions, by name, keeps a rule from covering everything.
_narrowed(conditions, worst) if {
	conditions != {}
	walk(conditions, [path, found])
	_narrows(path, found, worst)
}

_narrows(path, found, worst) := worst if found["$unknown"]

else := false if startswith(sprintf("%v", [path[_]]), "$")

else if path[count(path) - 2] == "tags"

else := false if type_name(found) in {"object", "array"}

else := found != "" if regex.match(`prefix|suffix`, sprintf("%v", [path]))

else := (tf.text(found) in {"", "0", "false"}) == false

_s3(rules, inputs, worst) := object.union(always, {"old versions": max([current + old, lock]) | _versioned(inputs, worst)}) if {
	whole := [rule |
		some rule in rules
		_maybe(array.concat(tf.list(rule, "status"), tf.list(rule, "enabled"))[0], {"enabled", "true"}, worst == false)
		not _narrowed(object.filter(rule, ["prefix", "tags", "filter"]), worst)
	]
	current := _s3_deadline(whole, ["expiration.days"], worst)
	keeps_none := [rule |
		some rule in whole
		_maybe(tf.value(rule, "noncurrent_version_expiration.newer_noncurrent_versions"), {"", "0"}, worst == false)
	]
	old := _s3_deadline(keeps_none, ["noncurrent_version_expiration.noncurrent_days", "noncurrent_version_expiration.days"], worst)
	lock := max({0} | {_longest(tf.list(retention, unit), unit, worst) | some retention in inputs.lock; some unit in ["days", "years"]})
	uploads := ["abort_incomplete_multipart_upload.days_after_initiation", "abort_incomplete_multipart_upload_days"]
	always := {"objects": max([current, lock]), "unfinished uploads": _s3_deadline(whole, uploads, worst)}
}

# S3 rounds each deadline up to midnight, and a state has zero for a period that is not set.
_s3_deadline(rules, paths, worst) := _soonest({(_seconds(days, "days", worst) + spans.day) |
	some rule in rules
	some path in paths
	some days in tf.list(rule, path)
	_maybe(days, {"0", ""}, false) == false
})

_gcs(inputs, worst) := _delayed(kept, _longest(inputs.lock, "seconds", worst), _longest(inputs.soft_delete, "seconds", worst)) if {
	rules := [_gcs_condition(condition, worst) |
		some rule in inputs.rules
		_maybe(tf.value(rule, "action.type"), {"delete"}, worst == false)
		some condition in tf.list(rule, "condition")
	]
	live := _soonest({rule.age | some rule in rules; rule.live})

	# Age counts from creation, and the noncurrent period from the deletion of the live object at the latest.
	old := _soonest({max([rule.age, live + rule.noncurrent]) | some rule in rules; rule.archived})
	kept := object.union({"objects": live}, {"old versions": old | _versioned(inputs, worst)})
}

# A lock holds a deletion back, and soft delete keeps what was deleted.
_delayed(kept, lock, soft) := {copy: (max([span, lock]) + soft) | some copy, span in kept}

_gcs_timing := {
	"age", "with_state", "days_since_noncurrent_time", "no_age",
	"send_age_if_zero", "send_days_since_noncurrent_time_if_zero", "send_num_newer_versions_if_zero",
}

# Undefined for a condition that some objects never meet, or that is left empty because the provider drops a zero.
_gcs_condition(condition, worst) := {
	"age": _longest(tf.list(condition, "age"), "days", worst),
	"noncurrent": _longest(tf.list(condition, "days_since_noncurrent_time"), "days", worst),
	"live": {_maybe(state, {"", "any", "live"}, worst == false), only_noncurrent == false} == {true},
	"archived": _maybe(state, {"", "any", "archived"}, worst == false),
} if {
	not _narrowed(object.remove(condition, _gcs_timing), worst)
	state := tf.value(condition, "with_state")
	only_noncurrent := _gcs_sent(condition, "days_since_noncurrent_time", worst)

	# Before version 6 of the provider, no_age drops the age whatever it is.
	aged := {_gcs_sent(condition, "age", worst == false), _maybe(tf.value(condition, "no_age"), {"", "false"}, worst == false)}
	true in {
		aged == {true}, _gcs_sent(condition, "days_since_noncurrent_time", worst == false),
		_maybe(state, {"live", "archived"}, worst == false),
	}
}

_gcs_sent(condition, name, otherwise) if _maybe(tf.value(condition, name), {"", "0"}, otherwise == false) == false

else := _maybe(tf.value(condition, concat("", ["send_", name, "_if_zero"])), {"true"}, otherwise)

_blob(rules, inputs, worst) := _delayed(kept, _longest(inputs.lock, "days", worst), _longest(inputs.soft_delete, "days", worst)) if {
	actions := [action |
		some rule in rules
		_maybe(tf.value(rule, "enabled"), {"true"}, worst == false)
		some filter in _blob_filters(rule)
		_maybe(tf.list(filter, "blob_types")[_], {"blockblob"}, worst == false)
		not _narrowed(object.remove(filter, ["blob_types"]), worst)
		some action in tf.list(rule, "actions")
	]

	# A rule on the last access is no bound, since each read renews it.
	modified := _blob_deadlines(actions, "base_blob.delete_after_days_since_modification_greater_than", worst)
	base := _soonest(modified | _blob_deadlines(actions, "base_blob.delete_after_days_since_creation_greater_than", worst))
	old := _soonest(_blob_deadlines(actions, "version.delete_after_days_since_creation", worst))
	versions := {"old versions": max([base, old]) | _versioned(inputs, worst)}

	snapshots := {"snapshots": _soonest(_blob_deadlines(actions, "snapshot.delete_after_days_since_creation_greater_than", worst)) |
		_has_snapshots(rules, inputs, worst)
	}
	kept := object.union_n([{"blobs": base}, versions, snapshots])
}

# A rule about snapshots shows that there are some. Without one there may be, except in a hierarchical namespace.
_has_snapshots(rules, inputs, worst) if {
	some block in tf.list(rules[_], "actions.snapshot")
	not block["$unknown"]
} else if {
	worst
	_maybe(inputs.hierarchical[0], {"true"}, false) == false
}

_blob_filters(rule) := filters if {
	filters := tf.list(rule, "filters")
	filters != []
} else := [{"blob_types": ["blockBlob"]}]

# -1 is a period that is not set, and 0 a real one.
_blob_deadlines(actions, path, worst) := {_seconds(days, "days", worst) |
	some action in actions
	some days in tf.list(action, path)
	_maybe(days, {"-1", ""}, false) == false
}
