package subjects

import (
	"context"
	"fmt"
	"strings"

	"assay/collectors/postgres/catalog"
	"assay/collectors/postgres/session"
	"assay/internal/snapshot"
)

// Pairs is a query that pairs a linked relation's rows with their subjects among those in keys, a relation with
// the text column key. It gives that key, and then the columns, which are SQL over from. It follows the same links as Held.
func (k *Kind) Pairs(ctx context.Context, relation *snapshot.Relation, keys, from, columns string) (string, *snapshot.Problem) {
	links, problem := k.Links(ctx, relation)
	if problem != nil {
		return "", problem
	}
	var ways []string
	way := func(owners, on string) {
		ways = append(ways, fmt.Sprintf("SELECT owner.assay_key, %s FROM %s JOIN %s ON %s", columns, from, owners, on))
	}
	for _, link := range links {
		common := k.common(link)
		wanted := k.convert("owner.assay_key", asText, common)
		on := k.convert(link.value, link.form, common) + " = " + wanted
		if link.array {
			on = fmt.Sprintf("%s IN (SELECT %s FROM unnest(%s) e(key))", wanted, k.convert("e.key", link.form, common), link.value)
		}
		way("(SELECT key FROM "+keys+") owner(assay_key)", on)
	}
	for _, hop := range k.Hops(relation) {
		if k.distance[hop.Parent] >= k.distance[relation] {
			continue
		}
		var targets []string
		for _, name := range hop.TargetColumns {
			targets = append(targets, "t."+session.Ident(name))
		}
		parents, problem := k.Pairs(ctx, hop.Parent, keys, catalog.Table(hop.Parent)+" t", strings.Join(targets, ", "))
		if problem != nil {
			return "", problem
		}
		child, parent := hop.Ends("t", "owner")
		way("("+parents+") owner", "("+child+") = ("+parent+")")
	}
	return strings.Join(ways, " UNION ALL "), nil
}

// Comparable brings a row's value and a key, each with the catalog's name of its type, to one type in any spelling.
func Comparable(value, valueType, key, keyType string) (string, string) {
	valueForm, keyForm := formOf(valueType), formOf(keyType)
	switch {
	case valueType == "citext":
		return "lower(" + value + "::text)", "lower(" + key + "::text)"
	case valueForm == asText:
		return keyForm.parse(value), keyForm.parse(key)
	}
	return value, valueForm.parse(key)
}
