package rights

import (
	"cmp"
	"maps"
	"slices"

	"assay/internal/snapshot"
)

// node is a relation or a function.
type node struct {
	function bool
	key      string
}

// link says that using one node may use another, as the role in as if that is set.
type link struct {
	to      node
	as      string
	changes bool // it may change or remove rows
}

// prune leaves out whatever has no chain of links to a change of a log, or to a place where one role's code may run
// as another. So the many tables whose triggers only add to a log are not recorded.
func (r *reading) prune() {
	logged := map[string]bool{}
	for _, key := range r.logs {
		if log := r.Relations[key]; log != nil {
			for _, member := range slices.Concat(log.Descendants, []string{key}) {
				logged[member] = true
			}
		}
	}
	kept := r.leadingToHarm(logged)
	maps.DeleteFunc(r.Relations, func(key string, _ *snapshot.Guarded) bool { return !kept[node{key: key}] && !logged[key] })
	for _, relation := range r.Relations {
		for _, trigger := range relation.Triggers { // any may be a guard
			kept[node{true, trigger.Function}] = true
		}
	}
	maps.DeleteFunc(r.Functions, func(key string, _ *snapshot.Routine) bool { return !kept[node{true, key}] })
}

func (r *reading) leadingToHarm(logged map[string]bool) map[node]bool {
	links := r.links()
	ends, callers := r.exposed(links), map[node][]node{}
	for from, all := range links {
		for _, l := range all {
			callers[l.to] = append(callers[l.to], from)
			if l.changes && logged[l.to.key] {
				ends = append(ends, from)
			}
		}
	}
	for key := range logged {
		for _, ancestor := range r.Relations[key].Ancestors {
			if !logged[ancestor] {
				ends = append(ends, node{key: ancestor})
			}
		}
	}
	leading := map[node]bool{}
	for _, n := range reachable(ends, func(n node) []node { return callers[n] }) {
		leading[n] = true
	}
	return leading
}

func nodes(function bool, keys []string) []node {
	var all []node
	for _, key := range keys {
		all = append(all, node{function, key})
	}
	return all
}

func (r *reading) links() map[node][]link {
	links := map[node][]link{}
	add := func(from node, as string, uses snapshot.Uses, writes ...snapshot.Write) {
		for _, to := range slices.Concat(nodes(false, uses.Relations), nodes(true, uses.Functions)) {
			links[from] = append(links[from], link{to: to, as: as})
		}
		for _, write := range writes {
			links[from] = append(links[from], link{node{key: write.Relation}, as, write.Operation != "INSERT"})
		}
	}
	for key, relation := range r.Relations {
		from := node{key: key}
		add(from, "", relation.Uses, writesOf(relation.Remote, "DELETE")...)
		if relation.View != nil {
			add(from, "", snapshot.Uses{}, relation.View.Writes...)
		}
		for _, rule := range relation.Rules {
			add(from, "", snapshot.Uses{}, rule.Writes...)
		}
		add(from, "", snapshot.Uses{Relations: relation.Descendants})
		for _, trigger := range relation.Triggers {
			add(from, "", snapshot.Uses{Functions: []string{trigger.Function}})
		}
		for _, cascade := range relation.Cascades {
			add(from, r.Relations[cascade.Relation].Owner, snapshot.Uses{}, cascade.Write)
		}
	}
	for key, function := range r.Functions {
		add(node{true, key}, definer(function), function.Uses, function.Writes...)
	}
	return links
}

func definer(function *snapshot.Routine) string {
	if function.Definer {
		return function.Owner
	}
	return ""
}

// visit is a node that is used as a role other than the caller's own.
type visit struct {
	node
	as string
}

// exposed lists the nodes whose effect is open, or open to others, where they may run as someone other than the caller.
func (r *reading) exposed(links map[node][]link) []node {
	var found []node
	var pending []visit
	for from, all := range links {
		for _, l := range all {
			if l.as != "" && !from.function {
				pending = append(pending, visit{l.to, l.as})
			}
		}
	}
	for key, function := range r.Functions {
		if function.Definer {
			pending = append(pending, visit{node{true, key}, function.Owner})
		}
		if function.Unconfined {
			found = append(found, node{true, key})
		}
	}
	next := func(v visit) (visits []visit) {
		for _, l := range links[v.node] {
			if l.as == "" || v.function {
				visits = append(visits, visit{l.to, cmp.Or(l.as, v.as)})
			}
		}
		return visits
	}
	for _, v := range reachable(pending, next) {
		if r.isOpen(v) {
			found = append(found, v.node)
		}
	}
	return found
}

// isOpen leaves out the owner of the database, who can do as it likes anyway.
func (r *reading) isOpen(v visit) bool {
	a := action{Write: snapshot.Write{Relation: v.key, Operation: "INSERT"}, as: v.as}
	if v.function {
		function := r.Functions[v.key]
		if function == nil {
			return false
		}
		if function.Replica {
			return true
		}
		a = r.calls(a, v.key)[0]
	}
	others := func(opening snapshot.Opening) bool {
		return !slices.Equal(opening.Roles, []string{"pg_database_owner"})
	}
	return slices.ContainsFunc(r.openings(a), others)
}
