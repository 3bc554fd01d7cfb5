package egress

import (
	"strings"
	"testing"
)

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
		{"a deny of the world",
			all("egress: [{toEntities: [all]}, {toFQDNs: [{matchName: x.test}]}], egressDeny: [{toEntities: [world]}]"), "shop=closed"},
		{"a deny of one port",
			all("egress: [{toCIDR: [192.0.2.0/24]}], egressDeny: [{toEntities: [world], " + https + "}]"), "shop=closed 192.0.2.0/24"},
		{"a deny of the allowed port", all("egress: [{" + https + "}], egressDeny: [{toEntities: [world], " + https + "}]"), "shop=closed"},
		{"a deny for some pods", all("egress: [{toCIDR: [192.0.2.0/24]}]") +
			renamed(cilium("{endpointSelector: {matchLabels: {app: a}}, egressDeny: [{toEntities: [world]}]}")), "shop=closed 192.0.2.0/24"},
		{"a deny in one namespace", clusterwide("{endpointSelector: {}, egress: [{toCIDR: [192.0.2.0/24]}]}") + all("egressDeny: [{toEntities: [world]}]"),
			"shop=closed 192.0.2.0/24"},
		{"the whole cluster", clusterwide("{endpointSelector: {}, egress: [{}]}"), "*=closed"},
		{"all namespaces but one", deployment("", "") + manifest("v1", "Service", "ops", "{}") +
			clusterwide("{endpointSelector: {matchExpressions: [{key: 'k8s:io.kubernetes.pod.namespace', operator: NotIn, values: [ops]}]}, egress: [{}]}"),
			"ops=open shop=closed shop/Deployment/p=closed"},
		{"one namespace by name",
			clusterwide("{endpointSelector: {matchLabels: {'k8s:" + namespaceKey + "': shop}}, egress: [{}]}"), "shop=closed"},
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
		{"a deny of an empty list",
			all("egress: [{" + https + "}], egressDeny: [{toEndpoints: [], " + https + "}]"), "shop=closed anywhere"},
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
