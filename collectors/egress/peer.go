package egress

import (
	"slices"
	"strconv"

	"go4.org/netipx"
)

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
