package egress

import (
	"cmp"
	"maps"
	"slices"

	"assay/internal/snapshot"
)

// anyNamespace is the scope of files that name no namespace.
const anyNamespace = "*"

type namespace struct {
	place
	labels   map[string]string
	declared bool // by a Namespace object, so that its labels are known
}

// name brings a namespace into scope.
func (c *cluster) name(name string, at place) {
	if name != "" && c.namespaces[name] == nil {
		c.namespaces[name] = &namespace{place: at}
	}
}

func (c *cluster) readNamespace(o object) error {
	declared := &namespace{place: o.place(), declared: true}
	if err := cmp.Or(o.get("metadata", "name").plain(), o.get("metadata", "labels").decode(&declared.labels)); err != nil {
		return err
	}
	c.namespaces[o.name] = declared
	return nil
}

// pods stands for every pod of a namespace that has some labels, and perhaps others.
type pods struct {
	namespace string
	labels    map[string]string
	exact     bool // they have no other labels
}

// workload is the pods of one template.
type workload struct {
	pods
	place
	name        string
	hostNetwork bool
	asProxy     bool
	annotations map[string]string // only Istio's
}

// readWorkload reads any kind that holds a pod template, so custom ones too.
func (c *cluster) readWorkload(o object) error {
	templates := []node{o.node, o.get("spec", "template"), o.get("spec", "jobTemplate", "spec", "template")}
	i := slices.IndexFunc(templates, func(t node) bool { return t.get("spec", "containers").present() })
	if i < 0 {
		return nil
	}
	o, template := o.inNamespace(), templates[i]
	c.name(o.namespace, o.place())
	w := workload{pods: pods{namespace: o.namespace, exact: true}, place: o.place(), name: o.kind + "/" + o.name}
	w.asProxy = runsAsProxy(template.get("spec"))
	err := cmp.Or(template.get("metadata", "labels").decode(&w.labels), template.get("spec", "hostNetwork").decode(&w.hostNetwork))
	if err == nil {
		w.annotations, err = istioAnnotations(template.get("metadata", "annotations"))
	}
	if err == nil {
		c.workloads = append(c.workloads, w)
	}
	return err
}

// reportScopes gives the default of each namespace, of each workload, and of the pods that a Sidecar selects.
func (c *cluster) reportScopes() {
	if len(c.namespaces) == 0 {
		c.namespaces[anyNamespace] = &namespace{}
	}
	for _, name := range slices.Sorted(maps.Keys(c.namespaces)) {
		c.reportScope(name, workload{pods: pods{namespace: name}, place: c.namespaces[name].place})
	}
	for _, s := range c.mesh.selective {
		c.reportScope(s.namespace+"/Sidecar/"+s.name, workload{pods: s.pods, place: s.place})
	}
	for _, w := range c.workloads {
		c.reportScope(w.namespace+"/"+w.name, w)
	}
}

// reportScope takes a scope as closed if either the network or the mesh closes it.
func (c *cluster) reportScope(name string, w workload) {
	s := c.networkStance(w)
	if s.is != snapshot.EgressClosed && c.mesh.inUse() && !w.hostNetwork {
		s = c.meshStance(w)
	}
	if s.file == "" {
		s.place = w.place
	}
	if s.is == snapshot.EgressOpen && !w.hostNetwork && len(c.facts.Source.Problems) > 0 {
		s.is, s.reason = snapshot.EgressUndecided, s.reason+", unless something that could not be read closes it"
	}
	// Of two workloads with one name, the open one must not be lost.
	if first := c.facts.Scopes[name]; first == nil || first.Default == snapshot.EgressClosed {
		c.scope(name, s)
	}
}
