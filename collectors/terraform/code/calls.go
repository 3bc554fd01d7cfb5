package code

import (
	"encoding/json"
	"errors"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Resolver finds the modules that one root calls.
type Resolver struct {
	loader     *Loader
	downloaded map[string]download
}

// download is an entry of the manifest that `terraform init` writes.
type download struct{ Key, Source, Version, Dir string }

// Resolver reads what `terraform init` has downloaded for a root.
func (l *Loader) Resolver(root *Module) *Resolver {
	r := &Resolver{l, map[string]download{}}
	var manifest struct{ Modules []download }
	text, err := Read(filepath.Join(root.Dir, ".terraform", "modules", "modules.json"), maxFileSize)
	if err != nil || json.Unmarshal(text, &manifest) != nil {
		return r // each call then says that its module is absent
	}
	for _, module := range manifest.Modules {
		if module.Dir = strings.ReplaceAll(module.Dir, `\`, "/"); !filepath.IsAbs(module.Dir) {
			module.Dir = filepath.Join(root.Dir, module.Dir)
		}
		r.downloaded[module.Key] = module
	}
	return r
}

// Resolve returns the module that a call names. The key is the names of the calls from the root, joined by dots.
// An error does not quote the source, which may hold a token.
func (r *Resolver) Resolve(caller *Module, call *hclsyntax.Block, key string) (*Module, error) {
	source := Literal(call.Body, "source")
	dir, local := localSource(caller, source)
	if !local || source == "" {
		switch download, found := r.downloaded[key]; {
		case !found:
			return nil, errors.New("has not been downloaded")
		case !download.matches(source, Literal(call.Body, "version")):
			return nil, errors.New("was downloaded from another source or version")
		default:
			dir = download.Dir
		}
	}
	if module := r.loader.Module(dir); module != nil {
		return module, nil
	}
	return nil, errors.New("names a folder with no Terraform in it")
}

var spelling = regexp.MustCompile(`^\w+::|\w+://|git@|\.git\b|[/:]`)

// matches allows for the ways in which Terraform spells out a source: with a registry's host, a scheme or .git.
func (d download) matches(source, constraints string) bool {
	plain := func(source string) string { return strings.ToLower(spelling.ReplaceAllString(source, "")) }
	return source != "" && strings.HasSuffix(plain(d.Source), plain(source)) && allows(constraints, d.Version)
}
