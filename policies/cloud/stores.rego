# The data stores of every Terraform source, and the classes of the data in each.
#
# A member is {store, place}. The store holds all that a verdict rests on, and neither its name nor its place in the
# code. Functions are memoised, so stores that are set up alike are judged once.
package assay.stores

import data.assay.settings
import data.assay.tf

_clouds := [data.cloud.aws, data.cloud.google, data.cloud.azure]

# What is known of each type of store.
specs := object.union(
	{type: object.union(object.filter(cloud.defaults, ["tags", "provider_tags", "home"]), {"kind": "undescribed"}) |
		some cloud in _clouds
		some type in cloud.undescribed
		not cloud.types[type]
	},
	{type: object.union(object.remove(cloud.defaults, spec), spec) | some cloud in _clouds; some type, spec in cloud.types},
)

# Every store, and every other type that was seen, by subject.
population[concat("/", [source, id])] := member if {
	some source, _ in input.terraform
	some id, member in within([source, "resources"])
}

population[concat("/", [source, type])] := {"store": {"other": type, "blocks": blocks}, "place": {}} if {
	some source, facts in input.terraform
	some type, blocks in facts.types
	not specs[type]
	not type in _companion_types
}

_companion_types := {companion.type | some spec in specs; some companion in _companions(spec)}

_companions(spec) := {node.companion | walk(spec, [_, node])} | {spec.covers | spec.covers}

# The members of a scope, by id. A store that others' data reaches has their claims as `inherited`, by kind of flow.
within(scope) := _alone(scope) if _edges(scope) == []

else := object.union(_alone(scope), {id: {"store": {"inherited": inherited}} |
	some id, _ in _origins(scope, "all")
	_alone(scope)[id]
	inherited := {kind: _inherited(scope, kind, id) | some kind, _ in _flows}
})

_alone(scope) := {id: {"store": store, "place": object.filter(handle.resource, ["file", "line"])} |
	some type, _ in input.terraform[scope[0]][scope[1]]
	spec := specs[type]
	present := [[companion.type, companion.by, split(companion.by, "|")] |
		some companion in _companions(spec)
		input.terraform[scope[0]][scope[1]][companion.type]
	]
	unread := {name | some name in tf.names(type)} - {split(node[field], ".")[0] | walk(spec, [_, node]); some field in ["path", "each"]}
	some id, handle in tf.resources(scope, type)
	linked := {other: [object.remove(values, attributes) | some values in tf.companions(handle, other, by)] |
		some [other, by, attributes] in present
	}
	other_tags := {[spec.tags, key] | some key, _ in handle.values[spec.tags]; is_string(key); not regex.match(_telling, key)}
	store := {
		"scope": scope, "root": handle.root, "type": type, "linked": linked,
		"values": json.remove(handle.values, unread | other_tags),
		"resource": object.filter(handle.resource, ["provider", "uncertain"]),
		"attested": [age | input.config.terraform[scope[0]].application_expiry; age := _attested(scope[0], id)],
		"policy_of": {id | [[handle.values], linked[_]][_][_].policy},
	}
}

_class_tag := `^(?i)data[-_ ]?class$`

_telling := concat("|", [_class_tag, `^\$`])

# An address without keys covers all of its instances.
_attested(source, id) := age if age := input.config.terraform[source].application_expiry[id]

else := input.config.terraform[source].application_expiry[regex.replace(id, `\[[^\]]*\]`, "")]

# The name of a store's own class, or a marker. One with "$open" stands for a class that may be any of those declared.
claim(store) := own if own := _tagged(store)

else := inherited if inherited := _tagged(parent(store))

else := _open(link) if {
	link := tf.links(store.values, specs[store.type].parent.path)[0]
	link["$unknown"]
	not parent(store)
} else := name if name := input.config.terraform[store.scope[0]].class

else := {"$unknown": "it has no class", "$remedy": "Give it a data_class tag or label, or set class in the terraform block."}

_tagged(store) := own if own := _tag(tf.value(store.values, specs[store.type].tags))

else := _tag(store.resource.provider[specs[store.type].provider_tags])

_tag(tags) := _open(tags) if tags["$unknown"]

else := _class([found | some key, found in tags; is_string(key); regex.match(_class_tag, key)])

_class(found) := _open(found[0]) if found[0]["$unknown"]

else := {"$unknown": "its data_class tags disagree", "$remedy": "Keep one of them."} if count({tag | some tag in found}) > 1

else := found[0] if input.config.classes[found[0]]

else := name if name := [name | some name, _ in input.config.classes; lower(name) == tf.text(found[0])][0]

else := {"$unknown": sprintf("its data_class, %v, is not declared", [found[0]]), "$remedy": "Declare that class, or correct the tag."}

_open(marker) := {"$unknown": concat("", ["its class is not known: ", marker["$unknown"]]), "$open": true}

parent(store) := _alone(store.scope)[_linked(store, specs[store.type].parent)[0]].store

_linked(store, link) := [id | some written in tf.links(store.values, link.path); some id in tf.targets(store, written, link.type)]

# A store's own claim, and those of all whose data reaches it by one kind of flow.
claims(store, kind) := {claim(store)} | object.get(store, ["inherited", kind], set())

# Data goes to a copy, and lies in a parent. Only a parent that is a holder also decides how long it is kept.
_flows := {"all": {"copy", "holder", "parent"}, "kept": {"copy", "holder"}, "upward": {"holder", "parent"}}

_inherited(scope, kind, id) := known | {node | some node in reached; node["$open"]} if {
	reached := graph.reachable(_origins(scope, kind), [id])
	known := {claim(_alone(scope)[node].store) | some node in reached}
}

_origins(scope, kind) := object.union({edge[1]: set() | some edge in edges}, {to: object.keys(from) | some to, from in grouped}) if {
	edges := [edge | some edge in _edges(scope); edge[0] in _flows[kind]]
	grouped := object.union_n([{edge[2]: {edge[1]: true}} | some edge in edges])
}

# [flow, from, to], where an end is a store's id, a group that shares its data, or the marker of an origin that is not known.
_edges(scope) := [[edge[0], object.get(edge[1], "from", id), object.get(edge[1], "to", id)] |
	some id, member in _alone(scope)
	some edge in _edges_of(member.store)
]

_edges_of(store) := array.flatten([copies, originals, parents, peers, covered]) if {
	spec := specs[store.type]
	copies := [["copy", {"to": id}] | some sent in destinations(store); some id in sent.ids]
	originals := [["copy", {"from": id}] |
		some link in tf.links(store.values, spec.copy_of.path)
		some id in _origin(store, link, [spec.copy_of.type])
	]
	parents := [[object.get(spec.parent, "flow", "parent"), {"to": id}] | some id in _linked(store, spec.parent)]
	peers := [["copy", ends] | some link in tf.list(store.values, spec.peers); some ends in _peers(store, link)]
	covered := [["copy", {"from": id}] |
		some link in tf.list(store.linked[spec.covers.type][_], spec.covers.path)
		some id in _origin(store, link, [type | some type, _ in input.terraform[store.scope[0]][store.scope[1]]; specs[type]])
	]
}

# The members of a group share their data. One whose group is not known may share it with any member of any group.
_peers(store, link) := [{"from": group}, {"to": group}, {"from": [store.root]}] if {
	name := object.get({"link": link}, ["link", "$ref"], link)
	is_string(name)
	group := [store.root, name]
} else := [{"from": _open(link)}, {"from": _open(link), "to": [store.root]}]

_origin(store, link, types) := ids if {
	ids := {id | some type in types; some id in tf.targets(store, link, type)}
	count(ids) > 0
} else := {_open(link) | link["$unknown"]}

# Where a store sends its data: {reading, link, ids}. With no ids, the destination is not in this source.
destinations(store) := [{"reading": reading, "link": link, "ids": ids} |
	some reading in specs[store.type].sends
	some link in settings.read(store, reading)
	ids := {id | some type in reading.to; some id in tf.targets(store, link, type)}
]

# Those that are not, where that leaves the topic open.
strays(store, topic) := [sent |
	some sent in destinations(store)
	count(sent.ids) == 0
	topic in object.get(sent.reading, "matters", [topic])
]

# The plan that records what the topics need, and what classes do.
asks(topics) := {"resources": [{"type": type, "attributes": object.keys(attributes)} | some type, attributes in grouped]} if {
	grouped := object.union_n([{need[0]: {need[1]: true}} |
		some topic in array.concat(topics, ["class"])
		some need in _needs(topic)
	])
}

_needs(topic) := {need | some type, spec in specs; some need in _class_needs(type, spec)} if topic == "class"

else := {need | some type, spec in specs; some reading in readings(spec[topic]); some need in settings.needs(type, reading)}

_class_needs(type, spec) := union({
	{[type, spec.tags]} | {[type, spec.peers] | spec.peers},
	{need | link := spec[{"parent", "copy_of"}[_]]; some need in settings.link_needs(type, link.path, link.type)},
	{need | some need in settings.needs(type, {"companion": spec.covers, "path": spec.covers.path})},
	{need | some reading in spec[{"sends", "skip"}[_]]; some need in settings.needs(type, reading)},
	{[type, name] | some name in tf.names(type)},
})

# The readings in one field of a spec, whatever its shape.
readings(field) := array.concat(field, [reading.plus | some reading in field]) if is_array(field)

else := [field] if field.path

else := [reading | some group in field; is_array(group); some reading in group]
