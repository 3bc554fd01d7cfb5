package pack

import (
	"bytes"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/agext/levenshtein"
	gherkin "github.com/cucumber/gherkin/go/v42"
	messages "github.com/cucumber/messages/go/v34"

	"assay/internal/config"
)

const examplesSuffix = ".examples.yaml"

func (p *Pack) loadFeatures(mistakes *config.Mistakes) {
	owner := func(f file, suffix string) *Control {
		id := strings.TrimSuffix(path.Base(f.name), suffix)
		control := p.Controls[id]
		if control == nil || control.User != f.user {
			mistakes.Add(config.Line(f.shown, 1), "No control for this file", "Name it ID%s, after a control that this pack declares.%s", suffix, config.Suggest(id, p.Controls))
			return nil
		}
		return control
	}
	for _, f := range filesOf(p.Folders, "features", ".feature") {
		switch control := owner(f, ".feature"); {
		case control == nil:
		case control.Feature != nil:
			mistakes.Add(config.Line(f.shown, 1), "Second feature", "A control has one feature; merge them.")
		default:
			control.Feature = f.text
			control.Calls = (&feature{file: f, rules: p.Rules, mistakes: mistakes, lines: map[string]int{}}).plan()
		}
	}
	for _, f := range filesOf(p.Folders, "features", ".yaml") {
		if control := owner(f, examplesSuffix); control != nil {
			control.Examples = Examples{f.shown, f.text}
		}
	}
	for _, control := range p.Controls {
		if control.Feature == nil {
			mistakes.Add(config.Line(control.File, control.Line), "No feature for this control", "Write its procedure in features/%s.feature.", control.ID)
		}
	}
}

// feature is a feature file that is being checked.
type feature struct {
	file
	rules    []*Rule
	mistakes *config.Mistakes
	dialect  *gherkin.Dialect
	lines    map[string]int // of each step, by its id
}

func (f *feature) add(line int, summary, remedy string, args ...any) {
	f.mistakes.Add(config.Line(f.shown, line), summary, remedy, args...)
}

var parseError = regexp.MustCompile(`\((\d+):\d+\): (.*)`)

// plan checks the feature, and binds every step that it will run.
func (f *feature) plan() []*Call {
	newID := (&messages.Incrementing{}).NewId
	document, err := gherkin.ParseGherkinDocument(bytes.NewReader(f.text), newID)
	if err != nil {
		line, detail := 1, err.Error()
		if found := parseError.FindStringSubmatch(detail); found != nil { // the later errors follow from the first
			line, _ = strconv.Atoi(found[1])
			detail = found[2]
		}
		f.add(line, "Invalid Gherkin", "Check the keyword's spelling and capital letter: %s", detail)
		return nil
	}
	if document.Feature == nil {
		f.add(1, "Empty feature", "Write Feature:, Scenario: and a step; `assay steps` lists them.")
		return nil
	}
	f.lint(document.Feature)
	var calls []*Call
	for _, scenario := range gherkin.Pickles(*document, f.shown, newID) {
		for _, step := range scenario.Steps {
			if call := f.bind(scenario, step); call != nil {
				calls = append(calls, call)
			}
		}
	}
	return calls
}

func (f *feature) matching(text string) []*Rule {
	var rules []*Rule
	for _, rule := range f.rules {
		if rule.Pattern.MatchString(text) {
			rules = append(rules, rule)
		}
	}
	return rules
}

func (f *feature) bind(scenario *messages.Pickle, step *messages.PickleStep) *Call {
	line := f.lines[step.AstNodeIds[0]]
	switch rules := f.matching(step.Text); len(rules) {
	case 0:
		f.add(line, "Undefined step", "The nearest is: %s (`assay steps` lists them all).", f.nearest(step.Text))
	case 1:
		call, err := rules[0].Bind(scenario, step)
		if err != nil {
			f.add(line, "Invalid step", "Here, %v.", err)
		}
		return call
	default:
		f.add(line, "Ambiguous step", "It matches both %s and %s; reword one of them.", rules[0].Name, rules[1].Name)
	}
	return nil
}

var argument = regexp.MustCompile(`"[^"]*"|\{\w+\}|\d[\w-]*`)

func (f *feature) nearest(text string) string {
	best, score := "", -1.0
	for _, rule := range f.rules {
		if s := levenshtein.Similarity(argument.ReplaceAllString(text, "_"), argument.ReplaceAllString(rule.Title, "_"), nil); s > score {
			best, score = rule.Title, s
		}
	}
	return best
}
