package egress

import (
	"cmp"
	"slices"
	"strings"
)

// anyNamespace is the scope of files that name no namespace.
const anyNamespace = "*"

// The labels under which Cilium shows a pod's namespace, and the labels of that namespace.
const (
	namespaceKey    = "io.kubernetes.pod.namespace"
	namespacePrefix = "io.cilium.k8s.namespace.labels."
)

type namespace struct {
	place
	labels   map[string]string
	declared bool // by a Namespace object, so that its labels are known
}

// name brings an object's namespace into scope.
func (c *cluster) name(o object) {
	if o.namespace != "" && c.namespaces[o.namespace] == nil {
		c.namespaces[o.namespace] = &namespace{place: o.place()}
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
	c.name(o)
	w := workload{pods: pods{namespace: o.namespace, exact: true}, place: o.place(), name: o.kind + "/" + o.name}
	err := cmp.Or(template.get("metadata", "labels").decode(&w.labels), template.get("spec", "hostNetwork").decode(&w.hostNetwork))
	if err == nil {
		w.annotations, err = istioAnnotations(template.get("metadata", "annotations"))
	}
	if err == nil {
		c.workloads = append(c.workloads, w)
	}
	return err
}

type selector struct {
	MatchLabels      map[string]string `yaml:"matchLabels"`
	MatchExpressions []requirement     `yaml:"matchExpressions"`
	Misspelt         map[string]any    `yaml:",inline"`
}

type requirement struct {
	Key, Operator string
	Values        []string
}

func (s selector) requirements() []requirement {
	all := slices.Clone(s.MatchExpressions)
	for key, value := range s.MatchLabels {
		all = append(all, requirement{key, "In", []string{value}})
	}
	return all
}

// labelKey removes the source that Cilium lets a key begin with.
func labelKey(key string) string {
	return strings.TrimPrefix(strings.TrimPrefix(key, "k8s:"), "any:")
}

// selects reports whether a selector surely matches all of the pods.
func (c *cluster) selects(s selector, p pods) bool {
	return len(s.Misspelt) == 0 && !slices.ContainsFunc(s.requirements(), func(r requirement) bool { return !c.meets(p, r) })
}

func (c *cluster) meets(p pods, r requirement) bool {
	key := labelKey(r.Key)
	value, has := p.labels[key]
	known := has || p.exact
	if key == namespaceKey || key == namespacePrefix+"kubernetes.io/metadata.name" {
		value, has, known = p.namespace, true, p.namespace != anyNamespace || r.Operator == "Exists"
	} else if label, ok := strings.CutPrefix(key, namespacePrefix); ok {
		home := cmp.Or(c.namespaces[p.namespace], &namespace{})
		value, has = home.labels[label]
		known = home.declared
	}
	listed := has && slices.Contains(r.Values, value)
	return known && map[string]bool{"In": listed, "NotIn": !listed, "Exists": has, "DoesNotExist": !has}[r.Operator]
}
