package egress

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// object is one Kubernetes resource.
type object struct {
	node
	group, kind, name, namespace string
}

func (o object) String() string {
	if o.namespace == "" {
		return o.kind + " " + o.name
	}
	return fmt.Sprintf("%s %s/%s", o.kind, o.namespace, o.name)
}

// inNamespace gives an object of a namespaced kind the namespace that kubectl would.
func (o object) inNamespace() object {
	o.namespace = cmp.Or(o.namespace, "default")
	return o
}

// cluster is what a set of manifests says about egress.
type cluster struct {
	*reading
	namespaces map[string]*namespace
	workloads  []workload
	network    network
	mesh       mesh
	specs      map[string]any // of the policies, by their names
}

func readKubernetes(r *reading, path string) error {
	c := &cluster{
		reading: r, namespaces: map[string]*namespace{}, specs: map[string]any{}, network: newNetwork(),
		mesh: mesh{sidecars: index[sidecar]{}, capture: map[string]string{}},
	}
	paths, err := r.files.manifests(path, map[string]bool{})
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(paths, isKustomization); i >= 0 {
		return r.files.at(paths[i], 0).problem("Kustomize may patch or leave out any of these files", renderFirst)
	}
	for _, path := range paths {
		r.miss(c.readFile(path))
		if err := r.files.exhausted(); err != nil {
			return err
		}
	}
	if len(c.specs) == 0 && len(c.workloads) == 0 && !c.mesh.inUse() && len(r.facts.Source.Problems) == 0 {
		return r.files.at(path, 0).problem("No NetworkPolicy, Cilium policy or Istio setting was found",
			"Point path at the rendered manifests.")
	}
	c.reportPolicies()
	c.reportMesh()
	c.reportScopes()
	return nil
}

func (c *cluster) readFile(path string) error {
	if hasExtension(path, templateExtensions) {
		return c.files.at(path, 0).problem("The file is a template, which may hold policies", renderFirst)
	}
	text, err := c.files.read(path)
	if err != nil {
		return err
	}
	for document, err := range documents(text, c.files.at(path, 0).file) {
		if err != nil {
			return err
		}
		c.readObject(document, "", "")
	}
	return nil
}

// readObject opens lists. The items of a typed list may leave their version and kind to it.
func (c *cluster) readObject(n node, version, kind string) {
	if n.isTemplate() {
		c.miss(n.plain())
	}
	version, kind = cmp.Or(n.get("apiVersion").text(), version), cmp.Or(n.get("kind").text(), kind)
	items := n.items()
	if strings.HasSuffix(kind, "List") {
		items = append(items, n.get("items").items()...)
	}
	for _, item := range items {
		c.readObject(item, version, strings.TrimSuffix(kind, "List"))
	}
	o := object{node: n, kind: kind, name: n.get("metadata", "name").text()}
	if group, _, grouped := strings.Cut(version, "/"); grouped {
		o.group = group
	}
	err := cmp.Or(n.get("apiVersion").plain(), n.get("kind").plain(), n.get("metadata", "namespace").decode(&o.namespace))
	if err == nil {
		err = c.dispatch(o)
	}
	c.miss(err)
}

func (c *cluster) dispatch(o object) error {
	switch o.group + "/" + o.kind {
	case "networking.k8s.io/NetworkPolicy", "extensions/NetworkPolicy":
		return c.readOnce(o.inNamespace(), c.readNetworkPolicy)
	case "cilium.io/CiliumNetworkPolicy":
		return c.readOnce(o.inNamespace(), c.readCiliumPolicy)
	case "cilium.io/CiliumClusterwideNetworkPolicy":
		o.namespace = ""
		return c.readOnce(o, c.readCiliumPolicy)
	case "cilium.io/CiliumCIDRGroup":
		return c.readOnce(o, c.readCIDRGroup)
	case "networking.istio.io/Sidecar":
		return c.readOnce(o.inNamespace(), c.readSidecar)
	case "networking.istio.io/ServiceEntry":
		return c.readOnce(o.inNamespace(), c.readServiceEntry)
	case "install.istio.io/IstioOperator", "sailoperator.io/Istio":
		return c.mesh.readSettings(o.node, o.get("spec", "meshConfig"), o.get("spec", "values"))
	case "/":
		return c.readValues(o.node)
	case "/Namespace":
		return c.readNamespace(o)
	case "/ConfigMap":
		return c.readConfigMap(o)
	case "helm.toolkit.fluxcd.io/HelmRelease", "helm.cattle.io/HelmChart", "kustomize.toolkit.fluxcd.io/Kustomization",
		"argoproj.io/Application", "argoproj.io/ApplicationSet", "template.openshift.io/Template":
		return o.place().problem(o.String()+" stands for other manifests, which may allow egress", renderFirst)
	case "/Service", "/Endpoints", "discovery.k8s.io/EndpointSlice", "networking.istio.io/WorkloadEntry":
		c.readBackends(o.inNamespace())
	}
	c.name(o.namespace, o.place())
	if changesEgress(o) {
		return o.place().problem(fmt.Sprintf("%s (%s) can allow egress, and assay does not read its kind", o, o.group),
			"State the same rules as a NetworkPolicy or Cilium policy, or review it and waive this finding.")
	}
	return c.readWorkload(o)
}

// changesEgress recognises the policies of other network plugins, and Istio's way around its own model.
func changesEgress(o object) bool {
	return slices.ContainsFunc([]string{"NetworkPolicy", "EgressFirewall", "EnvoyFilter"}, func(suffix string) bool {
		return strings.HasSuffix(o.kind, suffix)
	})
}

// readConfigMap reads the settings of Istio and Cilium as their charts render them.
func (c *cluster) readConfigMap(o object) error {
	mesh, values := o.get("data", "mesh"), o.get("data", "values")
	switch {
	case o.name == "cilium-config":
		return c.readCiliumMode(o.get("data", "enable-policy"), o.get("data", "policy-audit-mode"))
	case mesh.present() && (o.name == "istio" || strings.HasPrefix(o.name, "istio-")):
		config, err := mesh.embedded()
		if err != nil {
			return err
		}
		return c.mesh.readSettings(mesh, config, node{})
	case values.present() && strings.HasPrefix(o.name, "istio-sidecar-injector"):
		settings, err := values.embedded()
		c.mesh.readInjection(settings)
		return err
	}
	c.name(o.namespace, o.place())
	return nil
}

// readValues reads a document that is no object: perhaps the Helm values of Istio or Cilium.
func (c *cluster) readValues(n node) error {
	err := c.readCiliumMode(n.get("policyEnforcementMode"), n.get("policyAuditMode"))
	if n.get("meshConfig").present() || n.get("global", "outboundTrafficPolicy").present() || n.get("global", "proxy").present() {
		return errors.Join(err, c.mesh.readSettings(n, node{}, n))
	}
	return err
}

// readOnce refuses a second, different policy of the same name: the one applied last would replace the other.
func (c *cluster) readOnce(o object, read func(object) error) error {
	c.name(o.namespace, o.place())
	for _, spec := range append(o.get("specs").items(), o.get("spec")) {
		spec.drop("ingress", "ingressDeny", "description") // they decide nothing here, so a template in them does no harm
	}
	var spec [2]any
	if err := cmp.Or(o.get("spec").decode(&spec[0]), o.get("specs").decode(&spec[1])); err != nil {
		return err
	}
	if first, again := c.specs[o.String()]; again && !reflect.DeepEqual(first, spec) {
		c.miss(o.place().problem(o.String()+" is defined twice, differently", "Keep one, or give each cluster its own egress block."))
	}
	c.specs[o.String()] = spec
	return read(o)
}
