package main

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"assay/collectors"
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

// instantFlag is a time in RFC 3339, or a UTC day's start.
type instantFlag struct{ time.Time }

func (f *instantFlag) Type() string { return "time" }

func (f *instantFlag) String() string {
	if f.IsZero() {
		return ""
	}
	return f.Format(time.RFC3339)
}

func (f *instantFlag) Set(text string) error {
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		if at, err := time.Parse(layout, text); err == nil && at.Year() >= 1970 && at.Year() <= 2200 {
			f.Time = at.UTC()
			return nil
		}
	}
	return fmt.Errorf("write it as 2027-03-31T00:00:00Z or 2027-03-31, between 1970 and 2200")
}

// newJob starts an order for the collectors, at the real time unless asOf is set.
func newJob(cfg *config.Config, asOf time.Time, ui *progress) *collectors.Job {
	job := &collectors.Job{Config: cfg, Now: asOf, AsOf: !asOf.IsZero(), Progress: ui.working}
	if !job.AsOf {
		job.Now = time.Now().UTC().Truncate(time.Microsecond) // as fine as PostgreSQL's
	}
	return job
}
