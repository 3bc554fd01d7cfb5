# Reading Terraform values, and linking the resources that make up one thing.
#
# A value is known, absent (null), or a marker: an object whose "$unknown" gives the cause. Whatever is read from
# a marker is that marker, so a rule that compares only text(v) or number(v) cannot pass on an unknown.
#
# A scope is [SOURCE, "resources"] or [SOURCE, "state"]. A handle has scope, type, id, root, values and resource.
package assay.tf

unknown(found) if found["$unknown"]

marker(cause) := {"$unknown": cause}

# All the values at a dotted path of up to five names, through blocks and lists. Absent ones are left out.
list(node, path) := _items(node, path) if not contains(path, ".")

else := _below(_items(node, keys[0]), keys) if keys := split(path, ".")

# The first of them, or null.
value(node, path) := found if found := list(node, path)[0]

else := null

_items(node, key) := node[key] if is_array(node[key])

else := [found] if found := node[key]

else := [node] if node["$unknown"]

else := []

_below(nodes, keys) := [] if nodes == []

else := _step(nodes, keys, 1) if count(keys) == 2

else := _step(_step(_step(_step(nodes, keys, 1), keys, 2), keys, 3), keys, 4) if count(keys) <= 5

_step(nodes, keys, i) := nodes if i >= count(keys)

else := [child | some node in nodes; some child in _items(node, keys[i])]

# A value as lower-case text, so that true equals "true" and 90 "90". It is "" if absent, and undefined if unknown.
text(found) := lower(found) if is_string(found)

else := "" if found == null

else := json.marshal(found) if not found["$unknown"]

# Undefined unless the value is a number, or the text of one.
number(found) := found if is_number(found)

else := to_number(found) if {
	is_string(found)
	regex.match(`^-?(0|[1-9]\d{0,17})(\.\d+)?$`, found)
}

# JSON text as a value, which may be or hold markers.
document(found) := known if known := found["$json"]

else := json.unmarshal(found) if {
	is_string(found)
	json.is_valid(found)
} else := marker("the text is not valid JSON") if is_string(found)

else := found

# The first marker at any depth. Undefined if all is known.
doubt(found) := [node | walk(found, [_, node]); node["$unknown"]][0]

# The handles of one type, by id.
resources(scope, type) := {id: handle |
	some id, resource in input.terraform[scope[0]][scope[1]][type]
	handle := {
		"scope": scope, "type": type, "id": id, "resource": resource,
		"root": object.get(resource, "root", ""), "values": object.get(resource, "values", {}),
	}
}

# The attributes by which others name a resource of the type. Ask for them wherever it is the target of a link.
names(type) := array.concat(_whole_names(type), ["project" | data.cloud.names.collections[type]])

_whole_names(type) := [object.get(data.cloud.names.attributes, type, "name"), "id", "arn", "key_id", "resource_manager_id"]

# The values of a link that may be written in either of several attributes, "a|b".
links(values, paths) := [link | some path in split(paths, "|"); some link in list(values, path)]

# The ids of the resources of a type that `link`, one of the values of `from`, names. Empty if none is known to be meant.
targets(from, link, type) := {id} if {
	id := link["$ref"]
	input.terraform[from.scope[0]][from.scope[1]][type][id]
} else := ids if {
	ids := object.keys(_named(from.scope, type)[from.root][_key(link)])
} else := ids if {
	# The id of a bucket's companion is the bucket's name, and modules pass it on to order their steps.
	type == "aws_s3_bucket"
	link["$attr"] in {"id", "bucket"}
	bucket := [found.values.bucket | found := input.terraform[from.scope[0]][from.scope[1]][_][link["$ref"]]][0]
	ids := object.keys(_named(from.scope, type)[from.root][_key(bucket)])
} else := set()

# Functions are memoised, so each index is built once, and only if it is used.
_named(scope, type) := object.union_n([{handle.root: {key: {id: true}}} |
	some id, handle in resources(scope, type)
	some key in union({{_key(handle.values[attribute]) | some attribute in _whole_names(type)}, {_reference(id)}, _paths(handle)}) - {""}
])

# The paths by which Google names a resource, as in projects/P/topics/T.
_paths(handle) := {concat("/", ["projects", project, collection, _key(handle.values[names(handle.type)[0]])]) |
	collection := data.cloud.names.collections[handle.type]
	project := _key(object.get(handle.values, "project", {"$ref": handle.id, "$attr": "project"}))
}

# What two values share when they name the same thing. Undefined if that cannot be told.
_key(name) := regex.replace(lower(name), data.cloud.names.affixes, "") if is_string(name)

else := _part(name) if name["$ref"]

else := regex.replace(concat("", keys), data.cloud.names.affixes, "") if {
	keys := [_part(part) | some part in name["$parts"]]
	count(keys) == count(name["$parts"])
}

_part(part) := lower(part) if is_string(part)

else := _reference(part["$ref"]) if part["$attr"] in {"id", "arn", "name", "bucket"}

else := _reference(concat(".", [part["$ref"], part["$attr"]]))

_reference(id) := concat("", ["${", id, "}"])

# The values of the resources of a type whose attribute `by` names the owner. One that may or may not exist, or
# may or may not be the owner's, is a marker, so that it leads neither to a pass nor to a fail.
companions(owner, type, by) := [] if not input.terraform[owner.scope[0]][owner.scope[1]][type]

else := [found[0] | some found in index.owned[owner.id]] if {
	index := _links(owner.scope, type, by, owner.type)
	not index.open[owner.root]
} else := array.concat(owned, _possible(owner, type, by)) if {
	owned := [found[0] | some found in _links(owner.scope, type, by, owner.type).owned[owner.id]]
}

_existing(resource, id) := marker(sprintf("%s may or may not exist: %s", [id, resource.uncertain])) if resource.uncertain

else := object.get(resource, "values", {})

_links(scope, type, by, owner_type) := object.union_n([entry |
	some id, resource in input.terraform[scope[0]][scope[1]][type]
	some entry in _entries_of(scope, id, resource, [type, by, owner_type])
])

# Most companions refer straight to their owner.
_entries_of(scope, id, resource, link) := [{"owned": {owner: {id: [resource.values]}}}] if {
	owner := resource.values[link[1]]["$ref"]
	input.terraform[scope[0]][scope[1]][link[2]][owner]
	not resource.uncertain
} else := [entry |
	companion := resources(scope, link[0])[id]
	some written in _or_unwritten(links(companion.values, link[1]))
	some entry in _entries(companion, written, link[2])
]

_or_unwritten(written) := written if written != []

else := [marker("it names none")]

_entries(companion, link, owner_type) := [{"owned": {id: {companion.id: [_existing(companion.resource, companion.id)]}}} | some id in ids] if {
	ids := targets(companion, link, owner_type)
	count(ids) == 1
} else := [{"open": {companion.root: {"named": {regex.replace(lower(link), `^.*[/:]`, ""): true}}}}] if {
	is_string(link)
	not contains(link, "*")
} else := [] if {
	link["$attr"] in {"id", "arn"}
	some type, found in input.terraform[companion.scope[0]][companion.scope[1]]
	found[link["$ref"]]
	not startswith(type, owner_type)
} else := [{"open": {companion.root: {"any": sprintf("%s: %s", [companion.id, cause])}}}] if {
	cause := object.get({"link": link}, ["link", "$unknown"], "it selects by a pattern")
}

_possible(owner, type, by) := [marker(concat(" ", ["it is not known which resource is meant by", cause]))] if {
	cause := _links(owner.scope, type, by, owner.type).open[owner.root].any
} else := [marker(sprintf("a resource of type %s may or may not belong to it", [type]))] if {
	_may_be_named(owner, type, by, owner.values[names(owner.type)[0]])
} else := []

# A name that matched nothing may still be that of an owner whose own name, or whose id, is not known.
_may_be_named(_, _, _, name) if name["$unknown"]

_may_be_named(owner, type, by, name) if {
	not is_string(object.get(owner.values, "id", null))
	_links(owner.scope, type, by, owner.type).open[owner.root].named[text(name)]
}
