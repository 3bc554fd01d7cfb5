package report

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"

	"assay/evidence/change"
	"assay/internal/verdict"
)

// A comment on GitHub holds 65,536 characters, so lists stop once the summary has this many bytes.
const (
	markdownBudget = 50_000
	maxListed      = 40 // per list
	maxLine        = 400
)

// Markdown writes a summary for a CI job's page or a comment on a pull request.
func Markdown(w io.Writer, run Run) error {
	comparison, err := run.compare()
	if err != nil {
		return err
	}
	var out summary
	headline, _ := run.headline()
	out.printf("## assay: %s\n\n**%s** As of %s.\n", markdownText(run.Results.System), headline, moment(run.Results.Now))
	for _, caveat := range run.caveats() {
		out.printf("\n> %s\n", markdownText(shortened(caveat, 5*maxLine)))
	}
	byState, gone := map[string][]entry{}, map[fate][]change.Departure{}
	for _, control := range gravestControlsFirst(run.Results) {
		for _, e := range deviations(control) {
			byState[comparison.state(e)] = append(byState[comparison.state(e)], e)
		}
	}
	for _, departure := range comparison.gone {
		gone[fateOf(departure)] = append(gone[fateOf(departure)], departure)
	}
	if run.Baseline != nil {
		out.printf("\nSince the run of %s: **%d new**, %d changed, **%d fixed**, %d still open.\n",
			moment(run.Baseline.Now), len(byState["new"]), len(byState["updated"]), len(gone[fixed]), len(byState["unchanged"]))
	}
	out.controls(run.Results)
	listOpen := func(title, state string) { printList(&out, title, takingTurns(byState[state]), run.describeOpen) }
	listOpen("Findings", "")
	listOpen("New", "new")
	listOpen("Changed", "updated")
	for _, f := range []fate{fixed, ruleChanged, notExamined} {
		printList(&out, string(f), gone[f], describeGone)
	}
	listOpen("Still open", "unchanged")
	_, err = out.WriteTo(w)
	return err
}

type summary struct{ bytes.Buffer }

func (s *summary) printf(format string, args ...any) { fmt.Fprintf(s, format, args...) }

// controls has a row for each control that needs attention, and names the others.
func (s *summary) controls(results *verdict.Results) {
	others, header := map[string][]string{}, "\n| Result | Control | Findings |\n| --- | --- | ---: |\n"
	for _, control := range gravestControlsFirst(results) {
		if !deviates(control.Status) {
			result := controlResult(control)
			others[result] = append(others[result], control.ID)
			continue
		}
		s.printf("%s| **%s** | %s (%s) | %d |\n", header, controlResult(control), markdownText(shortened(control.Title, maxLine)),
			markdownText(control.ID), len(control.Findings))
		header = ""
	}
	for _, result := range slices.Backward(sortedKeys(others)) { // from Passed down
		s.printf("\n%s: %s.\n", result, markdownText(shortened(strings.Join(others[result], ", "), 10*maxLine)))
	}
}

func printList[T any](s *summary, title string, all []T, describe func(T) string) {
	if len(all) == 0 {
		return
	}
	s.printf("\n### %s (%d)\n\n", title, len(all))
	for i, e := range all {
		if i == maxListed || s.Len() > markdownBudget {
			s.printf("- %d more are in the bundle's results.json.\n", len(all)-i)
			return
		}
		s.printf("- %s\n", describe(e))
	}
}

// takingTurns moves each control's later findings to the end, so that one with very many cannot crowd out the others.
func takingTurns(all []entry) []entry {
	const turn = 5
	var early, late []entry
	seen := map[*verdict.Control]int{}
	for _, e := range all {
		seen[e.control]++
		if seen[e.control] <= turn || len(all) <= maxListed {
			early = append(early, e)
		} else {
			late = append(late, e)
		}
	}
	return slices.Concat(early, late)
}

func (r Run) describeOpen(e entry) string {
	where := ""
	if e.File != "" {
		where = " at " + codeSpan(place(r.locate(e)))
	}
	return joined("  \n  ", fmt.Sprintf("**%s** %s: %s%s", e.Result(), markdownText(e.control.ID), codeSpan(e.Subject), where),
		markdownText(shortened(e.sentence(), maxLine)), markdownText(shortened(e.Advice(), maxLine)))
}

func describeGone(d change.Departure) string {
	return joined("  \n  ", markdownText(d.Control)+": "+codeSpan(d.Subject), markdownText(shortened(d.Changes, maxLine)))
}

// markdownText makes any text one line that shows as it is: no emphasis, mention, HTML, table cell or block.
func markdownText(text string) string {
	text = oneLine(text)
	var out strings.Builder
	out.Grow(len(text) + 8)
	leading := len(text) - len(strings.TrimLeft(text, "0123456789")) // where a list's or a heading's mark would stand
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '@': // in code, @class notifies nobody of that name
			end := len(text) - len(strings.TrimLeft(text[i:], "@-_/0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"))
			out.WriteString("`" + text[i:end] + "`")
			i = end - 1
			continue
		case '\\', '`', '*', '_', '[', ']', '<', '>', '|', '~', '&', '$', '^', '{':
			out.WriteByte('\\')
		case '#', '-', '+', '=', '.', ')':
			if i == leading {
				out.WriteByte('\\')
			}
		}
		out.WriteByte(text[i])
	}
	return out.String()
}

// codeSpan fences text with more backticks than it has in a row.
func codeSpan(text string) string {
	text = oneLine(shortened(text, maxLine))
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if len(fence) > 1 || text == "" {
		text = " " + text + " "
	}
	return fence + text + fence
}
