package eval

import (
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"assay/collectors/terraform/fact"
)

// failure is an error that Terraform would raise too, and so one that try() may catch. Whatever only assay cannot do
// is an unknown value instead. The libraries' messages are dropped, since they quote values.
type failure struct {
	at   hcl.Range
	what string
}

func (f failure) Error() string {
	return fmt.Sprintf("%s:%d: %s", f.at.Filename, f.at.Start.Line, f.what)
}

func fail(at hcl.Range, what string) (cty.Value, error) { return cty.DynamicVal, failure{at, what} }

// invalid is the unknown value of what went wrong at a place. Unlike a failure, try() does not catch it.
func invalid(at hcl.Range, what string) cty.Value { return fact.Unknown("%v", failure{at, what}) }

// orUnknown is for a result whose failure nothing can catch.
func orUnknown(v cty.Value, err error) cty.Value {
	if err != nil {
		return fact.Unknown("%v", err)
	}
	return v
}

// noPlace is for a look-up whose failure is not reported.
var noPlace hcl.Range
