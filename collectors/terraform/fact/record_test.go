package fact_test

import (
	"runtime"
	"testing"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/zclconf/go-cty/cty"

	"assay/collectors/terraform/fact"
)

// A record lasts as long as the run, and evaluated values take more memory than all the records do.
func TestARecordDoesNotKeepEvaluatedValuesAlive(t *testing.T) {
	detail := &fact.Detail{Ref: "a.b", Attr: "id"}
	evaluated := weak.Make(detail)
	values := cty.ObjectVal(map[string]cty.Value{"link": fact.Unknown("later").Mark(detail)})
	recorded := fact.Instance{Provider: cty.EmptyObjectVal, Values: values}.Record(nil)

	runtime.GC()
	assert.Nil(t, evaluated.Value())
	assert.Equal(t, map[string]any{"$unknown": "later", "$ref": "a.b", "$attr": "id"}, recorded.Redacted.Values["link"])
}
