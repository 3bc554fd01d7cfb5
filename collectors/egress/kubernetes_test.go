package egress

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func manifest(version, kind, namespace, spec string) string {
	return fmt.Sprintf("---\napiVersion: %s\nkind: %s\nmetadata: {name: p, namespace: %s}\nspec: %s\n", version, kind, namespace, spec)
}

func renamed(manifest string) string { return strings.Replace(manifest, "name: p,", "name: q,", 1) }

func networkPolicy(spec string) string {
	return manifest("networking.k8s.io/v1", "NetworkPolicy", "shop", spec)
}

func cilium(spec string) string { return manifest("cilium.io/v2", "CiliumNetworkPolicy", "shop", spec) }

func deployment(metadata, spec string) string {
	return manifest("apps/v1", "Deployment", "shop", fmt.Sprintf("{template: {metadata: {%s}, spec: {containers: [], %s}}}", metadata, spec))
}

func TestNetworkPolicy(t *testing.T) {
	denyAll := renamed(networkPolicy("{policyTypes: [Egress]}"))
	to := func(peer string) string { return networkPolicy("{egress: [{to: [" + peer + "]}]}") }
	check(t, "kubernetes", "all.yaml", []example{
		{"an empty rule allows everything", denyAll + networkPolicy("{egress: [{}]}"), "shop=closed anywhere"},
		{"so does a bare dash", networkPolicy("\n  egress:\n  -"), "shop=closed anywhere"},
		{"and ports with no peer", networkPolicy("{egress: [{to: [], ports: [{port: 53}]}]}"), "shop=closed anywhere"},
		{"and a misspelt peer list", networkPolicy("{egress: [{too: [{podSelector: {}}]}]}"), "shop=closed anywhere"},
		{"no rule and no type", networkPolicy("{egress: []}"), "shop=open"},
		{"rules of an ingress policy are inert", denyAll + networkPolicy("{policyTypes: [Ingress], egress: [{}]}"), "shop=closed"},
		{"selectors stay inside", to("{namespaceSelector: {}}, {podSelector: {}}"), "shop=closed"},
		{"an exception", to("{ipBlock: {cidr: 192.0.2.0/24, except: [192.0.2.0/25]}}"), "shop=closed 192.0.2.128/25"},
		{"it narrows only its own block", to("{ipBlock: {cidr: 192.0.2.0/24, except: [192.0.2.0/25]}}, {ipBlock: {cidr: 192.0.2.1/32}}"),
			"shop=closed 192.0.2.1/32 192.0.2.128/25"},
		{"all but the private ranges", to("{ipBlock: {cidr: 0.0.0.0/0, except: [10.0.0.0/8]}}"), "shop=closed anywhere"},
		{"all of IPv6", to("{ipBlock: {cidr: '::/0'}}"), "shop=closed anywhere"},
		{"an exception outside its block", to("{ipBlock: {cidr: 192.0.2.0/24, except: [10.0.0.0/8]}}"), "shop=undecided (partial)"},
		{"one as wide as its block", to("{ipBlock: {cidr: 192.0.2.0/24, except: [192.0.2.0/24]}}"), "shop=undecided (partial)"},
		{"one without a length", to("{ipBlock: {cidr: 192.0.2.0/24, except: [192.0.2.1]}}"), "shop=undecided (partial)"},
		{"a template that decides only ingress", networkPolicy("{policyTypes: [Egress], ingress: [{from: [{ipBlock: {cidr: '${A}'}}]}]}"),
			"shop=closed"},
		{"or only describes", cilium("{endpointSelector: {}, description: '{{ .Chart.Name }}', egress: [{}]}"), "shop=closed"},
		{"only some pods", networkPolicy("{podSelector: {matchLabels: {app: a}}, policyTypes: [Egress]}") + deployment("labels: {app: a}", ""),
			"shop=open shop/Deployment/p=closed"},
		{"an expression is not all pods", networkPolicy("{podSelector: {matchExpressions: [{key: a, operator: DoesNotExist}]}, policyTypes: [Egress]}"),
			"shop=open"},
		{"another namespace", denyAll + manifest("batch/v1", "CronJob", "ops", "{jobTemplate: {spec: {template: {spec: {containers: []}}}}}"),
			"ops=open ops/CronJob/p=open shop=closed"},
		{"the host's network", denyAll + deployment("", "hostNetwork: true"), "shop=closed shop/Deployment/p=open"},
		{"a typed list", "apiVersion: networking.k8s.io/v1\nkind: NetworkPolicyList\nitems: [{metadata: {name: a}, spec: {egress: [{}]}}]",
			"default=closed anywhere"},
		{"anchors and merges", "x: &x {spec: {egress: [{}]}}\napiVersion: networking.k8s.io/v1\nkind: NetworkPolicy\n<<: *x", "default=closed anywhere"},
		{"Calico's kind of the same name", manifest("projectcalico.org/v3", "NetworkPolicy", "shop", "{}"), "shop=undecided (partial)"},
		{"a quoted template", to(`{ipBlock: {cidr: "{{ .Values.range }}"}}`), "shop=undecided (partial)"},
		{"an unquoted template", networkPolicy("\n  policyTypes: [Egress]\n  podSelector: {{ .Values.pods }}"), "shop=undecided (partial)"},
		{"a variable", denyAll + to("{ipBlock: {cidr: '${RANGE}'}}"), "shop=closed (partial)"},
		{"a whole document from a template", denyAll + "---\n{{ include \"policies\" . }}", "shop=closed (partial)"},
		{"a variable that decides nothing", denyAll + manifest("v1", "ConfigMap", "shop", "'${HOME}'"), "shop=closed"},
		{"a chart that is yet to be rendered", denyAll + manifest("helm.toolkit.fluxcd.io/v2", "HelmRelease", "shop", "{}"), "shop=closed (partial)"},
		{"one name for two policies", denyAll + renamed(networkPolicy("{}")), "shop=closed (partial)"},
		{"no policy and no workload", manifest("v1", "ConfigMap", "shop", "{}"), "(failed)"},
	})
}

func TestCilium(t *testing.T) {
	all := func(rules string) string { return cilium("{endpointSelector: {}, " + rules + "}") }
	fqdn := func(pattern string) string { return all("egress: [{toFQDNs: [{matchPattern: '" + pattern + "'}]}]") }
	clusterwide := func(spec string) string { return manifest("cilium.io/v2", "CiliumClusterwideNetworkPolicy", "", spec) }
	const https = "toPorts: [{ports: [{port: '443', protocol: TCP}]}]"
	check(t, "kubernetes", "all.yaml", []example{
		{"an empty rule closes", all("egress: [{}]"), "shop=closed"},
		{"an empty list does not", all("egress: []"), "shop=open"},
		{"nor without default deny", all("enableDefaultDeny: {egress: false}, egress: [{toCIDR: [192.0.2.1]}]"), "shop=open 192.0.2.1/32"},
		{"a list of specs", strings.Replace(cilium("[{endpointSelector: {}, egress: [{}]}, {endpointSelector: {}, egress: [{toEntities: [world]}]}]"),
			"spec:", "specs:", 1), "shop=closed anywhere"},
		{"entities inside", all("egress: [{toEntities: [cluster, kube-apiserver], " + https + "}]"), "shop=closed"},
		{"ICMP with no peer", all("egress: [{icmps: [{fields: [{type: 8}]}]}]"), "shop=closed anywhere"},
		{"a star inside a label", fqdn("smtp-*.EU.x.test."), "shop=closed *.eu.x.test"},
		{"any depth", fqdn("**.x.test"), "shop=closed *.x.test"},
		{"a star with no dot reaches other domains", fqdn("*x.test"), "shop=closed *.test"},
		{"a star at the end", fqdn("api.x.*"), "shop=closed anywhere"},
		{"a star alone", fqdn("*"), "shop=closed anywhere"},
		{"a deny beats any allow", all("egressDeny: [{toCIDR: [192.0.2.0/25]}]") + networkPolicy("{egress: [{to: [{ipBlock: {cidr: 192.0.2.0/24}}]}]}"),
			"shop=closed 192.0.2.128/25"},
		{"a deny of the world", all("egress: [{toEntities: [all]}, {toFQDNs: [{matchName: x.test}]}], egressDeny: [{toEntities: [world]}]"), "shop=closed"},
		{"a deny of one port", all("egress: [{toCIDR: [192.0.2.0/24]}], egressDeny: [{toEntities: [world], " + https + "}]"), "shop=closed 192.0.2.0/24"},
		{"a deny of the allowed port", all("egress: [{" + https + "}], egressDeny: [{toEntities: [world], " + https + "}]"), "shop=closed"},
		{"a deny for some pods", all("egress: [{toCIDR: [192.0.2.0/24]}]") +
			renamed(cilium("{endpointSelector: {matchLabels: {app: a}}, egressDeny: [{toEntities: [world]}]}")), "shop=closed 192.0.2.0/24"},
		{"a deny in one namespace", clusterwide("{endpointSelector: {}, egress: [{toCIDR: [192.0.2.0/24]}]}") + all("egressDeny: [{toEntities: [world]}]"),
			"shop=closed 192.0.2.0/24"},
		{"the whole cluster", clusterwide("{endpointSelector: {}, egress: [{}]}"), "*=closed"},
		{"all namespaces but one", deployment("", "") + manifest("v1", "Service", "ops", "{}") +
			clusterwide("{endpointSelector: {matchExpressions: [{key: 'k8s:io.kubernetes.pod.namespace', operator: NotIn, values: [ops]}]}, egress: [{}]}"),
			"ops=open shop=closed shop/Deployment/p=closed"},
		{"one namespace by name", clusterwide("{endpointSelector: {matchLabels: {'k8s:" + namespaceKey + "': shop}}, egress: [{}]}"), "shop=closed"},
		{"several by their name label", clusterwide("{endpointSelector: {matchExpressions: [{key: " + namespacePrefix +
			"kubernetes.io/metadata.name, operator: In, values: [a, b]}]}, egress: [{}]}"), "a=closed b=closed"},
		{"some pods of another namespace", all("egress: [{}]") +
			clusterwide("{endpointSelector: {matchLabels: {"+namespaceKey+": ops, app: a}}, egress: [{}]}"), "ops=open shop=closed"},
		{"but not for their ingress", all("egress: [{}]") +
			clusterwide("{endpointSelector: {matchLabels: {"+namespaceKey+": ops}}, ingress: [{}]}"), "shop=closed"},
		{"a namespace's deny beats an allow for it", all("egressDeny: [{toEntities: [world]}]") +
			clusterwide("{endpointSelector: {matchLabels: {"+namespaceKey+": shop}}, egress: [{toEntities: [world]}]}"), "shop=closed"},
		{"namespaces by label", clusterwide("{endpointSelector: {matchLabels: {"+namespacePrefix+"team: a}}, egress: [{}]}") + deployment("", "") +
			"---\n{apiVersion: v1, kind: List, items: [{kind: Namespace, metadata: {name: a, labels: {team: a}}}, {kind: Namespace, metadata: {name: b}}]}",
			"a=closed b=open shop=undecided shop/Deployment/p=undecided"},
		{"a deny with the same expression", cilium("{endpointSelector: {matchExpressions: [{key: app, operator: In, values: [a, b]}]}, "+
			"egress: [{toEntities: [world]}], egressDeny: [{toEntities: [world]}]}") + deployment("labels: {app: b}", ""),
			"shop=open shop/Deployment/p=closed"},
		{"two kinds of peer in one rule", all("egress: [{toCIDR: [192.0.2.1], toFQDNs: [{matchName: x.test}]}]"),
			"shop=undecided 192.0.2.1/32 x.test (partial)"},
		{"a deny of an empty list", all("egress: [{" + https + "}], egressDeny: [{toEndpoints: [], " + https + "}]"), "shop=closed anywhere"},
		{"a host policy closes no pod", clusterwide("{nodeSelector: {}, egress: [{}]}"), "*=open"},
		{"groups", all("egress: [{toGroups: [{aws: {}}], " + https + "}]"), "shop=closed undecided?"},
		{"a missing Service", all("egress: [{toServices: [{k8sService: {serviceName: p}}]}]"), "shop=closed undecided?"},
		{"a Service of pods", all("egress: [{toServices: [{k8sService: {serviceName: p}}]}]") + manifest("v1", "Service", "shop", "{selector: {a: b}}"),
			"shop=closed"},
		{"a missing CIDR group", all("egress: [{toCIDRSet: [{cidrGroupRef: p}]}]"), "shop=closed undecided?"},
		{"a CIDR group", all("egress: [{toCIDRSet: [{cidrGroupRef: p}]}]") + manifest("cilium.io/v2", "CiliumCIDRGroup", "", "{externalCIDRs: [192.0.2.0/24]}"),
			"shop=closed 192.0.2.0/24"},
		{"audit mode", all("egress: [{}]") + "---\npolicyAuditMode: true", "shop=open"},
	})
}

func TestIstio(t *testing.T) {
	const registryOnly = "outboundTrafficPolicy: {mode: REGISTRY_ONLY}"
	sidecar := func(namespace, spec string) string {
		return manifest("networking.istio.io/v1", "Sidecar", namespace, "{"+spec+"}")
	}
	mesh := manifest("install.istio.io/v1alpha1", "IstioOperator", "istio-system", "{meshConfig: {"+registryOnly+"}}")
	entry := func(spec string) string {
		return mesh + manifest("networking.istio.io/v1", "ServiceEntry", "shop", "{"+spec+"}")
	}
	annotated := func(annotation string) string { return mesh + deployment("annotations: {"+annotation+"}", "") }
	const escapes = "shop=closed shop/Deployment/p=open"
	check(t, "kubernetes", "all.yaml", []example{
		{"an operator", mesh, "*=closed"},
		{"Helm values", "meshConfig: {" + registryOnly + "}", "*=closed"},
		{"a ConfigMap", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: istio}\ndata:\n  mesh: |\n    " + registryOnly, "*=closed"},
		{"dynamic DNS", "meshConfig: {outboundTrafficPolicy: {mode: ALLOW_ANY_DYNAMIC_DNS}}", "*=open"},
		{"an empty policy", sidecar("shop", "outboundTrafficPolicy: {}"), "shop=closed"},
		{"a narrower Sidecar undoes the root's", sidecar("istio-system", registryOnly) + sidecar("shop", ""), "istio-system=closed shop=open"},
		{"but not the mesh's", mesh + sidecar("shop", ""), "shop=closed"},
		{"another root namespace", "meshConfig: {rootNamespace: root}\n" + sidecar("istio-system", registryOnly) + manifest("v1", "Service", "shop", "{}"),
			"istio-system=closed shop=open"},
		{"a Sidecar for some pods", mesh + sidecar("shop", "workloadSelector: {labels: {app: a}}, outboundTrafficPolicy: {mode: ALLOW_ANY}"),
			"shop=closed shop/Sidecar/p=open"},
		{"two at one level", sidecar("shop", registryOnly) + renamed(sidecar("shop", "")), "shop=undecided"},
		{"a wildcard", entry("hosts: ['*.x.test'], ports: [{protocol: TLS}]"), "shop=closed *.x.test"},
		{"TCP by port alone", entry("hosts: [x.test], ports: [{number: 25}]"), "shop=closed anywhere x.test"},
		{"TCP by address", entry("hosts: [x.test], addresses: [192.0.2.0/24], ports: [{protocol: TCP}]"), "shop=closed 192.0.2.0/24 x.test"},
		{"endpoints", entry("hosts: [x.test], location: MESH_INTERNAL, resolution: DNS, addresses: [240.0.0.1], endpoints: [{address: y.test}]"),
			"shop=closed x.test y.test"},
		{"a bare star", entry("hosts: ['*']"), "shop=closed (partial)"},
		{"an external name", mesh + manifest("v1", "Service", "shop", "{externalName: x.test}"), "shop=closed x.test"},
		{"excluded ranges", annotated(excludeRanges + ": '192.0.2.0/24,10.0.0.0/8'"), "shop=closed shop/Deployment/p=closed 10.0.0.0/8 192.0.2.0/24"},
		{"excluded ports", annotated(excludePorts + ": '25'"), escapes},
		{"included ranges", annotated(includeRanges + ": 10.0.0.0/8"), escapes},
		{"no included ranges", annotated(includeRanges + ": ''"), escapes},
		{"ranges in the injector's ConfigMap", mesh + deployment("", "") + "---\napiVersion: v1\nkind: ConfigMap\n" +
			`metadata: {name: istio-sidecar-injector}` + "\n" + `data: {values: '{"global": {"proxy": {"includeIPRanges": "10.0.0.0/8"}}}'}`,
			"shop=open shop/Deployment/p=open"},
		{"no injection", mesh + deployment("labels: {"+injectKey+": 'false'}", ""), escapes},
		{"a namespace outside the mesh", mesh + "---\n{apiVersion: v1, kind: Namespace, metadata: {name: shop}}", "shop=open"},
		{"a namespace that Istio ignores", mesh + manifest("v1", "Service", "kube-system", "{}"), "kube-system=open"},
		{"injection on request", "{meshConfig: {" + registryOnly + "}, global: {proxy: {autoInject: disabled}}}\n" +
			deployment("labels: {"+injectKey+": 'true'}", ""), "shop=open shop/Deployment/p=closed"},
		{"the proxy's own user", mesh + manifest("v1", "Pod", "shop", "{securityContext: {runAsUser: 1337}, containers: [{name: app}]}"),
			"shop=closed shop/Pod/p=open"},
		{"a Sidecar that selects a workload", mesh + deployment("labels: {app: a, b: c}", "") +
			sidecar("shop", "workloadSelector: {labels: {app: a}}, outboundTrafficPolicy: {mode: ALLOW_ANY}"), escapes + " shop/Sidecar/p=open"},
		{"a gateway", sidecar("shop", registryOnly) + deployment("labels: {istio: egressgateway}", ""), escapes},
	})
}

func TestFolders(t *testing.T) {
	denyAll := networkPolicy("{policyTypes: [Egress]}")
	const json = "{\n\t\"apiVersion\": \"networking.k8s.io/v1\",\n\t\"kind\": \"NetworkPolicy\",\n\t\"spec\": {\"egress\": [{}]}\n}"
	for want, files := range map[string]folder{
		"shop=closed":             {"a/b/POLICY.YML": denyAll, ".github/ci.yaml": "[", "README.md": "["},
		"default=closed anywhere": {"policy.json": json},
		"(failed)":                {"policy.yaml": denyAll, "prod/kustomization.yaml": ""},
		"shop=closed (partial)":   {"policy.yaml": denyAll, "more.yaml.j2": ""},
	} {
		assert.Equal(t, want, outline(collect(t, "kubernetes", files)))
	}

	dir := writeFolder(t, folder{"policy.yaml": denyAll})
	require.NoError(t, os.Symlink(dir, filepath.Join(dir, "loop")))
	require.NoError(t, os.Symlink(writeFolder(t, folder{"policy.json": json}), filepath.Join(dir, "shared")))
	assert.Equal(t, "default=closed shop=closed anywhere", outline(collectIn(t, "kubernetes", dir)))
}
