package code

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"assay/internal/snapshot"
	"assay/internal/textfile"
)

// Loader parses each folder once. It is safe for concurrent use.
type Loader struct {
	base    string   // messages name files relative to this folder
	modules sync.Map // by folder
	read    sync.Map // a set of the files read, each with its hash
}

// NewLoader returns a loader that names files relative to base, which is absolute.
func NewLoader(base string) *Loader { return &Loader{base: base} }

// Name is how messages and findings name a path.
func (l *Loader) Name(path string) string { return Relative(l.base, path) }

// Module returns the module in a folder, or nil if there is none.
func (l *Loader) Module(dir string) *Module {
	if load, seen := l.modules.Load(dir); seen {
		return load.(func() *Module)()
	}
	return l.moduleAt(Real(dir))
}

// moduleAt is Module for a path that holds no links.
func (l *Loader) moduleAt(dir string) *Module {
	load, _ := l.modules.LoadOrStore(dir, sync.OnceValue(func() *Module { return l.load(dir) }))
	return load.(func() *Module)()
}

func (l *Loader) load(dir string) *Module {
	entries, _ := os.ReadDir(dir) // whoever named the folder reports that it holds no module
	names := codeFiles(entries)
	if len(names) == 0 {
		return nil
	}
	bodies, problems := make([]*hclsyntax.Body, len(names)), make([]*snapshot.Problem, len(names))
	SideBySide(len(names), func(i int) { bodies[i], problems[i] = l.parse(filepath.Join(dir, names[i]), jsonModule) })
	m := &Module{
		Dir: dir, Blocks: map[string]*hclsyntax.Block{}, Locals: map[string]hclsyntax.Expression{}, ProviderTypes: map[string]string{},
	}
	for i, name := range names {
		if problems[i] != nil {
			m.Problems = append(m.Problems, *problems[i])
		} else {
			m.add(bodies[i], isOverride(name))
		}
	}
	return m
}

// codeFiles lists a module's files in the order in which they apply. As in OpenTofu, x.tofu hides x.tf.
func codeFiles(entries []fs.DirEntry) []string {
	present := map[string]bool{}
	for _, entry := range entries {
		present[entry.Name()] = !entry.IsDir() && !strings.HasPrefix(entry.Name(), ".")
	}
	var files, overrides []string
	for _, entry := range entries {
		name := entry.Name()
		stem, language, encoding := splitName(name)
		isCode := language == ".tofu" || language == ".tf" && !present[stem+".tofu"+encoding]
		switch {
		case !present[name] || !isCode:
		case isOverride(name):
			overrides = append(overrides, name)
		default:
			files = append(files, name)
		}
	}
	return slices.Concat(files, overrides)
}

// splitName makes main, .tf and .json of main.tf.json.
func splitName(name string) (stem, language, encoding string) {
	native := strings.TrimSuffix(name, ".json")
	language = filepath.Ext(native)
	return strings.TrimSuffix(native, language), language, name[len(native):]
}

func isOverride(name string) bool {
	stem, _, _ := splitName(name)
	return stem == "override" || strings.HasSuffix(stem, "_override")
}

// Values parses a file of variable values.
func (l *Loader) Values(path string) (hclsyntax.Attributes, *snapshot.Problem) {
	body, problem := l.parse(path, jsonValues)
	if problem != nil {
		return nil, problem
	}
	if len(body.Blocks) > 0 {
		return nil, syntaxProblem(l.Name(path), &hcl.Diagnostic{Subject: &body.Blocks[0].TypeRange})
	}
	return body.Attributes, nil
}

func (l *Loader) parse(path string, fromJSON jsonGrammar) (*hclsyntax.Body, *snapshot.Problem) {
	name := l.Name(path)
	text, err := Read(path, maxFileSize)
	if err != nil {
		return nil, Unreadable(name, err)
	}
	l.Note(path, text)
	var body *hclsyntax.Body
	var diags hcl.Diagnostics
	if strings.HasSuffix(name, ".json") {
		body, diags = parseJSON(text, name, fromJSON)
	} else {
		body, diags = textfile.ParseHCL(text, name)
	}
	if diags.HasErrors() {
		return nil, syntaxProblem(name, diags[0])
	}
	return body, nil
}

// syntaxProblem leaves out the parser's detail, which may quote a secret.
func syntaxProblem(name string, diag *hcl.Diagnostic) *snapshot.Problem {
	at := hcl.Range{Filename: name, Start: hcl.InitialPos}
	if diag.Subject != nil {
		at.Start = diag.Subject.Start
	}
	cause := fmt.Sprintf("%s:%d does not parse", name, at.Start.Line)
	if summary := diag.Summary; summary != "" && !strings.ContainsAny(summary, `"'`) {
		cause += ": " + strings.ToLower(summary[:1]) + summary[1:]
	}
	return new(Problem(at, cause, "Correct the file; `terraform validate` shows the mistake in full."))
}
