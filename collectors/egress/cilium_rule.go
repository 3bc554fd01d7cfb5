package egress

import (
	"cmp"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"assay/internal/config"
)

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

// peerLists counts the kinds of peer that a rule has members of, and those that it has a list for.
func (r ciliumRule) peerLists() (filled, written int) {
	for _, peers := range []any{r.ToEndpoints, r.ToNodes, r.ToEntities, r.ToCIDR, r.ToCIDRSet, r.ToFQDNs, r.ToServices} {
		list := reflect.ValueOf(peers)
		filled += count(list.Len() > 0)
		written += count(!list.IsNil())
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
