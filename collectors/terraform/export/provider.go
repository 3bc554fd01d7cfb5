package export

import (
	"reflect"
	"regexp"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"assay/collectors/terraform/fact"
)

var (
	arnRegion  = regexp.MustCompile(`^arn:[^:]+:[^:]+:([^:]+):`)
	regionName = regexp.MustCompile(`^[a-z]{2,}(-[a-z]+)+-?\d+(-[a-z])?$`)
)

// provider gives what the provider's configuration must have been. Resources repeat its default tags beside their own.
func (r *reader) provider(i *instance, p place) cty.Value {
	settings := map[string]cty.Value{"region": r.region(i, p)}
	if zone, ok := r.setting(i, "zone"); ok {
		settings["zone"] = zone
	}
	for setting, names := range map[string][2]string{"default_tags": {"tags_all", "tags"}, "default_labels": {"terraform_labels", "labels"}} {
		all, own := p.step(names[0]), p.step(names[1])
		if all.unknown == true && r.configures(i, setting) {
			settings[setting] = fact.Unknown("the plan leaves the provider's %s open until apply", setting)
		}
		defaults := map[string]cty.Value{}
		for _, mirror := range []any{all.value, all.unknown} {
			tags, _ := mirror.(map[string]any)
			for name := range tags {
				if tag := own.step(name); tag.value == nil && tag.unknown != true {
					defaults[name] = r.convert(i, all.step(name), nil)
				}
			}
		}
		if len(defaults) > 0 {
			settings[setting] = cty.ObjectVal(defaults)
		}
	}
	return cty.ObjectVal(settings)
}

func (r *reader) region(i *instance, p place) cty.Value {
	if own := p.step("region"); own.unknown != true && !isEmpty(own) {
		return r.convert(i, own, nil)
	}
	if arn, _ := child(p.value, "arn").(string); arnRegion.MatchString(arn) {
		return cty.StringVal(arnRegion.FindStringSubmatch(arn)[1])
	}
	if region, ok := r.setting(i, "region"); ok {
		return region
	}
	return fact.Unknown("neither the resource nor its provider's configuration shows a region")
}

// written returns an expression of the instance's provider block, and the module in which that stands.
func (r *reader) written(i *instance, name string) (module string, expression any) {
	block := r.block(i.Module, i.Type+"."+i.Name)
	if block == nil {
		return "", nil
	}
	provider := r.Configuration.Providers[block.Provider]
	return provider.Module, provider.Expressions[name]
}

func (r *reader) configures(i *instance, name string) bool {
	_, expression := r.written(i, name)
	return expression != nil || r.block(i.Module, i.Type+"."+i.Name) == nil
}

// setting is a region or zone that is a constant, or a variable that holds nothing but the name of one.
func (r *reader) setting(i *instance, name string) (cty.Value, bool) {
	module, expression := r.written(i, name)
	if r.mayDerive(i, name) {
		return cty.NilVal, false
	}
	for {
		if constant, ok := child(expression, "constant_value").(string); ok {
			return cty.StringVal(constant), regionName.MatchString(constant)
		}
		variable, ok := strings.CutPrefix(sole(expression), "var.")
		if !ok {
			return cty.NilVal, false
		}
		if module != "" {
			module, expression = r.argument(module, variable)
			continue
		}
		value, _ := r.Variables[variable].Value.(string)
		if r.Configuration.Root.Variables[variable].Sensitive {
			return fact.Sensitive(cty.StringVal(value)), regionName.MatchString(value)
		}
		return cty.StringVal(value), regionName.MatchString(value)
	}
}

// mayDerive reports whether an aliased provider reads the same variable as another. A plan does not tell whether it
// has the same region, or picks a second one by the first, as the provider of a replica often does.
func (r *reader) mayDerive(i *instance, name string) bool {
	module, expression := r.written(i, name)
	if sole(expression) == "" {
		return false
	}
	own := r.block(i.Module, i.Type+"."+i.Name).Provider
	for key, other := range r.Configuration.Providers {
		if key != own && other.Module == module && reflect.DeepEqual(other.Expressions[name], expression) {
			return r.Configuration.Providers[own].Alias != ""
		}
	}
	return false
}
