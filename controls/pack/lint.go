package pack

import (
	"regexp"
	"slices"
	"strings"

	"github.com/agext/levenshtein"
	gherkin "github.com/cucumber/gherkin/go/v42"
	messages "github.com/cucumber/messages/go/v34"
)

// Gherkin takes a mistyped keyword for prose, and godog passes a feature in which nothing runs.
// These checks refuse every such feature.

func (f *feature) lint(doc *messages.Feature) {
	f.dialect = gherkin.DialectsBuiltin().GetDialect(doc.Language)
	f.lintProse(doc.Description, doc.Location, false)
	scenarios := 0
	visit := func(background *messages.Background, scenario *messages.Scenario) {
		if background != nil {
			f.lintSteps(background.Steps, background.Description, background.Location)
		}
		if scenario != nil {
			scenarios++
			f.lintSteps(scenario.Steps, scenario.Description, scenario.Location)
			f.lintOutline(scenario)
		}
	}
	for _, child := range doc.Children {
		visit(child.Background, child.Scenario)
		if child.Rule != nil {
			f.lintProse(child.Rule.Description, child.Rule.Location, false)
			for _, inner := range child.Rule.Children {
				visit(inner.Background, inner.Scenario)
			}
		}
	}
	if scenarios == 0 {
		f.add(int(doc.Location.Line), "No scenario", "Nothing would be tested. Add a line Scenario: NAME, with steps below it.")
	}
}

func (f *feature) lintSteps(steps []*messages.Step, description string, at *messages.Location) {
	f.lintProse(description, at, true)
	if len(steps) == 0 {
		f.add(int(at.Line), "No steps", "Nothing would be tested here. Add a line that begins with Then.")
	}
	for _, step := range steps {
		f.lines[step.Id] = int(step.Location.Line)
	}
}

// lintProse finds the lines of a description that were meant as a step or a heading.
func (f *feature) lintProse(description string, at *messages.Location, beforeSteps bool) {
	source := strings.Split(string(f.text), "\n")
	for line := range strings.Lines(description) {
		line = strings.TrimSpace(line)
		if line != "" && (f.looksLikeStep(line, beforeSteps) || f.looksLikeHeading(line)) {
			number := int(at.Line) + 1 + slices.IndexFunc(source[at.Line:], func(s string) bool { return strings.TrimSpace(s) == line })
			f.add(number, "This line would be ignored", "Gherkin reads it as a description. Check the keyword's spelling, capital letter and colon, or reword it.")
			return
		}
	}
}

func (f *feature) looksLikeStep(line string, beforeSteps bool) bool {
	_, rest, _ := strings.Cut(line, " ")
	if strings.HasPrefix(line, `"""`) || strings.HasPrefix(line, "```") || strings.HasPrefix(line, "|") ||
		len(f.matching(line)) > 0 || len(f.matching(strings.TrimSpace(rest))) > 0 {
		return true
	}
	return beforeSteps && slices.ContainsFunc(f.dialect.StepKeywords(), func(keyword string) bool {
		return strings.HasPrefix(strings.ToLower(line), strings.ToLower(keyword))
	})
}

func (f *feature) looksLikeHeading(line string) bool {
	word, _, colon := strings.Cut(strings.ToLower(line), ":")
	headings := slices.Concat(f.dialect.ScenarioKeywords(), f.dialect.ScenarioOutlineKeywords(), f.dialect.BackgroundKeywords(), f.dialect.ExamplesKeywords())
	return colon && slices.ContainsFunc(headings, func(keyword string) bool {
		return levenshtein.Similarity(strings.TrimSpace(word), strings.ToLower(keyword), nil) >= 0.7
	})
}

var outlineColumn = regexp.MustCompile(`<(\pL[\pL\pN_-]*)>`)

func (f *feature) lintOutline(scenario *messages.Scenario) {
	if len(scenario.Examples) == 0 && slices.Contains(f.dialect.ScenarioOutlineKeywords(), scenario.Keyword) {
		f.add(int(scenario.Location.Line), "No examples", "An outline needs an Examples: table.")
	}
	for _, examples := range scenario.Examples {
		f.lintProse(examples.Description, examples.Location, true)
		if len(examples.TableBody) == 0 {
			f.add(int(examples.Location.Line), "Empty examples", "Nothing would be tested. Add a row below the table's heading.")
			continue
		}
		// A <column> that stayed in a query would match no rows, and pass.
		for _, step := range scenario.Steps {
			text := step.Text
			if step.DocString != nil {
				text += " " + step.DocString.Content
			}
			for _, found := range outlineColumn.FindAllStringSubmatch(text, -1) {
				if !slices.ContainsFunc(examples.TableHeader.Cells, func(cell *messages.TableCell) bool { return cell.Value == found[1] }) {
					f.add(int(step.Location.Line), "Unknown column", "The examples on line %d have no column %q.", examples.Location.Line, found[1])
				}
			}
		}
	}
}
