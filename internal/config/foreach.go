package config

import (
	"maps"
	"regexp"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

const maxInstances = 100_000 // of one block, with the for_each of those around it

// instanceKey keeps a connection string out of a name, which evidence shows.
var instanceKey = regexp.MustCompile(`^[\pL\pN_.-]+$`)

// instance is a block as written, or one of those that its for_each stands for.
type instance struct {
	name string
	body *hclsyntax.Body
	ctx  *hcl.EvalContext
}

// expand turns `postgres "tenant" { for_each = ["a", "b"] }` into tenant-a and tenant-b.
func (d *decoder) expand(block *hclsyntax.Block, ctx *hcl.EvalContext) []instance {
	attr := block.Body.Attributes["for_each"]
	if attr == nil {
		return []instance{{block.Labels[0], block.Body, ctx}}
	}
	d.secrets = append(d.secrets, attr.Expr.Range()) // its values are often connection strings
	all, diags := attr.Expr.Value(ctx)
	if diags.HasErrors() {
		d.mistakes = append(d.mistakes, diags...)
		return nil
	}
	// An empty list is refused: it would take every database out of the audit without a word.
	if all.IsNull() || !all.CanIterateElements() || all.LengthInt() == 0 || all.LengthInt()*d.copies > maxInstances {
		d.mistakes.Add(attr.SrcRange, "Invalid for_each", "Give a list or map that makes 1 to %d blocks in all.", maxInstances)
		return nil
	}
	body := *block.Body
	body.Attributes = maps.Clone(body.Attributes)
	delete(body.Attributes, "for_each")
	var instances []instance
	for key, value := range all.Elements() {
		if !isMapping(all) {
			key = value
		}
		key, err := convert.Convert(key, cty.String)
		if err != nil || key.IsNull() || !instanceKey.MatchString(key.AsString()) {
			d.mistakes.Add(attr.SrcRange, "Invalid for_each", "A list holds names of letters, digits, dots and dashes; put anything else into the values of a map.")
			return nil
		}
		child := ctx.NewChild()
		child.Variables = map[string]cty.Value{"each": cty.ObjectVal(map[string]cty.Value{"key": key, "value": value})}
		instances = append(instances, instance{block.Labels[0] + "-" + key.AsString(), &body, child})
	}
	return instances
}
