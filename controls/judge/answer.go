package judge

import (
	"fmt"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"assay/controls/pack"
	"assay/internal/verdict"
)

// answer is what a rule says about one member of its population.
type answer struct {
	Status verdict.Status `json:"status"`
	Part   string         `json:"part"`
	verdict.Detail
}

func unknown(cause, remedy string) answer {
	return answer{Status: verdict.Unknown, Detail: verdict.Detail{Seen: cause, Remedy: remedy}}
}

func noAnswer() answer {
	return unknown("the rule gave no answer, because a fact that it needs is absent",
		"Look for the subject in snapshot.json, and for an error among its source's queries.")
}

// decodeAnswers reads what a rule returned: one verdict or a list of them.
func decodeAnswers(value ast.Value) []answer {
	said := plain(value)
	list, ok := said.([]any)
	if !ok {
		list = []any{said}
	}
	answers := make([]answer, len(list))
	for i, raw := range list {
		err := pack.DecodeStrictly(raw, &answers[i])
		if err == nil && !slices.Contains([]verdict.Status{verdict.Pass, verdict.Fail, verdict.Unknown, verdict.Excluded}, answers[i].Status) {
			err = fmt.Errorf("its status is %q", answers[i].Status)
		}
		if err != nil {
			answers[i] = unknown("the rule's answer is no verdict: "+err.Error(), "Make the rule return a value from data.assay.verdict.")
		}
	}
	return answers
}

// plain gives an evaluated value as JSON's Go types.
func plain(value ast.Value) any {
	tree, _ := ast.JSON(value) // only a variable or a reference is an error
	return tree
}

func worst(answers []answer) verdict.Status {
	status := verdict.NotApplicable
	for _, a := range answers {
		status = verdict.Worst(status, a.Status)
	}
	return status
}
