package main

import (
	"fmt"
	"math/rand/v2"
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go4.org/netipx"

	"assay/internal/verdict"
)

type firewallCase struct {
	name, code string
	want       verdict.Status
}

// checkFirewalls judges each case as a source of its own, all in one run. A semicolon ends a line.
func checkFirewalls(t *testing.T, cases []firewallCase) {
	files := map[string]string{"assay.hcl": egressRegister}
	for i, c := range cases {
		files["assay.hcl"] += fmt.Sprintf("terraform \"%d\" { path = \"%[1]d\" }\n", i)
		files[fmt.Sprint(i, "/main.tf")] = strings.NewReplacer(";", "\n", "{ ", "{\n", " }", "\n}\n").Replace(`variable "unset" {};` + c.code)
	}
	findings := allFindings(newWorkspace(t, files).control("egress-registered"))
	for i, c := range cases {
		status, messages := verdict.NotApplicable, ""
		for _, finding := range findings {
			if strings.HasPrefix(finding.Subject+"/", fmt.Sprint(i, "/")) {
				status, messages = verdict.Worst(status, finding.Status), messages+"\n"+finding.Message
				assert.NotZero(t, finding.Line, c.name)
				assert.NotContains(t, fmt.Sprint(finding), "hunter2")
			}
		}
		assert.Equal(t, c.want, status, c.name+messages)
	}
}

func block(kind, name, body string) string {
	return fmt.Sprintf("resource %q %q { %s }", kind, name, body)
}

func TestEgressOnAWS(t *testing.T) {
	group := func(body string) string { return block("aws_security_group", "g", body) }
	const ours = "security_group_id = aws_security_group.g.id;"
	rule := func(body string) string { return group("") + block("aws_security_group_rule", "r", ours+body) }
	prefixList := func(cidr string) string {
		return group("egress { prefix_list_ids = [aws_ec2_managed_prefix_list.l.id] }") +
			block("aws_ec2_managed_prefix_list", "l", `entry { cidr = "203.0.113.0/25" }`) +
			block("aws_ec2_managed_prefix_list_entry", "e", `prefix_list_id = aws_ec2_managed_prefix_list.l.id; cidr = "`+cidr+`"`)
	}
	firewall := func(source, defaults string) string {
		return block("aws_networkfirewall_rule_group", "g", "rule_group { rules_source { "+source+" } }") +
			block("aws_networkfirewall_firewall_policy", "p", `firewall_policy { stateless_default_actions = ["aws:forward_to_sfe"];`+defaults+
				"; stateful_rule_group_reference { resource_arn = aws_networkfirewall_rule_group.g.arn } }")
	}
	domains := func(target string) string {
		return `rules_source_list { generated_rules_type = "ALLOWLIST"; targets = ["` + target + `"] }`
	}
	passing := func(direction, from, to string) string {
		return fmt.Sprintf(`stateful_rule { action = "PASS"; header { direction = %q; source = %q; destination = %q } }`, direction, from, to)
	}
	const drops = `stateful_default_actions = ["aws:drop_established"]`
	checkFirewalls(t, []firewallCase{
		{"no rule is closed", group(`ingress { cidr_blocks = ["0.0.0.0/0"] }`), verdict.Pass},
		{"private and registered", group(`egress { cidr_blocks = ["10.0.0.0/8", "203.0.113.7/32"] }`), verdict.Pass},
		{"IPv6", group(`egress { ipv6_cidr_blocks = ["::/0"] }`), verdict.Fail},
		{"a list attribute", group(`egress = [{cidr_blocks = ["198.51.100.0/24"]}]`), verdict.Fail},
		{"an unknown range", group(`egress { cidr_blocks = [var.unset] }`), verdict.Unknown},
		{"unknown blocks", group(`dynamic "egress" { for_each = var.unset; content {} }`), verdict.Unknown},
		{"a rule of its own", rule(`type = "egress"; cidr_blocks = ["0.0.0.0/0"]`), verdict.Fail},
		{"an ingress rule", rule(`type = "ingress"; cidr_blocks = ["0.0.0.0/0"]`), verdict.Pass},
		{"an unknown direction", rule(`type = var.unset; cidr_blocks = ["0.0.0.0/0"]`), verdict.Unknown},
		{"an unknown count", rule(`count = var.unset; type = "egress"; cidr_blocks = ["0.0.0.0/0"]`), verdict.Unknown},
		{"the newer rule", group("") + block("aws_vpc_security_group_egress_rule", "r", ours+`cidr_ipv4 = "0.0.0.0/0"`), verdict.Fail},
		{"another's group", block("aws_vpc_security_group_egress_rule", "r", `security_group_id = "sg-1"; cidr_ipv4 = "10.0.0.0/8"`), verdict.Unknown},
		{"a prefix list", prefixList("10.0.0.0/8"), verdict.Pass},
		{"its separate entry", prefixList("198.51.100.0/24"), verdict.Fail},
		{"another's prefix list", group(`egress { prefix_list_ids = ["pl-1"] }`), verdict.Unknown},
		{"the default group", group("") + block("aws_instance", "i", ""), verdict.Fail},
		{"once it is adopted", block("aws_default_security_group", "d", "") + block("aws_instance", "i", ""), verdict.Pass},
		{"a service that names none", group("") + block("aws_ecs_service", "s", `network_configuration { subnets = ["a"] }`), verdict.Fail},
		{"an instance in our group", group("") + block("aws_instance", "i", "vpc_security_group_ids = [aws_security_group.g.id]"), verdict.Pass},
		{"and in another's", group("") + block("aws_instance", "i", `vpc_security_group_ids = [aws_security_group.g.id, "sg-1"]`), verdict.Unknown},
		{"a function in another's", group("") + block("aws_lambda_function", "f", `vpc_config { security_group_ids = ["sg-1"] }`), verdict.Unknown},
		{"a domain list", firewall(domains("API.pay.example"), drops), verdict.Pass},
		{"fragments that pass", firewall(domains("api.pay.example"), drops+`; stateless_fragment_default_actions = ["aws:pass"]`), verdict.Fail},
		{"a leading dot takes in the apex", firewall(domains(".mail.example"), drops), verdict.Fail},
		{"other protocols pass", firewall(domains("api.pay.example"), ""), verdict.Fail},
		{"Suricata rules", firewall(`rules_string = "pass ip any any -> any any (sid:1)"`, drops), verdict.Unknown},
		{"a stateful pass", firewall(passing("FORWARD", "10.0.0.0/8", "198.51.100.0/24"), drops), verdict.Fail},
		{"one that is inbound", firewall(passing("FORWARD", "198.51.100.0/24", "10.0.0.0/8"), drops), verdict.Pass},
		{"one for both directions", firewall(passing("ANY", "198.51.100.0/24", "10.0.0.0/8"), drops), verdict.Fail},
	})
}

func TestEgressOnGoogle(t *testing.T) {
	network := block("google_compute_network", "n", `name = "main"`)
	rule := func(name, body string) string {
		return block("google_compute_firewall", name, `network = google_compute_network.n.self_link; direction = "EGRESS";`+body)
	}
	const deny, allow = `deny { protocol = "all" }`, `allow { protocol = "tcp" }`
	v6 := network + rule("v6", `destination_ranges = ["::/0"];`+deny)
	closed := v6 + rule("v4", deny)
	policyRule := func(name, body string) string {
		return block("google_compute_network_firewall_policy_rule", name, `firewall_policy = "p"; direction = "EGRESS";`+body)
	}
	policy := network + policyRule("deny", `action = "deny"; priority = 9;
		match { dest_ip_ranges = ["0.0.0.0/0", "::/0"]; layer4_configs { ip_protocol = "all" } }`)
	attached := policy + block("google_compute_network_firewall_policy_association", "a", `firewall_policy = "p"; attachment_target = google_compute_network.n.id`)
	checkFirewalls(t, []firewallCase{
		{"the implied rule", network + rule("a", `destination_ranges = ["203.0.113.0/24"];`+allow), verdict.Fail},
		{"both families denied", closed, verdict.Pass},
		{"only IPv4 denied", network + rule("v4", deny), verdict.Fail},
		{"a deny of TCP", v6 + rule("v4", `deny { protocol = "tcp" }`), verdict.Fail},
		{"a deny for some", v6 + rule("v4", `target_tags = ["web"];`+deny), verdict.Fail},
		{"a deny for who knows whom", v6 + rule("v4", "target_tags = var.unset;"+deny), verdict.Unknown},
		{"a disabled deny", v6 + rule("v4", "disabled = true;"+deny), verdict.Fail},
		{"a deny that may be disabled", v6 + rule("v4", "disabled = var.unset;"+deny), verdict.Unknown},
		{"a deny of ingress", v6 + block("google_compute_firewall", "v4", `network = "main";`+deny), verdict.Fail},
		{"a network by name", v6 + block("google_compute_firewall", "v4", `network = "main"; direction = "EGRESS";`+deny), verdict.Pass},
		{"a deny in another network", v6 + block("google_compute_firewall", "v4", `network = "other"; direction = "EGRESS";`+deny), verdict.Fail},
		{"deny wins a tie", closed + rule("a", allow), verdict.Pass},
		{"the lower number wins", closed + rule("a", `priority = "999";`+allow), verdict.Fail},
		{"an unknown priority", closed + rule("a", "priority = var.unset;"+allow), verdict.Unknown},
		{"a deny leaves what is registered", closed + rule("a", `priority = 9; destination_ranges = ["203.0.112.0/23"];`+allow) +
			rule("d", `priority = 8; destination_ranges = ["203.0.112.0/24"];`+deny), verdict.Pass},
		{"a policy", attached + policyRule("a", `action = "allow"; priority = 1; match { dest_fqdns = ["a.mail.example"] }`), verdict.Pass},
		{"an unregistered name", attached + policyRule("a", `action = "allow"; priority = 1; match { dest_fqdns = ["x.example"] }`), verdict.Fail},
		{"a way past its deny", attached + policyRule("a", `action = "goto_next"; priority = 1; match {}`), verdict.Fail},
		{"a deny of inner destinations", strings.Replace(attached, "match { ", `match { dest_network_context = "INTRA_VPC";`, 1), verdict.Fail},
		{"IPv4 written as IPv6", v6 + rule("v4", `destination_ranges = ["::ffff:0:0/96"];`+deny), verdict.Fail},
		{"a policy that is not attached", policy, verdict.Unknown},
		{"rules that are not read", closed + block("google_compute_network_firewall_policy_with_rules", "p", ""), verdict.Unknown},
	})
}

func TestEgressBySubscription(t *testing.T) {
	push := func(endpoint string) string {
		return block("aws_security_group", "g", "") + block("google_cloud_run_v2_service", "own", "") +
			block("google_pubsub_subscription", "s", "push_config { push_endpoint = "+endpoint+" }")
	}
	sns := func(protocol, endpoint string) string {
		return block("aws_security_group", "g", "") + block("aws_sns_topic_subscription", "s", fmt.Sprintf("protocol = %q; endpoint = %q", protocol, endpoint))
	}
	checkFirewalls(t, []firewallCase{
		{"a vendor", push(`"https://in.mail.example:8443/hunter2"`), verdict.Pass},
		{"a stranger", push(`"https://in.mail.example@x.example/hunter2"`), verdict.Fail},
		{"one's own service", push("google_cloud_run_v2_service.own.uri"), verdict.Pass},
		{"a path on it", push(`"${google_cloud_run_v2_service.own.uri}/push"`), verdict.Pass},
		{"a longer name", push(`"${google_cloud_run_v2_service.own.uri}.x.example/push"`), verdict.Unknown},
		{"a vendor's resource", block("pagerduty_extension", "e", "") + push("pagerduty_extension.e.html_url"), verdict.Unknown},
		{"an unknown endpoint", push("var.unset"), verdict.Unknown},
		{"a webhook", sns("https", "https://x.example/hunter2"), verdict.Fail},
		{"a queue", sns("sqs", "arn:aws:sqs:eu-west-1:1:q"), verdict.Pass},
	})
}

func TestEgressOnAzure(t *testing.T) {
	rule := func(access string, priority int, to string) string {
		return fmt.Sprintf(`direction = "Outbound"; access = %q; priority = %d; destination_address_prefix = %s; protocol = "*";
			source_address_prefix = "*"; source_port_range = "*"; destination_port_range = "*"`, access, priority, to)
	}
	group := func(body string) string { return block("azurerm_network_security_group", "g", `name = "g";`+body) }
	closed := group("security_rule { " + rule("Deny", 4000, `"Internet"`) + " }")
	with := func(body string) string {
		return closed + block("azurerm_network_security_rule", "r", "network_security_group_name = azurerm_network_security_group.g.name;"+body)
	}
	subnet := closed + block("azurerm_subnet", "s", `name = "s"`)
	firewall := func(fqdn string) string {
		return block("azurerm_firewall_policy_rule_collection_group", "f",
			`application_rule_collection { action = "Allow"; rule { destination_fqdns = ["`+fqdn+`"] } }`)
	}
	checkFirewalls(t, []firewallCase{
		{"the default rule", group(""), verdict.Fail},
		{"the internet denied", closed, verdict.Pass},
		{"on one port", strings.Replace(closed, `destination_port_range = "*"`, `destination_port_range = "80"`, 1), verdict.Fail},
		{"unknown rules", group("security_rule = var.unset"), verdict.Unknown},
		{"a registered address", with(rule("Allow", 100, `"203.0.113.9"`)), verdict.Pass},
		{"the virtual network", with(rule("Allow", 100, `"VirtualNetwork"`)), verdict.Pass},
		{"everything first", with(rule("Allow", 100, `"*"`)), verdict.Fail},
		{"everything too late", with(rule("Allow", 4001, `"*"`)), verdict.Pass},
		{"a service tag", with(rule("Allow", 100, `"Storage"`)), verdict.Unknown},
		{"an unknown prefix", with(rule("Allow", 100, "var.unset")), verdict.Unknown},
		{"a subnet with no group", subnet, verdict.Fail},
		{"a subnet with one", subnet + block("azurerm_subnet_network_security_group_association", "a",
			"subnet_id = azurerm_subnet.s.id; network_security_group_id = azurerm_network_security_group.g.id"), verdict.Pass},
		{"an inline subnet", closed + block("azurerm_subnet", "s", `name = "GatewaySubnet"`) +
			block("azurerm_virtual_network", "v", `subnet { name = "s" }`), verdict.Fail},
		{"beside one of its own", closed + block("azurerm_subnet", "s", `name = "GatewaySubnet"; virtual_network_name = "v"`) +
			block("azurerm_virtual_network", "v", `name = "v"; subnet { name = "s" }`), verdict.Fail},
		{"the empty text of a state", with(rule("Allow", 100, `""; destination_address_prefixes = ["203.0.113.9"]`)), verdict.Pass},
		{"a firewall's names", firewall("*.eu.mail.example"), verdict.Pass},
		{"a star with no dot", firewall("*mail.example"), verdict.Fail},
	})
}

// An allow passes exactly when the earlier denies leave nothing of it but what is registered.
func TestEgressLessDenies(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 9))
	randomRange := func() netip.Prefix {
		return netip.PrefixFrom(netip.AddrFrom4([4]byte{203, 0, byte(112 + rng.IntN(4)), byte(rng.IntN(256))}), 22+rng.IntN(4)).Masked()
	}
	rule := func(name string, priority int, to any, effect string) string {
		return block("google_compute_firewall", name, fmt.Sprintf(
			`network = "n"; direction = "EGRESS"; priority = %d; destination_ranges = ["%s"]; %s { protocol = "all" }`, priority, to, effect))
	}
	cases := make([]firewallCase, 100)
	for i := range cases {
		var left netipx.IPSetBuilder
		allowed := randomRange()
		left.AddPrefix(allowed)
		left.RemovePrefix(netip.MustParsePrefix("203.0.113.0/24"))
		code := rule("v4", 9, "0.0.0.0/0", "deny") + rule("v6", 9, "::/0", "deny") + rule("a", 3, allowed, "allow")
		for j := range 4 {
			denied, priority := randomRange(), 1+rng.IntN(4)
			if code += rule(fmt.Sprint("d", j), priority, denied, "deny"); priority <= 3 {
				left.RemovePrefix(denied)
			}
		}
		set, err := left.IPSet()
		require.NoError(t, err)
		cases[i] = firewallCase{code, code, map[bool]verdict.Status{true: verdict.Pass, false: verdict.Fail}[len(set.Ranges()) == 0]}
	}
	checkFirewalls(t, cases)
}
