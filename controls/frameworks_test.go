package controls_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assay/controls/pack"
)

// numbered is PREFIX1.1 and so on, given how many criteria each group has.
func numbered(prefix string, first int, sizes ...int) []string {
	var ids []string
	for group, size := range sizes {
		for n := range size {
			ids = append(ids, fmt.Sprintf("%s%d.%d", prefix, first+group, n+1))
		}
	}
	return ids
}

func TestFrameworksAndMappings(t *testing.T) {
	builtin, err := pack.Load(pack.Builtin())
	require.NoError(t, err)
	criteria := map[string][]string{}
	for _, framework := range builtin.Frameworks {
		for _, criterion := range framework.Criteria {
			assert.NotEmpty(t, criterion.Title)
			criteria[framework.ID] = append(criteria[framework.ID], criterion.ID)
		}
	}

	t.Run("SOC 2 and Annex A are whole and in order", func(t *testing.T) {
		soc2 := numbered("CC", 1, 5, 3, 4, 2, 3, 8, 5, 1, 2)
		soc2 = append(soc2, numbered("A", 1, 3)...)
		soc2 = append(soc2, numbered("C", 1, 2)...)
		soc2 = append(soc2, numbered("PI", 1, 5)...)
		soc2 = append(soc2, numbered("P", 1, 1, 1, 2, 3, 2, 7, 1, 1)...)
		assert.Equal(t, soc2, criteria["soc2"])
		assert.Len(t, soc2, 61)
		assert.Equal(t, numbered("A.", 5, 37, 8, 14, 34), criteria["iso27001"])
	})

	t.Run("every mapping names a criterion and gives a reason", func(t *testing.T) {
		for id, control := range builtin.Controls {
			for _, mapping := range control.Mappings {
				assert.Contains(t, criteria[mapping.Framework], mapping.Criterion, id)
				assert.NotEmpty(t, mapping.Reason, "%s to %s", id, mapping.Criterion)
				assert.NotEqual(t, "CC6.5", mapping.Criterion, "%s: that one is about retiring hardware", id)
			}
		}
	})

	t.Run("keeping data is no evidence of disposing of it", func(t *testing.T) {
		floors := 0
		for id, control := range builtin.Controls {
			if !strings.Contains(id, "floor") {
				continue
			}
			floors++
			for _, mapping := range control.Mappings {
				assert.NotContains(t, []string{"C1.2", "P4.3", "A.8.10", "5(1)(e)", "3.2.1"}, mapping.Criterion, id)
			}
		}
		assert.Positive(t, floors)
	})
}
