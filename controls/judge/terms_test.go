package judge

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"testing"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/stretchr/testify/require"
)

// randomJSON gives a value, and the same without the nulls in its objects.
func randomJSON(r *rand.Rand, depth int) (value, seen any) {
	texts := []string{"", "a", "1", "null", `q"\`, "é<\u2028>"}
	switch kind := r.IntN(3); {
	case depth == 0 || kind == 0:
		value = []any{nil, true, false, 1, -2.5, 1e21, int64(1) << 62, texts[r.IntN(len(texts))]}[r.IntN(8)]
		return value, value
	case kind == 1:
		list, listSeen := make([]any, r.IntN(4)), []any{}
		for i := range list {
			list[i], seen = randomJSON(r, depth-1)
			listSeen = append(listSeen, seen)
		}
		return list, listSeen
	}
	object, objectSeen := map[string]any{}, map[string]any{}
	for _, key := range texts[r.IntN(len(texts)):] {
		if object[key], seen = randomJSON(r, depth-1); seen != nil {
			objectSeen[key] = seen
		}
	}
	return object, objectSeen
}

func TestRegoSeesJSONAsOPAReadsItButForNulls(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		value, seen := randomJSON(r, 4)
		text, _ := json.Marshal(value)
		got, err := termOf(text)
		require.NoError(t, err)
		textSeen, _ := json.Marshal(seen)
		want, err := ast.ValueFromReader(bytes.NewReader(textSeen))
		require.NoError(t, err)
		require.Zero(t, want.Compare(got.Value), "%s", text)
		if len(text) > 1 && text[0] == '{' {
			_, err = termOf(text[:r.IntN(len(text))])
			require.Error(t, err, "cut short")
		}
	}
}
