package egress

import (
	"cmp"
	"slices"
	"strings"
)

// The annotations that decide whether a pod's traffic passes through its proxy.
const (
	injectKey     = "sidecar.istio.io/inject"
	interceptKey  = "sidecar.istio.io/interceptionMode"
	templatesKey  = "inject.istio.io/templates"
	includeRanges = "traffic.sidecar.istio.io/includeOutboundIPRanges"
	excludeRanges = "traffic.sidecar.istio.io/excludeOutboundIPRanges"
	excludePorts  = "traffic.sidecar.istio.io/excludeOutboundPorts"
)

// proxyID is the user and group that the proxy runs as.
const proxyID = "1337"

func istioAnnotations(all node) (map[string]string, error) {
	found := map[string]string{}
	for _, key := range []string{injectKey, interceptKey, templatesKey, includeRanges, excludeRanges, excludePorts} {
		value := all.get(key)
		if err := value.plain(); err != nil {
			return nil, err
		}
		if value.present() {
			found[key] = strings.TrimSpace(value.text())
		}
	}
	return found, nil
}

// readInjection reads the Helm values that say which pods get a proxy, and what goes around it.
func (m *mesh) readInjection(values node) {
	proxy := values.get("global", "proxy")
	m.optIn = m.optIn || !slices.Contains([]string{"", "enabled"}, proxy.get("autoInject").text())
	// One installation's default hides no other's exception.
	if value := proxy.get("includeIPRanges").text(); value != "" && !includesAll(value) {
		m.capture[includeRanges] = value
	}
	for key, name := range map[string]string{excludeRanges: "excludeIPRanges", excludePorts: "excludeOutboundPorts"} {
		if value := proxy.get(name).text(); value != "" {
			m.capture[key] = strings.Trim(m.capture[key]+","+value, ",")
		}
	}
}

func includesAll(ranges string) bool {
	included, valid := parseSet(commaList(ranges)...)
	return ranges == "*" || valid && included.Equal(everywhere())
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

func (c *cluster) capture(w workload, key, otherwise string) string {
	if value, set := w.annotations[key]; set {
		return value
	}
	return cmp.Or(c.mesh.capture[key], otherwise)
}

// bypass says how the pods reach any address without their proxy, or is empty if they cannot.
func (c *cluster) bypass(w workload) string {
	switch {
	case !c.injected(w):
		return "no policy isolates it, and Istio's sidecar is not injected into its pods"
	case w.asProxy:
		return "it runs as the proxy's user or group, whose traffic is not intercepted"
	case w.annotations[interceptKey] == "NONE":
		return "its proxy intercepts nothing"
	case c.capture(w, excludePorts, "") != "":
		return "excludeOutboundPorts takes traffic to any address around the proxy"
	case slices.Contains(commaList(c.capture(w, excludeRanges, "")), "*"):
		return "excludeOutboundIPRanges takes all traffic around the proxy"
	case !includesAll(c.capture(w, includeRanges, "*")):
		return "includeOutboundIPRanges takes every other address around the proxy"
	}
	return ""
}

// injected takes a namespace whose labels are not among the files to be in the mesh.
func (c *cluster) injected(w workload) bool {
	home := c.home(w.pods)
	ignored := slices.Contains([]string{"kube-system", "kube-public", "kube-node-lease", "local-path-storage"}, w.namespace)
	asked := strings.ToLower(cmp.Or(w.labels[injectKey], w.annotations[injectKey]))
	switch {
	case ignored, home.labels["istio-injection"] == "disabled", c.mesh.optIn && asked == "":
		return false
	case !slices.Contains([]string{"", "true", "y", "yes", "on"}, asked):
		return false
	case w.labels[injectKey] == "true", w.labels["istio.io/rev"] != "":
		return true
	}
	return !home.declared || home.labels["istio-injection"] == "enabled" || home.labels["istio.io/rev"] != ""
}

func commaList(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' })
}
