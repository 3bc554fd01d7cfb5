package pack

import (
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	"golang.org/x/sync/errgroup"
)

// Compiling all Rego would be most of a small run's time. So a run compiles only the rules that its steps can
// reach, each folder's on its own core, and leaves the type checks of the built-in ones to `assay lint` and the tests.

// Program is the compiled Rego for some steps.
type Program struct {
	byFolder map[string]*ast.Compiler
	whole    *ast.Compiler // where it is too small to be worth splitting
}

// Compiler gives the compiler that has the rule.
func (p *Program) Compiler(rule *Rule) *ast.Compiler {
	if p.whole != nil {
		return p.whole
	}
	return p.byFolder[rule.folder]
}

// CompileSteps compiles all that judging with the rules needs. It is safe for concurrent use.
func (p *Pack) CompileSteps(rules []*Rule) (*Program, error) {
	refs := map[string][]Ref{}
	for _, rule := range rules {
		refs[rule.folder] = append(refs[rule.folder], Ref{Path: rule.Path}, rule.Population, rule.Applies, rule.Asks)
	}
	program := &Program{byFolder: map[string]*ast.Compiler{}}
	var mu sync.Mutex
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for folder := range refs {
		group.Go(func() error {
			compiler, err := p.compile(refs[folder])
			mu.Lock()
			defer mu.Unlock()
			program.byFolder[folder] = compiler
			return err
		})
	}
	return program, group.Wait()
}

// ReadsFacts reports whether the rule may depend on more than the configuration, and so has to wait for the collectors.
func (p *Pack) ReadsFacts(ref Ref) bool { return p.source.readsFacts(dotted(ref.Path)) }

// CompileRefs compiles the rules that the references name.
func (p *Pack) CompileRefs(refs []Ref) (*Program, error) {
	compiler, err := p.compile(refs)
	return &Program{whole: compiler}, err
}

// compile does the same work only once, since planning starts it and judging waits for it.
func (p *Pack) compile(refs []Ref) (*ast.Compiler, error) {
	var paths []string
	for _, ref := range refs {
		if ref.Path != nil {
			paths = append(paths, dotted(ref.Path))
		}
	}
	slices.Sort(paths)
	once, _ := p.compiled.LoadOrStore(strings.Join(slices.Compact(paths), " "), sync.OnceValues(func() (*ast.Compiler, error) {
		compiler := NewCompiler().WithStrict(false).WithSkipStages(p.needlessStages()...)
		if compiler.Compile(p.source.reachable(paths)); compiler.Failed() {
			return nil, compiler.Errors
		}
		return compiler, nil
	}))
	return once.(func() (*ast.Compiler, error))()
}

// needlessStages are the type checks, and what concerns tests or builtins that are not allowed.
func (p *Pack) needlessStages() []ast.StageID {
	stages := []ast.StageID{
		ast.StageCheckTypes, ast.StageCheckVoidCalls, ast.StageCheckDeprecatedBuiltins, ast.StageBuildRequiredCapabilities,
		ast.StageParseMetadataBlocks, ast.StageSetAnnotationSet, ast.StageRewriteRegoMetadataCalls, ast.StageRewriteTestRulesForTracing,
	}
	// Load has checked the user's Rego, and the tests the binary's own. Nobody vouches for the built-in pack in a bundle.
	if slices.ContainsFunc(p.Folders, func(f Folder) bool { return f.embedded }) {
		stages = append(stages, ast.StageSetGraph, ast.StageCheckRecursion, ast.StageCheckRuleConflicts, ast.StageCheckUndefinedFuncs)
	}
	return stages
}
