package pack

import (
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
)

// source is the parsed Rego, of which a part can be taken with all that it refers to.
type source struct {
	modules map[string]*ast.Module
	rules   map[string][]*ast.Rule // by path, such as data.assay.pg.tables
	below   map[string][]*ast.Rule // by each shorter path, such as data.assay.pg
}

func newSource(modules map[string]*ast.Module) *source {
	s := &source{modules: modules, rules: map[string][]*ast.Rule{}, below: map[string][]*ast.Rule{}}
	for _, module := range modules {
		for _, rule := range module.Rules {
			path := pathOf(rule)
			s.rules[path] = append(s.rules[path], rule)
			for _, outer := range parents(path) {
				s.below[outer] = append(s.below[outer], rule)
			}
		}
	}
	return s
}

func pathOf(rule *ast.Rule) string {
	return dotted(rule.Module.Package.Path) + "." + rule.Head.Ref()[0].Value.String()
}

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

// follow gives the paths in data and input that these lead to, and the rules there.
// It errs towards too much: a local variable that bears a rule's name leads to the rule.
func (s *source) follow(paths []string) (seen map[string]bool, rules map[*ast.Rule]bool) {
	seen, rules = map[string]bool{}, map[*ast.Rule]bool{}
	var visit func(path string)
	visit = func(path string) {
		if seen[path] {
			return
		}
		seen[path] = true
		for _, rule := range s.at(path) {
			if !rules[rule] {
				rules[rule] = true
				s.references(rule, visit)
			}
		}
	}
	for _, path := range paths {
		visit(path)
	}
	return seen, rules
}

// readsFacts reports whether a rule may depend on more of the input than the configuration.
func (s *source) readsFacts(path string) bool {
	seen, _ := s.follow([]string{path})
	for read := range seen {
		if strings.HasPrefix(read, "input") && !strings.HasPrefix(read+".", "input.config.") {
			return true
		}
	}
	return false
}

// reachable is the modules with only the rules that the paths lead to.
func (s *source) reachable(paths []string) map[string]*ast.Module {
	_, kept := s.follow(paths)
	modules := map[string]*ast.Module{}
	for name, module := range s.modules {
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
func (s *source) at(path string) []*ast.Rule {
	found := slices.Concat(s.rules[path], s.below[path])
	for _, outer := range parents(path) {
		found = append(found, s.rules[outer]...)
	}
	return found
}

// parents gives a and a.b for a.b.c.
func parents(path string) (all []string) {
	for end, r := range path {
		if r == '.' {
			all = append(all, path[:end])
		}
	}
	return all
}

func (s *source) references(rule *ast.Rule, visit func(path string)) {
	own, roots := dotted(rule.Module.Package.Path), map[string]string{"data": "data", "input": "input"}
	for _, imported := range rule.Module.Imports {
		if ref, ok := imported.Path.Value.(ast.Ref); ok && (ref.HasPrefix(ast.DefaultRootRef) || ref.HasPrefix(ast.InputRootRef)) {
			roots[string(imported.Name())] = dotted(ref)
		}
	}
	resolve := func(path string) {
		head, _, _ := strings.Cut(path, ".")
		if root := roots[head]; root != "" {
			visit(root + path[len(head):])
		} else if s.rules[own+"."+head] != nil {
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
