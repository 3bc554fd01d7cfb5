package egress

import (
	"cmp"
	"slices"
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

// runsAsProxy reports whether a container has the user or group whose traffic Istio takes for its proxy's own.
func runsAsProxy(pod node) bool {
	return slices.ContainsFunc(pod.get("containers").items(), func(container node) bool {
		id := func(key string) string {
			return cmp.Or(container.get("securityContext", key).text(), pod.get("securityContext", key).text())
		}
		return container.get("name").text() != "istio-proxy" && (id("runAsUser") == proxyID || id("runAsGroup") == proxyID)
	})
}
