package pack

import (
	"slices"
	"strings"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
)

// Compiling all Rego would be most of a small run's time. So a run compiles only the rules that its steps can
// reach, and leaves the type checks of the built-in ones to `assay lint` and the tests.

// programs is the parsed Rego, and what has been compiled of it.
type programs struct {
	modules  map[string]*ast.Module
	rules    map[string][]*ast.Rule // by path, such as data.assay.pg.tables
	mu       sync.Mutex
	compiled map[string]func() *ast.Compiler
}

func newPrograms(modules map[string]*ast.Module) *programs {
	p := &programs{modules: modules, rules: map[string][]*ast.Rule{}, compiled: map[string]func() *ast.Compiler{}}
	for _, module := range modules {
		for _, rule := range module.Rules {
			p.rules[pathOf(rule)] = append(p.rules[pathOf(rule)], rule)
		}
	}
	return p
}

func nameOf(rule *ast.Rule) string { return rule.Head.Ref()[0].Value.String() }

func pathOf(rule *ast.Rule) string { return dotted(rule.Module.Package.Path) + "." + nameOf(rule) }

// dotted spells a reference as far as it is constant.
func dotted(ref ast.Ref) string {
	path := ref[0].Value.String()
	for _, term := range ref[1:] {
		key, ok := term.Value.(ast.String)
		if !ok {
			break
		}
		path += "." + string(key)
	}
	return path
}

// Compile gives a compiler that has the rules at the paths, and all that they refer to. It is safe for concurrent use.
func (p *programs) Compile(paths ...string) (*ast.Compiler, error) {
	key := strings.Join(slices.Compact(slices.Sorted(slices.Values(paths))), " ")
	p.mu.Lock()
	compile := p.compiled[key]
	if compile == nil {
		compile = sync.OnceValue(func() *ast.Compiler {
			compiler := NewCompiler().WithStrict(false).WithSkipStages(ast.StageCheckTypes, ast.StageBuildRequiredCapabilities)
			compiler.Compile(p.reachable(paths))
			return compiler
		})
		p.compiled[key] = compile
	}
	p.mu.Unlock()
	if compile().Failed() {
		return nil, compile().Errors
	}
	return compile(), nil
}

// reachable errs towards too much: a local variable that bears a rule's name keeps the rule.
func (p *programs) reachable(paths []string) map[string]*ast.Module {
	seen, kept := map[string]bool{}, map[*ast.Rule]bool{}
	var visit func(path string)
	visit = func(path string) {
		if seen[path] {
			return
		}
		seen[path] = true
		for _, rule := range p.at(path) {
			if !kept[rule] {
				kept[rule] = true
				p.references(rule, visit)
			}
		}
	}
	for _, path := range paths {
		visit(path)
	}
	modules := map[string]*ast.Module{}
	for name, module := range p.modules {
		rules := slices.DeleteFunc(slices.Clone(module.Rules), func(rule *ast.Rule) bool { return !kept[rule] })
		if len(rules) > 0 {
			part := *module
			part.Rules, part.Annotations, part.Comments = rules, nil, nil
			modules[name] = &part
		}
	}
	return modules
}

// at finds the rules that a path leads into, or that lie below it.
func (p *programs) at(path string) []*ast.Rule {
	if rules := p.rules[path]; rules != nil {
		return rules
	}
	var found []*ast.Rule
	for other, rules := range p.rules {
		if within(path, other) || within(other, path) {
			found = append(found, rules...)
		}
	}
	return found
}

func within(path, outer string) bool {
	rest, ok := strings.CutPrefix(path, outer)
	return ok && strings.HasPrefix(rest, ".")
}

func (p *programs) references(rule *ast.Rule, visit func(path string)) {
	own, roots := dotted(rule.Module.Package.Path), map[string]string{"data": "data"}
	for _, imported := range rule.Module.Imports {
		if ref, ok := imported.Path.Value.(ast.Ref); ok && ref.HasPrefix(ast.DefaultRootRef) {
			roots[string(imported.Name())] = dotted(ref)
		}
	}
	resolve := func(path string) {
		head, _, _ := strings.Cut(path, ".")
		if root := roots[head]; root != "" {
			visit(root + path[len(head):])
		} else if p.rules[own+"."+head] != nil {
			visit(own + "." + head)
		}
	}
	var walker *ast.GenericVisitor
	walker = ast.NewGenericVisitor(func(node any) bool {
		switch node := node.(type) {
		case *ast.Head:
			walker.Walk(ast.Args(node.Reference)) // the keys in a head such as relations[key(x)]
		case ast.Var:
			resolve(string(node))
		case ast.Ref:
			if _, named := node[0].Value.(ast.Var); named {
				resolve(dotted(node))
				walker.Walk(ast.Args(node[1:]))
				return true
			}
		}
		return false
	})
	walker.Walk(rule)
}
