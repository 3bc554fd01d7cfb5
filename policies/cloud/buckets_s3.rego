# Amazon S3.
package assay.buckets

import data.assay.spans
import data.assay.tf

_s3(rules, inputs, worst) := object.union(always, {"old versions": max([current + old, lock]) | _versioned(inputs, worst)}) if {
	whole := [rule |
		some rule in rules
		_helps(array.concat(tf.list(rule, "status"), tf.list(rule, "enabled"))[0], {"enabled", "true"}, worst)
		not _narrowed(object.filter(rule, ["prefix", "tags", "filter"]), worst)
	]
	current := _s3_deadline(whole, ["expiration.days"], worst)
	keeps_none := [rule |
		some rule in whole
		_helps(tf.value(rule, "noncurrent_version_expiration.newer_noncurrent_versions"), {"", "0"}, worst)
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
