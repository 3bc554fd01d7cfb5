package judge

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/rego"
	"github.com/open-policy-agent/opa/v1/storage"
	"github.com/open-policy-agent/opa/v1/topdown"

	"assay/controls/pack"
	"assay/internal/verdict"
)

const stepDeadline = 2 * time.Minute

// evaluator asks Rego about one input. The value of a rule is computed once, for all steps.
type evaluator struct {
	compiler *ast.Compiler
	data     storage.Store
	input    *Input
	cache    topdown.VirtualCache
}

// newEvaluator can answer for the rules at the paths.
func newEvaluator(p *pack.Pack, input *Input, paths []string) (*evaluator, error) {
	compiler, err := p.Compile(paths...)
	return &evaluator{compiler, p.Data, input, topdown.NewVirtualCache()}, err
}

var errUndefined = errors.New("it is undefined")

// eval gives what the query binds to x.
func (e *evaluator) eval(ctx context.Context, query string) (any, error) {
	ctx, cancel := context.WithTimeout(ctx, stepDeadline)
	defer cancel()
	prepared, err := rego.New(rego.Query(query), rego.Compiler(e.compiler), rego.Store(e.data), rego.StrictBuiltinErrors(true)).PrepareForEval(ctx)
	if err != nil {
		return nil, err
	}
	results, err := prepared.Eval(ctx, rego.EvalParsedInput(e.input.value), rego.EvalVirtualCache(e.cache))
	if err != nil {
		// A builtin's error is raised only at the end, so the cache may hold values that were computed in spite of it.
		e.cache = topdown.NewVirtualCache()
		if failure, ok := errors.AsType[*topdown.Error](err); ok && failure.Location != nil {
			// The file's path is left out, since it differs in a replay.
			return nil, fmt.Errorf("line %d: %s", failure.Location.Row, failure.Message)
		}
		return nil, err
	}
	if len(results) != 1 {
		return nil, errUndefined
	}
	return results[0].Bindings["x"], nil
}

// applies is false only if the step's own rule says exactly that.
func (e *evaluator) applies(ctx context.Context, call *pack.Call) bool {
	if call.Rule.Applies.Path == "" {
		return true
	}
	applies, _ := e.eval(ctx, "x := "+call.Term(call.Rule.Applies))
	return applies != false
}

// answer is what a rule says about one member of its population.
type answer struct {
	Status verdict.Status `json:"status"`
	Part   string         `json:"part"`
	verdict.Detail
}

func unknown(cause, remedy string) answer {
	return answer{Status: verdict.Unknown, Detail: verdict.Detail{Seen: cause, Remedy: remedy}}
}

// ask puts the question to the rule for every member, so that silence cannot drop one.
func (e *evaluator) ask(ctx context.Context, call *pack.Call) (map[string][]answer, error) {
	result, err := e.eval(ctx, fmt.Sprintf(`members := %s; type_name(members) != "array"; count(members) >= 0; type_name(members) != "string"
		x := {id: said | some id, member in members; said := [a | a := data.%s(member, %s)]}`,
		call.Term(call.Rule.Population), call.Rule.Name, call.Params))
	if err != nil {
		return nil, err
	}
	answers := map[string][]answer{}
	for subject, said := range result.(map[string]any) {
		answers[subject] = decodeAnswers(said.([]any))
	}
	return answers, nil
}

// decodeAnswers reads what a rule returned: nothing, one verdict or a list of them.
func decodeAnswers(said []any) []answer {
	if len(said) == 1 {
		if list, ok := said[0].([]any); ok {
			said = list
		}
	}
	if len(said) == 0 {
		return []answer{unknown("the rule gave no answer, because a fact that it needs is absent", "Look for the subject in snapshot.json, and for an error among its source's queries.")}
	}
	answers := make([]answer, len(said))
	for i, raw := range said {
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
