# Linking the resources that make up one thing. A link is the value by which one names another.
package assay.tf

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
	ids := _bearers(from.scope, from.root, type, _key(link))
} else := ids if {
	# The id of a bucket's companion is the bucket's name, and modules pass it on to order their steps.
	type == "aws_s3_bucket"
	link["$attr"] in {"id", "bucket"}
	bucket := [found.values.bucket | found := input.terraform[from.scope[0]][from.scope[1]][_][link["$ref"]]][0]
	ids := _bearers(from.scope, from.root, type, _key(bucket))
} else := set()

_bearers(scope, root, type, key) := object.keys(ids) if ids := _named[[scope, type]][key][root]

else := {id | some id, _ in roots[_]} if {
	type in data.cloud.names.worldwide
	roots := _named[[scope, type]][key]
}

# Ids by key and by root. A rule with a key is built only for the keys that are asked for, and is then kept.
_named[[[source, side], type]] := object.union_n([{key: {root: {id: true}}} |
	attributes := _whole_names(type)
	some id, resource in input.terraform[source][side][type]
	root := object.get(resource, "root", "")
	keys := [_key(name) | some name in object.filter(resource.values, attributes); name != ""]
	some key in array.flatten([keys, _reference(id), [_path(type, id, resource.values) | data.cloud.names.collections[type]]])
]) if {
	some side in ["resources", "state"]
	some source, type
	input.terraform[source][side][type]
}

# How Google names a resource, as in projects/P/topics/T.
_path(type, id, values) := concat("/", ["projects", project, data.cloud.names.collections[type], _key(values[names(type)[0]])]) if {
	project := _key(object.get(values, "project", {"$ref": id, "$attr": "project"}))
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

# The values of the resources of a type whose attribute `by` names the owner, a handle.
companions(owner, type, by) := [values |
	some values, _ in belongings(owner.scope, owner.type, {{"type": type, "by": by}})[owner.id][type]
]

# The companions, of some kinds {type, by}, of every resource of a type: {ID: {TYPE: {VALUES: true}}}. The values lack
# the link, so that those of two owners can be equal. A companion that may or may not exist, or may or may not be the
# owner's, is a marker, so that it leads neither to a pass nor to a fail.
belongings(scope, type, kinds) := object.union_n(array.flatten([entries |
	some kind in kinds
	input.terraform[scope[0]][scope[1]][kind.type]
	some entries in _entries(scope, type, kind)
]))

# The ids of the companions of a kind that are not known to belong to any resource of the type.
unattached(scope, type, kind) := {tie.id | some tie in _ties(scope, type, kind); count(tie.owners) == 0}

_entries(scope, type, kind) := [direct, named, possible] if {
	direct := [entry | some entry in _direct(scope, type, kind)]
	ties := _ties(scope, type, kind)
	named := [{owner: {kind.type: {tie.values: true}}} | some tie in ties; some owner in tie.owners]
	open := object.union_n([{tie.root: _open(scope, type, tie)} | some tie in ties; count(tie.owners) == 0])
	possible := [{id: {kind.type: {_possible(owner, kind.type, open[owner.root]): true}}} |
		open != {}
		some id, owner in resources(scope, type)
	]
}

# Most companions refer straight to their owner.
_direct(scope, type, kind) := {id: {owner: {companion_type: {object.remove(resource.values, [by]): true}}} |
	{"type": companion_type, "by": by} := kind
	owners := input.terraform[scope[0]][scope[1]][type]
	some id, resource in input.terraform[scope[0]][scope[1]][companion_type]
	owner := resource.values[by]["$ref"]
	owners[owner]
	not resource.uncertain
}

# Each link of the other companions, with the owners that it names.
_ties(scope, type, kind) := [{"id": id, "root": root, "link": link, "owners": owners, "values": values} |
	some id, resource in object.remove(input.terraform[scope[0]][scope[1]][kind.type], _direct(scope, type, kind))
	root := object.get(resource, "root", "")
	some link in _or_unwritten([written | some written in links(resource.values, kind.by)])
	owners := targets({"scope": scope, "root": root}, link, type)
	values := _sure(id, resource, kind, count(owners))
]

_or_unwritten(written) := written if written != []

else := [marker("it names none")]

_sure(id, resource, kind, owners) := marker(sprintf("%s may or may not exist: %s", [id, resource.uncertain])) if resource.uncertain

else := _uncertain(kind.type) if owners > 1

else := object.remove(object.get(resource, "values", {}), split(kind.by, "|"))

# What a link that led nowhere may still mean: the owners of one name, none, or any.
_open(scope, type, tie) := {"named": {regex.replace(lower(tie.link), `^.*[/:]`, ""): true}} if {
	is_string(tie.link)
	not contains(tie.link, "*")
} else := {} if {
	tie.link["$attr"] in {"id", "arn"}
	some other, found in input.terraform[scope[0]][scope[1]]
	found[tie.link["$ref"]]
	not startswith(other, type)
} else := {"any": sprintf("%s: %s", [tie.id, object.get(tie, ["link", "$unknown"], "it selects by a pattern")])}

# A name that matched nothing may still be that of an owner whose own name, or whose id, is not known.
_possible(owner, type, open) := marker(concat(" ", ["it is not known which resource is meant by", open.any])) if open.any

else := _uncertain(type) if {
	open.named
	owner.values[names(owner.type)[0]]["$unknown"]
} else := _uncertain(type) if {
	not is_string(object.get(owner.values, "id", null))
	open.named[text(owner.values[names(owner.type)[0]])]
}

_uncertain(type) := marker(sprintf("a resource of type %s may or may not belong to it", [type]))
