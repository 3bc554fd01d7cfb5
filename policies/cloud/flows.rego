# How a class follows its data to other stores.
package assay.stores

import data.assay.settings
import data.assay.tf

# A store's own claim, and those of all whose data reaches it by one kind of flow.
claims(store, kind) := {claim(store)} | object.get(store, ["inherited", kind], set())

# Data goes to a copy or a log, and lies in a parent. A log has a period of its own, and so has a parent that is no holder.
_flows := {"all": {"copy", "log", "holder", "parent"}, "kept": {"copy", "holder"}, "upward": {"holder", "parent"}}

_inheritance(scope) := {id: {"store": {"inherited": inherited}} |
	edges := _edges(scope)
	graphs := {kind: _origins([edge | some edge in edges; edge.flow in flows]) | some kind, flows in _flows}
	some id in {edge.to | some edge in edges}
	_alone[scope][id]
	inherited := {kind: _claims_of(scope, graph.reachable(origins, [id])) | some kind, origins in graphs}
}

_claims_of(scope, ends) := {claim(_alone[scope][end].store) | some end in ends} | {end | some end in ends; end["$open"]}

_origins(edges) := {end: object.keys(origins) |
	some end, origins in object.union_n([entry | some edge in edges; some entry in [{edge.from: {}}, {edge.to: {edge.from: true}}]])
}

# {flow, from, to}, where an end is a store's id, a group that shares its data, or the marker of an origin that is not known.
_edges(scope) := [object.union({"from": id, "to": id}, edge) | some id, member in _alone[scope]; some edge in _edges_of(member.store)]

_edges_of(store) := array.flatten([copies, originals, parents, peers, covered]) if {
	spec := specs[store.type]
	copies := [{"flow": object.get(sent.reading, "flow", "copy"), "to": id} | some sent in destinations(store); some id in sent.ids]
	originals := [{"flow": "copy", "from": id} |
		some link in tf.links(store.values, spec.copy_of.path)
		some id in _origin(store, link, [spec.copy_of.type])
	]
	parents := [{"flow": object.get(spec.parent, "flow", "parent"), "to": id} | some id in _linked(store, spec.parent)]
	peers := [object.union({"flow": "copy"}, ends) | some link in tf.list(store.values, spec.peers); some ends in _peers(store, link)]
	covered := [{"flow": "copy", "from": id} |
		some selection, _ in store.values[spec.covers.type]
		types := object.keys(input.terraform[store.scope[0]][store.scope[1]]) & object.keys(specs)
		some link in tf.list(selection, spec.covers.path)
		some id in _origin(store, link, types)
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
	link != null
	ids := {id | some type in reading.to; some id in tf.targets(store, link, type)}
]

# Those that are not, where that leaves the topic open.
strays(store, topic) := [sent |
	some sent in destinations(store)
	count(sent.ids) == 0
	topic in object.get(sent.reading, "matters", [topic])
]
