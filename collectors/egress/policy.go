package egress

import (
	"cmp"
	"maps"
	"net/netip"
	"reflect"
	"slices"
	"strconv"

	"go4.org/netipx"

	"assay/internal/snapshot"
)

// policy is a NetworkPolicy or one rule of a Cilium policy. Their allows add up, and Cilium's denies beat them all.
type policy struct {
	origin
	namespace      string
	selector       *selector // nil if it selects nodes
	isolates       bool
	allows, denies []peer
}

// peer is one place outside the cluster that a rule names, on some ports. One of the first five fields is set.
type peer struct {
	ranges  *netipx.IPSet
	host    string
	group   string // a CiliumCIDRGroup
	service string // NAMESPACE/NAME
	doubt   string
	except  *netipx.IPSet
	ports   []port // none means all
	note    string
	line    int
}

type port struct {
	Port     string
	EndPort  int `yaml:"endPort"`
	Protocol string
}

// covers is false for a named port, whose number is not known.
func (p port) covers(other port) bool {
	first, err := strconv.Atoi(p.Port)
	otherFirst, otherErr := strconv.Atoi(other.Port)
	return err == nil && otherErr == nil && (p.Protocol == other.Protocol || p.Protocol == "ANY") &&
		first <= otherFirst && max(otherFirst, other.EndPort) <= max(first, p.EndPort)
}

func (p peer) coversPorts(ports []port) bool {
	uncovered := func(other port) bool {
		return !slices.ContainsFunc(p.ports, func(own port) bool { return own.covers(other) })
	}
	return len(p.ports) == 0 || len(ports) > 0 && !slices.ContainsFunc(ports, uncovered)
}

const noPeer = "a rule with no peer reaches every address"

type networkPolicySpec struct {
	PodSelector selector `yaml:"podSelector"`
	PolicyTypes []string `yaml:"policyTypes"`
	Egress      []*lined[struct {
		To    []*lined[networkPeer]
		Ports []port
	}]
}

type networkPeer struct {
	PodSelector       *selector `yaml:"podSelector"`
	NamespaceSelector *selector `yaml:"namespaceSelector"`
	IPBlock           *ipBlock  `yaml:"ipBlock"`
}

type ipBlock struct {
	CIDR   string
	Except []string
}

// valid is what the API server asks: every range has a length, and each exception is a proper part of the block.
func (b ipBlock) valid() bool {
	block, err := netip.ParsePrefix(b.CIDR)
	return err == nil && !slices.ContainsFunc(b.Except, func(text string) bool {
		except, err := netip.ParsePrefix(text)
		return err != nil || !block.Contains(except.Addr()) || except.Bits() <= block.Bits()
	})
}

func (c *cluster) readNetworkPolicy(o object) error {
	var spec networkPolicySpec
	if err := o.get("spec").decode(&spec); err != nil {
		return err
	}
	refused := o.place().problem("Kubernetes would refuse "+o.String(), "Correct its policyTypes, selector, peers and ranges.")
	unknownType := func(t string) bool { return t != "Ingress" && t != "Egress" }
	if len(spec.PodSelector.Misspelt) > 0 || slices.ContainsFunc(spec.PolicyTypes, unknownType) {
		return refused
	}
	if !slices.Contains(spec.PolicyTypes, "Egress") && (len(spec.PolicyTypes) > 0 || len(spec.Egress) == 0) {
		return nil
	}
	p := &policy{origin: origin{rule: o.String(), place: o.place()}, namespace: o.namespace, selector: &spec.PodSelector, isolates: true}
	for _, rule := range spec.Egress {
		if rule == nil { // a bare dash is an empty rule
			p.allows = append(p.allows, peer{ranges: everywhere(), note: noPeer, line: o.Line})
			continue
		}
		ports := rule.value.Ports
		for i := range ports {
			ports[i].Protocol = cmp.Or(ports[i].Protocol, "TCP")
		}
		if len(rule.value.To) == 0 {
			p.allows = append(p.allows, peer{ranges: everywhere(), ports: ports, note: noPeer, line: rule.line})
		}
		for _, to := range rule.value.To {
			if to == nil || to.value == (networkPeer{}) {
				return refused
			}
			if block := to.value.IPBlock; block != nil {
				ranges, ok := parseSet(block.CIDR)
				except, exceptOK := parseSet(block.Except...)
				if !ok || !exceptOK || !block.valid() {
					return refused
				}
				p.allows = append(p.allows, peer{ranges: ranges, except: except, ports: ports, line: to.line})
			}
		}
	}
	c.policies[p.namespace] = append(c.policies[p.namespace], p)
	return nil
}

// selecting lists the policies that surely apply to all of the pods. A policy with the very selector that they were
// picked by does too.
func (c *cluster) selecting(p pods, pickedBy *selector, wanted func(*policy) bool) []*policy {
	var all []*policy
	for _, candidate := range slices.Concat(c.policies[p.namespace], c.policies[""]) {
		s := candidate.selector
		if s != nil && wanted(candidate) && (c.selects(*s, p) || reflect.DeepEqual(s, pickedBy)) {
			all = append(all, candidate)
		}
	}
	return all
}

func denies(p *policy) bool { return len(p.denies) > 0 }

// denied is what the policies deny on all of the ports.
func (c *cluster) denied(policies []*policy, ports []port) *netipx.IPSet {
	var builder netipx.IPSetBuilder
	for _, p := range policies {
		for _, deny := range p.denies {
			if deny = c.resolve(deny); deny.ranges != nil && deny.coversPorts(ports) {
				builder.AddSet(deny.ranges)
			}
		}
	}
	return build(&builder)
}

// resolve follows a peer's references to other objects, and takes out its exceptions.
func (c *cluster) resolve(p peer) peer {
	if p.group != "" {
		if cidrs, supplied := c.cidrGroups[p.group]; supplied {
			p.ranges, _ = parseSet(cidrs...)
		}
		if p.ranges == nil {
			p.doubt = "its CiliumCIDRGroup is not among the files, or is not valid"
		}
	}
	if p.service != "" && !c.services[p.service] {
		p.doubt = "toServices names a Service that may point outside the cluster"
	}
	if p.ranges != nil && p.except != nil {
		p.ranges = without(p.ranges, p.except)
	}
	return p
}

func (c *cluster) networkStance(w workload) stance {
	if w.hostNetwork {
		return stance{snapshot.EgressOpen, "its pods use the host's network, where policies do not reach", w.place}
	}
	if c.unenforced != nil {
		return *c.unenforced
	}
	if closing := c.selecting(w.pods, nil, func(p *policy) bool { return p.isolates }); len(closing) > 0 {
		return stance{snapshot.EgressClosed, closing[0].rule + " selects all of its pods", closing[0].place}
	}
	if denying := c.selecting(w.pods, nil, denies); c.denied(denying, nil).Equal(everywhere()) {
		return stance{snapshot.EgressClosed, denying[0].rule + " denies the world", denying[0].place}
	}
	return stance{snapshot.EgressOpen, "no policy that isolates egress selects all of its pods", w.place}
}

func (c *cluster) reportPolicies() {
	for _, name := range slices.Sorted(maps.Keys(c.policies)) {
		for _, p := range c.policies[name] {
			denying := c.denying(p)
			for _, allow := range p.allows {
				c.reportPeer(c.resolve(allow), c.denied(denying, allow.ports), p.origin)
			}
		}
	}
}

// denying lists the policies whose denies reach every pod that p selects.
func (c *cluster) denying(p *policy) []*policy {
	if p.selector == nil {
		return []*policy{p}
	}
	selected := pods{namespace: cmp.Or(p.namespace, anyNamespace), labels: map[string]string{}}
	for key, value := range p.selector.MatchLabels {
		selected.labels[labelKey(key)] = value
	}
	return c.selecting(selected, p.selector, denies)
}

func (c *cluster) reportPeer(p peer, denied *netipx.IPSet, by origin) {
	by.line, by.note = p.line, p.note
	switch {
	case denied.Equal(everywhere()):
	case p.doubt != "":
		c.allowUndecided(p.doubt, by)
	case p.ranges != nil:
		c.allowRanges(without(p.ranges, denied), by)
	case p.host != "":
		c.allowTarget(p.host, by)
	}
}
