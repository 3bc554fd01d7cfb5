// Package report turns a run's results into what people and other tools read: a page, a workbook and OSCAL for the
// bundle, and JUnit, SARIF and Markdown for CI. It decides nothing. In no format does a control that is unknown or
// waived look passed.
package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"assay/evidence/bundle"
	"assay/evidence/report/sheet"
	"assay/internal/config"
	"assay/internal/snapshot"
	"assay/internal/verdict"
)

// Run is what the reports are made from.
type Run struct {
	Results  *verdict.Results
	Snapshot *snapshot.Snapshot
	Tool     string // assay's version
	Signer   string // the signing key's fingerprint
	Sequence int    // the bundle's place in its chain
	Commit   string
	// PullRequest is set for a run on a proposed change, and Records holds the bundle's files that are no reports.
	PullRequest bool
	Records     map[string][]byte

	Base     string           // assay.hcl's folder relative to the repository's root, for paths in SARIF and Markdown
	Baseline *verdict.Results // optional: Markdown and SARIF then show what is new and what is fixed

	// BaselineSetup lets them tell a fix from a loosened class or table, which results alone may not show.
	BaselineSetup *bundle.Setup
}

// Files makes a bundle's reports: report.html, workbook.xlsx, oscal.json, subprocessors.csv if there are any,
// and under overflow/ whatever the workbook could not hold.
func Files(run Run) (map[string][]byte, error) {
	var (
		files       map[string][]byte
		html, oscal []byte
		group       errgroup.Group
	)
	views := viewsOf(run.Results)
	recipients := run.recipients(views[subprocessorsView])
	group.Go(func() (err error) { files, err = sheet.Workbook(run.sheets(views, recipients)...); return err })
	group.Go(func() (err error) { html, err = run.html(views, recipients); return err })
	group.Go(func() (err error) { oscal, err = run.oscal(); return err })
	if err := group.Wait(); err != nil {
		return nil, err
	}
	files[bundle.ReportFile], files["oscal.json"] = html, oscal
	if len(recipients) > 0 {
		files["subprocessors.csv"] = registerTable(recipients).CSV()
	}
	return files, nil
}

func (r Run) config() *config.Config { return cmp.Or(r.Snapshot.Config, &config.Config{}) }

// own is the organisation's id and owner for a control; the owner defaults to the pack's.
func (r Run) own(control *verdict.Control) config.OwnControl {
	own := *cmp.Or(r.config().System().Controls[control.ID], &config.OwnControl{})
	own.Owner = cmp.Or(own.Owner, control.Owner)
	return own
}

// capped is the start of a list, with the length of the whole.
type capped[T any] struct {
	Items []T
	Total int
}

func first[T any](n int, all []T) capped[T] { return capped[T]{all[:min(n, len(all))], len(all)} }

// Left is how many are not among the items.
func (c capped[T]) Left() int { return c.Total - len(c.Items) }

func sortedKeys[T any](m map[string]T) []string { return slices.Sorted(maps.Keys(m)) }

// joined is strings.Join without the empty parts.
func joined(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), separator)
}
