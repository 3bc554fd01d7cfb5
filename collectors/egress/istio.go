package egress

import (
	"cmp"
	"slices"
	"strings"

	"assay/internal/snapshot"
)

// mesh is Istio's part of a cluster.
type mesh struct {
	installs  []stance // the mode of each mesh configuration
	root      string
	capture   map[string]string // mesh-wide defaults of the traffic annotations
	optIn     bool              // only pods that ask for a sidecar get one
	sidecars  index[sidecar]
	selective []sidecar // those for some of a namespace's pods
	entries   bool
	backends  []backend
}

type sidecar struct {
	place
	pods
	name string
	mode *stance // nil takes the mesh configuration's mode, not that of a wider Sidecar
}

func (m *mesh) inUse() bool { return m.entries || len(m.installs)+len(m.sidecars) > 0 }

// readMode reads an outboundTrafficPolicy, and returns nil if there is none.
func readMode(policy node, owner string) (*stance, error) {
	var decoded struct {
		Mode   string
		Others map[string]any `yaml:",inline"`
	}
	if err := policy.decode(&decoded); err != nil || !policy.present() {
		return nil, err
	}
	switch {
	case decoded.Mode == "REGISTRY_ONLY", decoded.Mode == "" && len(decoded.Others) == 0: // the enum's zero value
		return &stance{snapshot.EgressClosed, owner + " is REGISTRY_ONLY", policy.place()}, nil
	case decoded.Mode == "ALLOW_ANY", decoded.Mode == "ALLOW_ANY_DYNAMIC_DNS":
		return &stance{snapshot.EgressOpen, owner + " is " + decoded.Mode, policy.place()}, nil
	}
	return &stance{snapshot.EgressUndecided, owner + " has a mode that assay does not know", policy.place()}, nil
}

// readSettings reads one installation: a mesh configuration, Helm values, or both.
func (m *mesh) readSettings(install, config, values node) error {
	mode := &stance{snapshot.EgressOpen, "the mesh configuration leaves outboundTrafficPolicy at ALLOW_ANY", install.place()}
	for _, settings := range []node{values.get("global"), values.get("meshConfig"), config} { // the last one counts
		set, err := readMode(settings.get("outboundTrafficPolicy"), "the mesh configuration")
		if err := cmp.Or(err, settings.get("istioNamespace").decode(&m.root), settings.get("rootNamespace").decode(&m.root)); err != nil {
			return err
		}
		mode = cmp.Or(set, mode)
	}
	m.installs = append(m.installs, *mode)
	m.readInjection(values)
	return nil
}

func (c *cluster) readSidecar(o object) (err error) {
	s := sidecar{place: o.place(), pods: pods{namespace: o.namespace}, name: o.name}
	if s.mode, err = readMode(o.get("spec", "outboundTrafficPolicy"), o.String()); err != nil {
		return err
	}
	if err := o.get("spec", "workloadSelector", "labels").decode(&s.labels); err != nil {
		return err
	}
	if len(s.labels) > 0 {
		c.mesh.selective = append(c.mesh.selective, s)
	} else if o.get("spec", "workloadSelector").present() {
		return s.problem(o.String()+" has a workloadSelector without labels", "Give it labels, or remove it.")
	}
	c.mesh.sidecars.add(o.namespace, selector{MatchLabels: s.labels}, s)
	return nil
}

// agreed is the stance that all share. Where two settings at one level differ, Istio leaves the winner undefined.
func agreed(all []stance, conflict string) stance {
	if i := slices.IndexFunc(all, func(s stance) bool { return s.is != all[0].is }); i >= 0 {
		return stance{snapshot.EgressUndecided, conflict, all[i].place}
	}
	return all[0]
}

func (m *mesh) mode() stance {
	if len(m.installs) == 0 {
		return stance{is: snapshot.EgressOpen, reason: "nothing sets REGISTRY_ONLY for it, and Istio's default is ALLOW_ANY"}
	}
	return agreed(m.installs, "two mesh configurations differ in their mode")
}

// applying lists the Sidecars at the narrowest level that has any.
func (c *cluster) applying(p pods) []sidecar {
	var selecting []sidecar
	for s := range c.mesh.sidecars.candidates(p.namespace, p.labels) {
		if len(s.labels) > 0 && c.selects(selector{MatchLabels: s.labels}, p) {
			selecting = append(selecting, s)
		}
	}
	if len(selecting) > 0 {
		return selecting
	}
	if own := c.mesh.sidecars[shelf{namespace: p.namespace}]; len(own) > 0 {
		return own
	}
	return c.mesh.sidecars[shelf{namespace: cmp.Or(c.mesh.root, "istio-system")}]
}

// meshStance also records the ranges that the pods reach around their proxy.
func (c *cluster) meshStance(w workload) stance {
	if reason := c.bypass(w); reason != "" {
		return stance{snapshot.EgressOpen, reason, w.place}
	}
	for _, text := range commaList(c.capture(w, excludeRanges, "")) {
		c.allowTarget(text, origin{rule: "the pods of " + w.namespace + "/" + w.name, note: "excluded from the proxy", place: w.place})
	}
	sidecars := c.applying(w.pods)
	if len(sidecars) == 0 || isGateway(w) {
		return c.mesh.mode()
	}
	modes := make([]stance, len(sidecars))
	for i, s := range sidecars {
		if s.mode != nil {
			modes[i] = *s.mode
			continue
		}
		modes[i] = c.mesh.mode()
		modes[i].reason = "Sidecar " + s.name + " takes the mesh configuration's mode: " + modes[i].reason
		modes[i].place = s.place
	}
	return agreed(modes, "two Sidecars apply to it, and differ in their mode")
}

func isGateway(w workload) bool {
	return strings.Contains(w.annotations[templatesKey], "gateway") || strings.HasSuffix(w.labels["istio"], "gateway")
}
