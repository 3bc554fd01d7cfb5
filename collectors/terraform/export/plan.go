package export

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"assay/collectors/terraform/fact"
)

type change struct {
	instance
	DeposedKey string `json:"deposed"`
	Change     struct {
		After     map[string]any `json:"after"`
		Unknown   any            `json:"after_unknown"`
		Sensitive any            `json:"after_sensitive"`
	} `json:"change"`
}

type configuration struct {
	Providers map[string]struct {
		Module      string         `json:"module_address"`
		Expressions map[string]any `json:"expressions"`
	} `json:"provider_config"`
	Root moduleConfig `json:"root_module"`
}

type moduleConfig struct {
	Resources []blockConfig `json:"resources"`
	Calls     map[string]struct {
		Expressions map[string]any `json:"expressions"`
		Module      *moduleConfig  `json:"module"`
		repetition
	} `json:"module_calls"`
	Outputs map[string]struct {
		Expression any `json:"expression"`
	} `json:"outputs"`
	Variables map[string]struct {
		Sensitive bool `json:"sensitive"`
	} `json:"variables"`
	blocks map[string]*blockConfig
}

type blockConfig struct {
	Address     string         `json:"address"`
	Provider    string         `json:"provider_config_key"`
	Expressions map[string]any `json:"expressions"`
	Mode        string         `json:"mode"`
	repetition
}

type repetition struct {
	Count   any `json:"count_expression"`
	ForEach any `json:"for_each_expression"`
}

// omits reports whether a plan lacks a resource that must be there. Only newer plans say that they were made with -target.
func (m *moduleConfig) omits(prefix string, exists map[string]bool) bool {
	for name, call := range m.Calls {
		if call.Count == nil && call.ForEach == nil && call.Module != nil && call.Module.omits(prefix+"module."+name+".", exists) {
			return true
		}
	}
	return slices.ContainsFunc(m.Resources, func(block blockConfig) bool {
		return block.Mode == "managed" && block.Count == nil && block.ForEach == nil && !exists[prefix+block.Address]
	})
}

// planned lists what will exist once the plan is applied. Only the changes say what is unknown.
func (f *file) planned() (all []*instance) {
	changed := map[string]bool{}
	for _, c := range f.Changes {
		if c.Change.After != nil && c.DeposedKey == "" {
			c.Values, c.unknown, c.Sensitive = c.Change.After, c.Change.Unknown, c.Change.Sensitive
			all, changed[c.Address] = append(all, &c.instance), true
		}
	}
	if f.Planned != nil {
		all = append(all, slices.DeleteFunc(f.Planned.Root.instances(), func(i *instance) bool { return changed[i.Address] })...)
	}
	return all
}

// reader answers for an instance from the rest of the file.
type reader struct {
	*file
	exists map[string]bool
}

func newReader(f *file, instances []*instance) *reader {
	r := &reader{f, map[string]bool{}}
	for _, i := range instances {
		r.exists[i.Address] = i.Mode != "data"
	}
	return r
}

const keyPattern = `(?:\[(?:\d+|"(?:[^"\\]|\\.)*")\])?`

var (
	callStep = regexp.MustCompile(`module\.([^.\[]+)` + keyPattern)
	// reference splits `a.b[0].c` into its first two names with their key, and the one attribute that follows.
	reference = regexp.MustCompile(`^(([^.\[]+)\.([^.\[]+)` + keyPattern + `)(?:\.([^.\[]+))?$`)
)

func callsOf(module string) (names []string) {
	for _, step := range callStep.FindAllStringSubmatch(module, -1) {
		names = append(names, step[1])
	}
	return names
}

func (r *reader) module(address string) *moduleConfig {
	m := &r.Configuration.Root
	for _, name := range callsOf(address) {
		if m = m.Calls[name].Module; m == nil {
			return &moduleConfig{}
		}
	}
	return m
}

func (r *reader) block(module, address string) *blockConfig {
	m := r.module(module)
	if m.blocks == nil {
		m.blocks = map[string]*blockConfig{}
		for i := range m.Resources {
			m.blocks[m.Resources[i].Address] = &m.Resources[i]
		}
	}
	return m.blocks[address]
}

func isExpression(v map[string]any) bool {
	_, constant := v["constant_value"]
	return constant || v["references"] != nil
}

// common merges the blocks of one type, since those of a set come in another order than their values.
func common(blocks []any) any {
	merged := map[string]any{}
	for _, block := range blocks {
		expressions, _ := block.(map[string]any)
		for name, expression := range expressions {
			if earlier, seen := merged[name]; seen && !reflect.DeepEqual(earlier, expression) {
				expression = opaque
			}
			merged[name] = expression
		}
	}
	return merged
}

// sole returns the one thing that an expression refers to. A plan lists each reference followed by its own beginnings.
func sole(expression any) string {
	references, _ := child(expression, "references").([]any)
	first, _ := child(references, "0").(string)
	for _, other := range references {
		if other, _ := other.(string); other != first && !strings.HasPrefix(first, other+".") && !strings.HasPrefix(first, other+"[") {
			return ""
		}
	}
	return first
}

// identifying matches the attributes that name another resource.
var identifying = regexp.MustCompile(
	`(^|_)(id|arn|identifier|self_link)s?$|_name$|^(bucket|security_groups|replicate_source_db|network|topic)$`)

// unknown is a value that the plan leaves open. A plan lists what an expression refers to, but not what it does with
// that, so the value is taken for the reference only in an attribute where nothing else would be of use.
func (r *reader) unknown(i *instance, p place) cty.Value {
	v := fact.Unknown("the plan leaves the value open until apply")
	if ownName := strings.HasSuffix(i.Type, "_"+p.name); ownName || !identifying.MatchString(p.name) {
		return v
	}
	if target := r.follow(i.Module, r.perInstance(i, p), 0); target != nil {
		return v.Mark(target)
	}
	return v
}

// perInstance is sole, but also reads each.value.id and b[each.key].id as the like-keyed instance of another block.
// Of the latter a plan shows only b and each.key, so the attribute is taken to be the one that is wanted.
func (r *reader) perInstance(i *instance, p place) string {
	if references, _ := child(p.written, "references").([]any); len(references) == 2 && references[1] == "each.key" {
		attribute := "id"
		if strings.HasSuffix(p.name, "arn") {
			attribute = "arn"
		}
		return fmt.Sprint(references[0], i.key(), ".", attribute)
	}
	name := sole(p.written)
	if attribute, ok := strings.CutPrefix(name, "each.value."); ok {
		return sole(r.block(i.Module, i.Type+"."+i.Name).ForEach) + i.key() + "." + attribute
	}
	return name
}

const maxHops = 200

// follow traces a reference through variables and outputs to the attribute of a resource.
func (r *reader) follow(module, name string, hops int) *fact.Detail {
	parts := reference.FindStringSubmatch(name)
	if parts == nil || hops > maxHops {
		return nil
	}
	object, kind, label, attribute := strings.TrimPrefix(module+"."+parts[1], "."), parts[2], parts[3], parts[4]
	switch {
	case name == "var."+label && module != "":
		caller, expression := r.argument(module, label)
		return r.follow(caller, sole(expression), hops+1)
	case kind == "module":
		return r.follow(object, sole(r.module(object).Outputs[attribute].Expression), hops+1)
	case attribute != "" && r.exists[object]:
		return &fact.Detail{Ref: object, Attr: attribute}
	}
	return nil
}

// argument returns the module that calls another, and the expression that it gives one of its variables.
func (r *reader) argument(module, variable string) (caller string, expression any) {
	steps := callStep.FindAllStringSubmatchIndex(module, -1)
	if len(steps) == 0 {
		return "", nil
	}
	last := steps[len(steps)-1]
	caller = strings.TrimSuffix(module[:last[0]], ".")
	return caller, r.module(caller).Calls[module[last[2]:last[3]]].Expressions[variable]
}
