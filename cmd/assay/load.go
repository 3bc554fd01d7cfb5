package main

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"assay/controls/pack"
	"assay/evidence/report"
	"assay/internal/config"
)

const defaultConfig = "assay.hcl"

// configFlag is -c, for every command that reads assay.hcl.
type configFlag struct{ path string }

func (f *configFlag) register(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&f.path, "config", "c", defaultConfig, "the configuration `file`")
}

func (f *configFlag) load() (*config.Config, error) { return config.Load(f.path) }

// loadWithPack loads the configuration, and its packs on top of the built-in one.
func (f *configFlag) loadWithPack() (*config.Config, *pack.Pack, error) {
	cfg, err := f.load()
	if err != nil {
		return nil, nil, err
	}
	var dirs []string
	for _, dir := range cfg.System().Packs {
		dirs = append(dirs, cfg.Path(dir))
	}
	p, err := loadPack(dirs)
	if err != nil {
		return nil, nil, err
	}
	return cfg, p, errors.Join(p.Check(cfg), report.CheckScope(cfg, p.Frameworks, slices.Collect(maps.Keys(p.Controls))))
}

// loadPack loads the named packs, or else the configuration's, or else the built-in one alone.
func (f *configFlag) loadPack(dirs []string) (*pack.Pack, error) {
	if _, err := os.Stat(f.path); len(dirs) > 0 || errors.Is(err, fs.ErrNotExist) && f.path == defaultConfig {
		return loadPack(dirs)
	}
	_, p, err := f.loadWithPack()
	return p, err
}

func loadPack(dirs []string) (*pack.Pack, error) {
	folders, err := pack.Read(dirs)
	if err != nil {
		return nil, err
	}
	return pack.Load(append([]pack.Folder{pack.Builtin()}, folders...)...)
}

func completeControls(cfg *configFlag) cobra.CompletionFunc {
	return func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		p, err := cfg.loadPack(nil)
		if err != nil {
			return nil, cobra.ShellCompDirectiveError
		}
		return slices.Sorted(maps.Keys(p.Controls)), cobra.ShellCompDirectiveNoFileComp
	}
}
