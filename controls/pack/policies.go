package pack

import (
	_ "embed"
	"errors"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/storage/inmem"
	"go.yaml.in/yaml/v3"
	"golang.org/x/sync/errgroup"

	"assay/internal/config"
)

// allowedBuiltins lists the functions that Rego may call: those that depend on their arguments alone.
// It is a list of ours, so that a new release of OPA cannot add to it.
//
//go:embed builtins.txt
var allowedBuiltins string

// NewCompiler is strict, and knows only the allowed builtins.
func NewCompiler() *ast.Compiler {
	allowed := strings.Fields(allowedBuiltins)
	capabilities := ast.CapabilitiesForThisVersion()
	capabilities.AllowNet = []string{}
	capabilities.Builtins = slices.DeleteFunc(capabilities.Builtins, func(b *ast.Builtin) bool { return !slices.Contains(allowed, b.Name) })
	return ast.NewCompiler().SetErrorLimit(0).WithStrict(true).WithCapabilities(capabilities)
}

// loadPolicies parses the Rego and finds its steps. It reports whether that worked.
func (p *Pack) loadPolicies(mistakes *config.Mistakes) bool {
	before := len(*mistakes)
	p.loadData(mistakes)
	modules := p.parseModules(false, mistakes)
	if len(*mistakes) > before {
		return false
	}
	p.programs = newPrograms(modules)
	p.compileUserRego(mistakes)
	p.findRules(modules, mistakes)
	return len(*mistakes) == before
}

// compileUserRego checks all of it, used or not, and strictly.
func (p *Pack) compileUserRego(mistakes *config.Mistakes) {
	var paths []string
	for name, module := range p.modules {
		if !IsBuiltin(name) {
			paths = append(paths, dotted(module.Package.Path))
		}
	}
	if len(paths) == 0 {
		return
	}
	compiler := NewCompiler().WithSkipStages(ast.StageCheckUnusedImports) // of a module that is kept in part, they may be
	compiler.Compile(p.reachable(paths))
	addRegoErrors(compiler.Errors, "", mistakes)
}

// TestModules parses all Rego, with the tests that Load leaves out.
func (p *Pack) TestModules() (map[string]*ast.Module, error) {
	var mistakes config.Mistakes
	modules := p.parseModules(true, &mistakes)
	return modules, mistakes.Err()
}

func (p *Pack) parseModules(withTests bool, mistakes *config.Mistakes) map[string]*ast.Module {
	files := slices.DeleteFunc(filesOf(p.Folders, "policies", ".rego"), func(f file) bool { return !withTests && isTest(f.name) })
	parsed, errs := make([]*ast.Module, len(files)), make([]error, len(files))
	options := ast.ParserOptions{ProcessAnnotation: true, Capabilities: ast.CapabilitiesForThisVersion()}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, f := range files {
		group.Go(func() error {
			parsed[i], errs[i] = ast.ParseModuleWithOpts(f.shown, string(f.text), options)
			return nil
		})
	}
	_ = group.Wait() // each error is kept with its file
	modules, builtin := map[string]*ast.Module{}, map[string]bool{}
	for i, f := range files {
		if errs[i] != nil {
			addRegoErrors(errs[i], f.shown, mistakes)
			continue
		}
		modules[f.shown] = parsed[i]
		// Rules of one package merge, so a user's rule there could turn a built-in step's unknown into a pass.
		if name := parsed[i].Package.Path.String(); !f.user {
			builtin[name] = true
		} else if builtin[name] {
			mistakes.Add(config.Line(f.shown, parsed[i].Package.Location.Row), "Reserved package", "%s is built in. Choose another name, and import that one.", name)
		}
	}
	return modules
}

func addRegoErrors(err error, file string, mistakes *config.Mistakes) {
	all, ok := errors.AsType[ast.Errors](err)
	if !ok {
		all = ast.Errors{{Message: err.Error()}}
	}
	for _, e := range all {
		at := config.Line(file, 1)
		if e.Location != nil {
			at = config.Line(e.Location.File, e.Location.Row)
		}
		detail := e.Message
		if e.Details != nil {
			detail += "\n    " + strings.Join(e.Details.Lines(), "\n    ")
		}
		mistakes.Add(at, "Invalid Rego", "%s", detail)
	}
}

// loadData makes policies/X/Y.yaml into data.X.Y. A later pack's keys are merged into an earlier one's.
func (p *Pack) loadData(mistakes *config.Mistakes) {
	data := map[string]any{}
	for _, f := range filesOf(p.Folders, "policies", ".yaml") {
		var value any
		if err := yaml.Unmarshal(f.text, &value); err != nil {
			mistakes.Add(config.Line(f.shown, 1), "Invalid YAML", "%v", err)
			continue
		}
		for _, key := range slices.Backward(strings.Split(strings.TrimSuffix(f.name, path.Ext(f.name)), "/")[1:]) {
			value = map[string]any{key: value}
		}
		Merge(data, value)
	}
	value, err := ast.InterfaceToValue(data)
	if err != nil {
		mistakes.Add(config.Line("policies", 1), "Invalid data", "Quote every key that is not a text: %v", err)
		return
	}
	p.Data = inmem.NewFromASTObject(value.(ast.Object))
}

// Merge applies a JSON merge patch (RFC 7386), changing the target where it can, and returns the result.
func Merge(target, patch any) any {
	changes, ok := patch.(map[string]any)
	if !ok {
		return patch
	}
	object, ok := target.(map[string]any)
	if !ok {
		object = map[string]any{}
	}
	for key, change := range changes {
		if change == nil {
			delete(object, key)
		} else {
			object[key] = Merge(object[key], change)
		}
	}
	return object
}
