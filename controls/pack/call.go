package pack

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	messages "github.com/cucumber/messages/go/v34"
	"github.com/open-policy-agent/opa/v1/ast"
)

// MayBeEmpty is the tag of a scenario whose steps pass when they select nothing.
const MayBeEmpty = "@may-be-empty"

// Call is one step of a scenario, bound to its rule.
type Call struct {
	Rule       *Rule
	Scenario   string
	Text       string
	Argument   string    // the doc string or table, as text
	Params     string    // as JSON
	Term       *ast.Term // the same for Rego: an argument, and not part of the input, so that one cache can serve every step
	Source     string    // the one source that the step is about, if it has a parameter of that name
	MayBeEmpty bool
}

// Bind reads a step that matches the rule's sentence.
func (r *Rule) Bind(scenario *messages.Pickle, step *messages.PickleStep) (*Call, error) {
	params, err := r.bind(step)
	if err != nil {
		return nil, err
	}
	text, err := json.Marshal(params)
	if err != nil {
		return nil, err
	}
	value, err := ast.ValueFromReader(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	call := &Call{
		Rule: r, Scenario: scenario.Name, Text: step.Text, Argument: argumentText(step.Argument), Params: string(text), Term: ast.NewTerm(value),
		MayBeEmpty: slices.ContainsFunc(scenario.Tags, func(tag *messages.PickleTag) bool { return tag.Name == MayBeEmpty }),
	}
	call.Source, _ = params["source"].(string)
	return call, nil
}

// Key tells the call from any that could have another answer.
func (c *Call) Key() string { return c.Rule.Name + c.Params }

func argumentText(argument *messages.PickleStepArgument) string {
	if argument == nil {
		return ""
	}
	if argument.DocString != nil {
		return argument.DocString.Content
	}
	var lines []string
	for _, row := range argument.DataTable.Rows {
		line := "|"
		for _, cell := range row.Cells {
			line += " " + cell.Value + " |"
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}
