package main

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

// In each of these, # stands for the copy's number, VENDOR for a registered domain and ADDRESS for a registered address.
const (
	tenNetworkResources = `
resource "aws_security_group" "g#" { egress { cidr_blocks = ["10.0.0.0/16"] } }
resource "aws_security_group_rule" "r#" { type = "egress"; security_group_id = aws_security_group.g#.id; cidr_blocks = ["ADDRESS/32"] }
resource "aws_vpc_security_group_egress_rule" "r#" { security_group_id = aws_security_group.g#.id; cidr_ipv4 = "ADDRESS/31" }
resource "google_compute_network" "n#" { name = "n#" }
resource "google_compute_firewall" "v4_#" { network = google_compute_network.n#.id; direction = "EGRESS"; priority = 65000
  deny { protocol = "all" } }
resource "google_compute_firewall" "v6_#" { network = google_compute_network.n#.id; direction = "EGRESS"; priority = 65000
  destination_ranges = ["::/0"]; deny { protocol = "all" } }
resource "google_compute_firewall" "a#" { network = google_compute_network.n#.id; direction = "EGRESS"
  destination_ranges = ["ADDRESS/30"]; allow { protocol = "tcp" } }
resource "azurerm_network_security_group" "g#" { name = "g#"
  security_rule { direction = "Outbound"; access = "Deny"; priority = 4000; protocol = "*"; source_address_prefix = "*"
    source_port_range = "*"; destination_port_range = "*"; destination_address_prefix = "Internet" } }
resource "azurerm_network_security_rule" "out#" { network_security_group_name = azurerm_network_security_group.g#.name
  direction = "Outbound"; access = "Allow"; priority = 100; destination_address_prefix = "ADDRESS" }
resource "azurerm_network_security_rule" "in#" { network_security_group_name = azurerm_network_security_group.g#.name
  direction = "Inbound"; access = "Allow"; priority = 100 }
`
	twoManifests = `---
{apiVersion: cilium.io/v2, kind: CiliumNetworkPolicy, metadata: {name: p#}, spec: {endpointSelector: {matchLabels: {app: a#}},
 egress: [{toFQDNs: [{matchName: h#.VENDOR}]}, {toCIDR: [ADDRESS]}], egressDeny: [{toCIDR: [169.254.169.254]}]}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: d#}, spec: {template: {metadata: {labels: {app: a#}}, spec: {containers: []}}}}
`
	fiveSquidLines = `acl blocked# dstdomain -n admin.h#.VENDOR
http_access deny blocked#
acl client# src ADDRESS
acl site# dstdomain -n .h#.VENDOR
http_access allow client# site#
`
)

// egressEstate is one kind of source, whose size counts resources, manifests, lines or vendors.
type egressEstate struct {
	name, source, file string
	size               int
	text               func(size int) string
	vendors            func(size int) int
}

func (e egressEstate) files(size int) map[string]string {
	var register strings.Builder
	for i := range e.vendors(size) {
		fmt.Fprintf(&register, "subprocessor \"v%d\" {\n hosts = [\"*.v%[1]d.example\"]\n cidrs = [\"20.%d.%d.0/24\"]\n}\n", i, i/128, i%128*2)
	}
	return map[string]string{"assay.hcl": "system \"s\" {}\n" + e.source + register.String(), e.file: e.text(size)}
}

func copiesOf(template string, n, vendors int) string {
	var text strings.Builder
	for i := range n {
		v := i % vendors
		address := fmt.Sprintf("20.%d.%d.%d", v/128, v%128*2, i/vendors%256)
		text.WriteString(strings.NewReplacer("#", fmt.Sprint(i), "VENDOR", fmt.Sprintf("v%d.example", v), "ADDRESS", address).Replace(template))
	}
	return text.String()
}

// BenchmarkEgress gives the CPU time of a whole run of egress-registered with its bundle, its ratio to a bare parse of
// the files, and its growth at ten times the size, where 10 is linear.
func BenchmarkEgress(b *testing.B) {
	const usual = 100
	few, all := func(int) int { return usual }, func(size int) int { return size }
	for _, e := range []egressEstate{
		{"terraform", "terraform \"infra\" { path = \".\" }\n", "main.tf", 10_000,
			func(n int) string { return expandBlocks(copiesOf(tenNetworkResources, n/10, usual)) }, few},
		{"kubernetes", egressCluster, "k8s/all.yaml", 2_000,
			func(n int) string { return copiesOf(twoManifests, n/2, usual) + "---\n" + sealedCluster }, few},
		{"squid", "egress \"proxy\" {\n format = \"squid\"\n path = \".\"\n}\n", "squid.conf", 2_000,
			func(n int) string { return copiesOf(fiveSquidLines, n/5, usual) }, few},
		{"register", egressCluster, "k8s/all.yaml", 500,
			func(n int) string { return copiesOf(twoManifests, n, n) + "---\n" + sealedCluster }, all},
	} {
		var smaller time.Duration
		for _, size := range []int{e.size, 10 * e.size} {
			b.Run(fmt.Sprintf("%s/%d", e.name, size), func(b *testing.B) {
				files := e.files(size)
				w := newWorkspace(b, files)
				var run, parse time.Duration
				for b.Loop() {
					start := processTime(b)
					parseBarely(b, files)
					parse = processTime(b) - start
					require.Zero(b, w.run("--only", "egress-registered").exit)
					run = processTime(b) - start - parse
				}
				b.ReportMetric(run.Seconds(), "cpu-s")
				b.ReportMetric(run.Seconds()/parse.Seconds(), "x-parse")
				if size == e.size {
					smaller = run
				} else if smaller > 0 {
					b.ReportMetric(run.Seconds()/smaller.Seconds(), "growth")
				}
			})
		}
	}
}

func parseBarely(b *testing.B, files map[string]string) {
	for name, text := range files {
		switch {
		case strings.HasSuffix(name, ".yaml"):
			var err error
			for decoder := yaml.NewDecoder(strings.NewReader(text)); err == nil; {
				err = decoder.Decode(new(yaml.Node))
			}
			require.ErrorIs(b, err, io.EOF)
		case strings.HasSuffix(name, ".conf"):
			require.NotEmpty(b, strings.Fields(text))
		default:
			_, mistakes := hclsyntax.ParseConfig([]byte(text), name, hcl.InitialPos)
			require.Empty(b, mistakes)
		}
	}
}
