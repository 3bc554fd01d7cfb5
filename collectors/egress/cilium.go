package egress

import (
	"cmp"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"assay/internal/config"
	"assay/internal/snapshot"
)

type ciliumSpec struct {
	EndpointSelector  *selector `yaml:"endpointSelector"`
	NodeSelector      *selector `yaml:"nodeSelector"`
	Egress            []lined[ciliumRule]
	EgressDeny        []lined[ciliumRule]    `yaml:"egressDeny"`
	EnableDefaultDeny struct{ Egress *bool } `yaml:"enableDefaultDeny"`
}

type ciliumRule struct {
	ToEndpoints []selector      `yaml:"toEndpoints"`
	ToNodes     []selector      `yaml:"toNodes"`
	ToEntities  []lined[string] `yaml:"toEntities"`
	ToCIDR      []lined[string] `yaml:"toCIDR"`
	ToCIDRSet   []lined[struct {
		CIDR   string
		Group  string `yaml:"cidrGroupRef"`
		Except []string
	}] `yaml:"toCIDRSet"`
	ToFQDNs []lined[struct {
		Name    string `yaml:"matchName"`
		Pattern string `yaml:"matchPattern"`
	}] `yaml:"toFQDNs"`
	ToServices []lined[struct {
		Service struct {
			Name      string `yaml:"serviceName"`
			Namespace string
		} `yaml:"k8sService"`
	}] `yaml:"toServices"`
	ToPorts        []struct{ Ports []port } `yaml:"toPorts"`
	ICMPs          []any
	ToRequires     any `yaml:"toRequires"`
	Authentication any
	Others         map[string]any `yaml:",inline"` // toGroups, and whatever Cilium adds
}

func (c *cluster) readCiliumPolicy(o object) error {
	for _, n := range append(o.get("specs").items(), o.get("spec")) {
		if !n.present() {
			continue
		}
		var spec ciliumSpec
		if err := n.decode(&spec); err != nil {
			return err
		}
		p := spec.policy(o)
		// Cilium drops all of an invalid policy, and its default deny goes with it. What it means to allow still counts.
		if remedy := spec.mistake(p); remedy != "" {
			c.miss(n.place().problem("Cilium would refuse "+o.String(), remedy))
			p.isolates, p.denies = false, nil
		}
		if len(spec.Egress)+len(spec.EgressDeny) > 0 {
			c.addPolicy(p)
		}
	}
	return nil
}

func (s ciliumSpec) policy(o object) *policy {
	p := &policy{origin: origin{rule: o.String(), place: o.place()}, namespace: o.namespace, selector: s.EndpointSelector}
	p.isolates = s.EnableDefaultDeny.Egress == nil || *s.EnableDefaultDeny.Egress
	for _, rule := range s.Egress {
		p.allows = append(p.allows, rule.value.peers(rule.line, o.namespace)...)
	}
	for _, rule := range s.EgressDeny {
		// Whether an empty list of peers means none or all depends on Cilium's version.
		if filled, written := rule.value.peerLists(); filled == written {
			p.denies = append(p.denies, rule.value.peers(rule.line, o.namespace)...)
		}
	}
	return p
}

// mistake gives the remedy for what makes Cilium refuse a policy, or "".
func (s ciliumSpec) mistake(p *policy) string {
	mixed := func(rule lined[ciliumRule]) bool {
		filled, _ := rule.value.peerLists()
		return filled > 1 || len(rule.value.ToPorts) > 0 && len(rule.value.ICMPs) > 0
	}
	switch {
	case (s.EndpointSelector == nil) == (s.NodeSelector == nil):
		return "Give it either an endpointSelector or a nodeSelector."
	case slices.ContainsFunc(slices.Concat(s.Egress, s.EgressDeny), mixed):
		return "Give each kind of peer (toEndpoints, toCIDR, toFQDNs and so on) a rule of its own, and icmps too."
	case slices.ContainsFunc(p.denies, func(deny peer) bool { return deny.host != "" || deny.doubt == invalidRange }):
		return "Deny only valid ranges and entities; names cannot be denied."
	}
	return ""
}

// peerLists counts the kinds of peer that a rule has members of, and those that it has a list for.
func (r ciliumRule) peerLists() (filled, written int) {
	for _, list := range []any{r.ToEndpoints, r.ToNodes, r.ToEntities, r.ToCIDR, r.ToCIDRSet, r.ToFQDNs, r.ToServices} {
		filled, written = filled+count(reflect.ValueOf(list).Len() > 0), written+count(!reflect.ValueOf(list).IsNil())
	}
	return filled, written
}

func (r ciliumRule) peers(line int, namespace string) []peer {
	var peers []peer
	for _, entity := range r.ToEntities {
		peers = append(peers, entityPeer(entity.value, entity.line))
	}
	for _, cidr := range r.ToCIDR {
		peers = append(peers, rangePeer(cidr.value, "", nil, cidr.line))
	}
	for _, set := range r.ToCIDRSet {
		peers = append(peers, rangePeer(set.value.CIDR, set.value.Group, set.value.Except, set.line))
	}
	for _, fqdn := range r.ToFQDNs {
		if fqdn.value.Name != "" {
			peers = append(peers, peer{host: fqdn.value.Name, line: fqdn.line})
		}
		if fqdn.value.Pattern != "" || fqdn.value.Name == "" {
			peers = append(peers, patternPeer(fqdn.value.Pattern, fqdn.line))
		}
	}
	for _, to := range r.ToServices {
		peers = append(peers, peer{service: cmp.Or(to.value.Service.Namespace, namespace) + "/" + to.value.Service.Name, line: to.line})
	}
	if len(r.Others) > 0 {
		peers = append(peers, peer{doubt: "a rule has toGroups or another field whose addresses the files do not give", line: line})
	}
	if slices.ContainsFunc(r.ToEndpoints, selectsOutside) {
		peers = append(peers, peer{doubt: "toEndpoints selects by a label that addresses outside the cluster carry", line: line})
	}
	if len(peers)+len(r.ToEndpoints)+len(r.ToNodes) == 0 && len(r.ToPorts)+len(r.ICMPs) > 0 {
		peers = append(peers, peer{ranges: everywhere(), note: noPeer, line: line})
	}
	ports := r.ports()
	for i := range peers {
		peers[i].ports = ports
	}
	return peers
}

// ports stands in a port without a number for what it cannot list, which no deny covers and which covers no allow.
func (r ciliumRule) ports() []port {
	var ports []port
	for _, group := range r.ToPorts {
		for _, p := range group.Ports {
			p.Protocol = cmp.Or(strings.ToUpper(p.Protocol), "ANY")
			ports = append(ports, p)
		}
		if len(group.Ports) == 0 {
			ports = append(ports, port{})
		}
	}
	if len(r.ICMPs) > 0 {
		ports = append(ports, port{})
	}
	return ports
}

var outsideLabel = regexp.MustCompile(`^(reserved[:.](world|all)|(cidr|cidrgroup|fqdn):)`)

func selectsOutside(s selector) bool {
	return slices.ContainsFunc(s.requirements(), func(r requirement) bool { return outsideLabel.MatchString(r.Key) })
}

func entityPeer(entity string, line int) peer {
	switch entity {
	case "world", "all":
		return peer{ranges: everywhere(), note: "the entity " + entity, line: line}
	case "world-ipv4":
		return peer{ranges: setOf(allIPv4()), note: "the entity " + entity, line: line}
	case "world-ipv6":
		return peer{ranges: setOf(allIPv6()), note: "the entity " + entity, line: line}
	case "cluster", "host", "remote-node", "kube-apiserver", "ingress", "init", "health", "unmanaged", "none":
		return peer{line: line}
	}
	return peer{doubt: "toEntities names an entity that assay does not know", line: line}
}

const invalidRange = "a range is not valid"

func rangePeer(cidr, group string, exceptions []string, line int) peer {
	except, exceptOK := parseSet(exceptions...)
	ranges, ok := parseSet(cidr)
	switch {
	case !exceptOK || cidr != "" && !ok:
		return peer{doubt: invalidRange, line: line}
	case cidr == "" && group == "":
		return peer{doubt: "toCIDRSet picks groups by their labels", line: line}
	}
	return peer{ranges: ranges, group: group, except: except, line: line}
}

var patternSyntax = regexp.MustCompile(`^[-a-zA-Z0-9_.*]{1,255}$`)

// patternPeer widens a matchPattern to the domain that all of its names lie below. A register holds only names and
// whole domains, so it contains the one exactly when it contains the other.
func patternPeer(pattern string, line int) peer {
	if !patternSyntax.MatchString(pattern) {
		return peer{doubt: "a matchPattern is not valid", line: line}
	}
	star := strings.LastIndex(pattern, "*")
	if star < 0 {
		return peer{host: pattern, line: line}
	}
	_, domain, _ := strings.Cut(pattern[star:], ".")
	if _, ok := config.ParseHost(domain); !ok {
		return peer{ranges: everywhere(), note: "the pattern " + pattern + " is bound to no domain", line: line}
	}
	return peer{host: "*." + domain, note: "the pattern " + pattern, line: line}
}

func (c *cluster) readCIDRGroup(o object) error {
	var cidrs []string
	if err := o.get("spec", "externalCIDRs").decode(&cidrs); err != nil {
		return err
	}
	c.network.cidrGroups[o.name], _ = parseSet(cidrs...)
	return nil
}

// readCiliumMode notes the agent's settings under which no policy has any effect.
func (c *cluster) readCiliumMode(enforcement, audit node) error {
	if strings.EqualFold(enforcement.text(), "never") {
		c.network.unenforced = &stance{snapshot.EgressOpen, "Cilium's policy enforcement mode is never", enforcement.place()}
	}
	if audit.text() != "" && !strings.EqualFold(audit.text(), "false") {
		c.network.unenforced = &stance{snapshot.EgressOpen, "Cilium's policy audit mode only logs what it would drop", audit.place()}
	}
	return cmp.Or(enforcement.plain(), audit.plain())
}
