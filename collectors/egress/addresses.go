package egress

import (
	"net/netip"

	"go4.org/netipx"

	"assay/internal/config"
)

func allIPv4() netip.Prefix { return netip.PrefixFrom(netip.IPv4Unspecified(), 0) }

func allIPv6() netip.Prefix { return netip.PrefixFrom(netip.IPv6Unspecified(), 0) }

func everywhere() *netipx.IPSet { return setOf(allIPv4(), allIPv6()) }

func setOf(prefixes ...netip.Prefix) *netipx.IPSet {
	var builder netipx.IPSetBuilder
	for _, prefix := range prefixes {
		builder.AddPrefix(prefix)
	}
	return build(&builder)
}

// parseSet reports false if one of the texts is not a range.
func parseSet(texts ...string) (*netipx.IPSet, bool) {
	prefixes := make([]netip.Prefix, len(texts))
	for i, text := range texts {
		var ok bool
		if prefixes[i], ok = config.ParseRange(text); !ok {
			return nil, false
		}
	}
	return setOf(prefixes...), true
}

func without(set, removed *netipx.IPSet) *netipx.IPSet {
	if spans := set.Ranges(); len(spans) == 1 && !removed.OverlapsRange(spans[0]) { // far quicker than building a set
		return set
	}
	var builder netipx.IPSetBuilder
	builder.AddSet(set)
	builder.RemoveSet(removed)
	return build(&builder)
}

func isEmpty(set *netipx.IPSet) bool { return len(set.Ranges()) == 0 }

func build(builder *netipx.IPSetBuilder) *netipx.IPSet {
	set, _ := builder.IPSet() // only an invalid range is an error, and ours have been parsed
	return set
}
