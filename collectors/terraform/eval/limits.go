package eval

import (
	"fmt"
	"math"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"assay/collectors/terraform/fact"
)

// The limits of one root module, all far above real use.
const (
	maxInstances     = 500_000    // of resources, modules and dynamic blocks together
	maxCalls         = 50_000     // module blocks, counted once for each path to them
	maxModuleDepth   = 50         // calls within calls
	maxTemplateDepth = 50         // templates within templates
	maxDepth         = 10_000     // expressions and references within one another
	maxValueDepth    = 200        // collections within one another
	maxElements      = 1_000_000  // in one value, at all depths
	maxText          = 16 << 20   // bytes
	maxExponent      = 4096       // binary
	maxSteps         = 20_000_000 // expressions evaluated and elements handled
	bytesPerStep     = 64
	fileSteps        = 200 // for opening a file
)

// refusal ends the evaluation of a root. It is thrown, so that no try() can mistake it for an error of the code.
type refusal struct {
	at   hcl.Range
	what string
}

func refuse(at hcl.Range, format string, args ...any) {
	panic(refusal{at, fmt.Sprintf(format, args...)})
}

func (r *run) spend(steps int, at hcl.Range) {
	if r.steps += steps; r.steps > maxSteps {
		refuse(at, "evaluation takes more than %d steps", maxSteps)
	}
	if r.steps > r.nextCheck {
		if r.nextCheck = r.steps + 10_000; r.ctx.Err() != nil {
			refuse(at, "the run was stopped")
		}
	}
}

func (r *run) admit(instances int, at hcl.Range) {
	if instances > maxInstances-r.instances {
		refuse(at, "the root module expands to more than %d instances", maxInstances)
	}
	r.instances += instances
}

// weigh refuses a value that is too large to handle. Values share their parts, so a few lines can describe billions
// of elements; each new one is weighed before anything walks it.
func (r *run) weigh(v cty.Value, at hcl.Range) {
	r.spend(weight(v, 0, 0, at), at)
}

// weight adds to the total one for each element at any depth, and one for each bytesPerStep of text.
func weight(v cty.Value, total, depth int, at hcl.Range) int {
	checkValueDepth(depth, at)
	detail := fact.DetailOf(v)
	switch v, total = fact.Plain(v), total+1; {
	case detail != nil && detail.Parts != nil:
		total = weight(cty.TupleVal(detail.Parts), total, depth, at)
	case detail != nil && detail.Ref == "":
		total = weight(detail.JSON, total, depth+1, at)
	case !v.IsKnown() || v.IsNull():
	case v.Type() == cty.String:
		total += len(v.AsString()) / bytesPerStep
	case v.Type() == cty.Number:
		if tooLarge(v) {
			refuse(at, "a number is beyond 2 to the power of %d", maxExponent)
		}
	case v.Type().IsObjectType(): // Elements would sort the names
		for name := range v.Type().AttributeTypes() {
			total = weight(v.GetAttr(name), total, depth+1, at)
		}
	case v.CanIterateElements():
		for _, element := range v.Elements() {
			total = weight(element, total, depth+1, at)
		}
	}
	checkElements(float64(total), at)
	return total
}

func checkElements(count float64, at hcl.Range) {
	if count > maxElements {
		refuse(at, "a value has more than %d elements", maxElements)
	}
}

func checkText(length float64, at hcl.Range) {
	if length > maxText {
		refuse(at, "a text is longer than %d MiB", maxText>>20)
	}
}

func tooLarge(number cty.Value) bool {
	return number.IsKnown() && !number.IsNull() && math.Abs(float64(number.AsBigFloat().MantExp(nil))) > maxExponent
}

func checkValueDepth(depth int, at hcl.Range) {
	if depth > maxValueDepth {
		refuse(at, "a value nests deeper than %d levels", maxValueDepth)
	}
}
