package export

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"assay/collectors/terraform/fact"
)

var (
	arnRegion  = regexp.MustCompile(`^arn:[^:]+:[^:]+:([^:]+):`)
	regionName = regexp.MustCompile(`^[a-z]{2,}(-[a-z]+)+-?\d+(-[a-z])?$`)
)

type providerConfig struct {
	Alias       string         `json:"alias"`
	Module      string         `json:"module_address"`
	Expressions map[string]any `json:"expressions"`
}

// provider gives what the provider's configuration must have been. Resources repeat its default tags beside their own.
func (r *reader) provider(i *instance, p place) cty.Value {
	var written *providerConfig // a state has none
	if block := r.block(i.Module, i.Type+"."+i.Name); block != nil {
		written = cmp.Or(r.Configuration.Providers[block.Provider], &providerConfig{})
	}
	settings := map[string]cty.Value{"region": r.region(i, p, written)}
	if zone, ok := r.setting(written, "zone"); ok {
		settings["zone"] = zone
	}
	for setting, names := range map[string][2]string{"default_tags": {"tags_all", "tags"}, "default_labels": {"terraform_labels", "labels"}} {
		all := p.step(names[0])
		if defaults := r.inherited(i, all, p.step(names[1])); len(defaults) > 0 {
			settings[setting] = cty.ObjectVal(defaults)
		} else if all.unknown == true && (written == nil || written.Expressions[setting] != nil) {
			settings[setting] = fact.Unknown("the plan leaves the provider's %s open until apply", setting)
		}
	}
	return cty.ObjectVal(settings)
}

// inherited is those of all the tags that are not the resource's own.
func (r *reader) inherited(i *instance, all, own place) map[string]cty.Value {
	tags := map[string]cty.Value{}
	for _, name := range all.names() {
		if tag := own.step(name); tag.value == nil && tag.unknown != true {
			tags[name] = r.convert(i, all.step(name), nil)
		}
	}
	return tags
}

func (r *reader) region(i *instance, p place, written *providerConfig) cty.Value {
	if own := p.step("region"); own.unknown != true && !isEmpty(own) {
		return r.convert(i, own, nil)
	}
	arn, _ := child(p.value, "arn").(string)
	if parts := arnRegion.FindStringSubmatch(arn); parts != nil {
		return cty.StringVal(parts[1])
	}
	if region, ok := r.setting(written, "region"); ok {
		return region
	}
	return fact.Unknown("neither the resource nor its provider's configuration shows a region")
}

// setting is a region or zone that is a constant, or a variable that holds nothing but the name of one.
func (r *reader) setting(provider *providerConfig, name string) (cty.Value, bool) {
	if provider == nil || r.mayDerive(provider, name) {
		return cty.NilVal, false
	}
	for module, expression := provider.Module, provider.Expressions[name]; ; {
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
func (r *reader) mayDerive(provider *providerConfig, name string) bool {
	variable := sole(provider.Expressions[name])
	if provider.Alias == "" || variable == "" {
		return false
	}
	for _, other := range r.Configuration.Providers {
		if other != nil && other != provider && other.Module == provider.Module && sole(other.Expressions[name]) == variable {
			return true
		}
	}
	return false
}
