# The data stores of every Terraform source, and the classes of the data in each.
package assay.stores

import data.assay.settings
import data.assay.tf

_clouds := [data.cloud.aws, data.cloud.google, data.cloud.azure]

# What is known of each type of store.
specs := object.union(
	{type: object.union(object.filter(cloud.defaults, ["tags", "provider_tags"]), {"kind": "undescribed"}) |
		some cloud in _clouds
		some type in cloud.undescribed
		not cloud.types[type]
	},
	{type: object.union(object.remove(cloud.defaults, spec), spec) | some cloud in _clouds; some type, spec in cloud.types},
)

# Every store, and every other type that was seen, by subject.
population[concat("/", [source, id])] := store if {
	some source, _ in input.terraform
	some id, store in within([source, "resources"])
}

population[concat("/", [source, type])] := {"other": type, "blocks": blocks} if {
	some source, facts in input.terraform
	some type, blocks in facts.types
	not specs[type]
	not type in _companion_types
}

_companion_types := {type | walk(_clouds[_].types, [path, type]); path[count(path) - 1] == "type"}

# The stores of a scope by id: handles, each with its own claim. A claim is the name of a class, or a marker.
# One with "$open" stands for a class that may be any of those declared.
within(scope) := {id: object.union(handle, {"claim": _claim(handle)}) |
	some type, _ in input.terraform[scope[0]][scope[1]]
	specs[type]
	some id, handle in tf.resources(scope, type)
}

_claim(store) := known if known := _tagged(store)

else := known if known := _tagged(parent(store))

else := _open(link) if {
	some link in array.slice(tf.links(store.values, specs[store.type].parent.path), 0, 1)
	link["$unknown"]
	not parent(store)
} else := known if known := input.config.terraform[store.scope[0]].class

else := {"$unknown": "it has no class", "$remedy": "Give it a data_class tag or label, or set class in the terraform block."}

_tagged(store) := known if known := _tag(tf.value(store.values, specs[store.type].tags))

else := _tag(store.resource.provider[specs[store.type].provider_tags])

_tag(tags) := _open(tags) if tags["$unknown"]

else := _class([found | some key, found in tags; regex.match(`^(?i)data[-_ ]?class$`, key)])

_class(found) := _open(found[0]) if found[0]["$unknown"]

else := {"$unknown": "its data_class tags disagree", "$remedy": "Keep one of them."} if count({tag | some tag in found}) > 1

else := found[0] if input.config.classes[found[0]]

else := known if known := [name | some name, _ in input.config.classes; lower(name) == tf.text(found[0])][0]

else := {"$unknown": sprintf("its data_class, %v, is not declared", [found[0]]), "$remedy": "Declare that class, or correct the tag."}

_open(marker) := {"$unknown": concat("", ["its class is not known: ", marker["$unknown"]]), "$open": true}

parent(store) := tf.resources(store.scope, link.type)[id] if {
	link := specs[store.type].parent
	id := _linked(store, link)[0]
}

_linked(store, link) := [id | some written in tf.links(store.values, link.path); some id in tf.targets(store, written, link.type)]

# A store's own claim, and those of all whose data reaches it by the given kinds of flow.
claims(store, flows) := {store.claim} if not _origins(store.scope, flows)[store.id]

else := {within(store.scope)[id].claim | some id in reached} | {node | some node in reached; is_object(node)} if {
	reached := graph.reachable(_origins(store.scope, flows), [store.id])
}

_origins(scope, flows) := object.union({edge[1]: set() | some edge in edges}, {to: object.keys(from) | some to, from in grouped}) if {
	edges := [edge | some edge in _edges(scope); edge[0] in flows]
	grouped := object.union_n([{edge[2]: {edge[1]: true}} | some edge in edges])
}

# [flow, from, to], where from is a store's id, a group that shares its data, or the marker of an origin that is not known.
_edges(scope) := [edge |
	some type, _ in input.terraform[scope[0]][scope[1]]
	spec := specs[type]
	object.filter(spec, ["sends", "copy_of", "parent", "peers", "covers"]) != {}
	some store in tf.resources(scope, type)
	some edge in _edges_of(store, spec)
]

_edges_of(store, spec) := array.flatten([
	[["copy", store.id, id] | some sent in destinations(store); some id in sent.ids],
	[["copy", origin, store.id] | some link in tf.links(store.values, spec.copy_of.path); some origin in _origin(store, link, spec.copy_of)],
	[[{true: "holder", false: "parent"}[object.get(spec.parent, "holds", false)], store.id, id] | some id in _linked(store, spec.parent)],
	[edge |
		some link in tf.list(store.values, spec.peers)
		group := [store.root, object.get({"link": link}, ["link", "$ref"], link)]
		some edge in [["copy", store.id, group], ["copy", group, store.id]]
	],
	[["copy", id, store.id] |
		some selection in tf.companions(store, spec.covers.type, spec.covers.by)
		some link in tf.list(selection, spec.covers.path)
		some type, _ in input.terraform[store.scope[0]][store.scope[1]]
		specs[type]
		some id in tf.targets(store, link, type)
	],
])

_origin(store, link, copy_of) := ids if {
	ids := tf.targets(store, link, copy_of.type)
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
	input.config.terraform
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
