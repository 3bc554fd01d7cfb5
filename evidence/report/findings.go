package report

import (
	"cmp"
	"io/fs"
	"iter"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"assay/internal/verdict"
)

// entry is a finding with its control.
type entry struct {
	control *verdict.Control
	*verdict.Finding
}

// controls yields pointers, since a control is large.
func controls(results *verdict.Results) iter.Seq[*verdict.Control] {
	return func(yield func(*verdict.Control) bool) {
		for i := range results.Controls {
			if !yield(&results.Controls[i]) {
				return
			}
		}
	}
}

func entries(control *verdict.Control, findings []verdict.Finding) []entry {
	all := make([]entry, len(findings))
	for i := range findings {
		all[i] = entry{control, &findings[i]}
	}
	return all
}

// deviations is what failed or is unknown, waived or not, with the gravest first.
func deviations(control *verdict.Control) []entry {
	all := entries(control, control.Findings)
	slices.SortStableFunc(all, func(a, b entry) int { return graverFirst(a.Effective(), b.Effective()) })
	return all
}

// examined is what passed or was excluded.
func examined(control *verdict.Control) []entry {
	var all []entry
	for _, step := range control.Steps {
		all = append(all, entries(control, step.Examined)...)
	}
	return all
}

func gravestControlsFirst(results *verdict.Results) []*verdict.Control {
	return slices.SortedStableFunc(controls(results), func(a, b *verdict.Control) int { return graverFirst(a.Status, b.Status) })
}

func graverFirst(a, b verdict.Status) int {
	switch {
	case a == b:
		return 0
	case verdict.Worst(a, b) == a:
		return -1
	default:
		return 1
	}
}

// Observed is what the rule saw.
func (e entry) Observed() string { return cmp.Or(e.Seen, e.Message) }

// Advice is the finding's own remedy, or else its control's.
func (e entry) Advice() string { return cmp.Or(e.Remedy, e.control.Remedy) }

// Place is FILE:LINE, as far as those are known.
func (e entry) Place() string { return place(e.File, e.Line) }

func (e entry) sentence() string { return cmp.Or(e.Message, e.Seen) }

func place(file string, line int) string {
	if file == "" || line < 1 {
		return file
	}
	return file + ":" + strconv.Itoa(line)
}

// Details is the finding's labels and figures in a line.
func (e entry) Details() string {
	parts := make([]string, 0, 16)
	for key, label := range e.Labels {
		if key != "view" && label != "" {
			parts = append(parts, strings.ReplaceAll(key, "_", " ")+": "+label)
		}
	}
	labels := len(parts)
	for key, figure := range e.Figures {
		parts = append(parts, strings.ReplaceAll(key, "_", " ")+": "+grouped(figure))
	}
	slices.Sort(parts[:labels])
	slices.Sort(parts[labels:])
	return strings.Join(parts, "; ")
}

// locate gives a finding a path from the repository's root. One with no file there, as about a live table,
// is placed in the configuration: at its table's block or its database's, if it has one.
func (r Run) locate(e entry) (file string, line int) {
	base, cfg := filepath.ToSlash(r.Base), r.config()
	if file = path.Join(base, filepath.ToSlash(e.File)); e.File != "" && !filepath.IsAbs(e.File) && fs.ValidPath(file) {
		return file, e.Line
	}
	name := cmp.Or(cfg.File, "assay.hcl")
	if file = path.Join(base, name); !fs.ValidPath(file) {
		file = name
	}
	source, rest, _ := strings.Cut(e.Subject, "/")
	relation, _, _ := strings.Cut(rest, "/")
	if database := cfg.Postgres[source]; database != nil {
		line = database.Line
		if table := database.Tables[relation]; table != nil {
			line = table.Line
		}
	}
	return file, line
}
