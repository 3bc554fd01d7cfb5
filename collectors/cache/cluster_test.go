package cache

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const threeNodes = `a 10.0.0.1:6379@16379 myself,master,nofailover - 0 0 1 connected 0 2-16383
b ::1:6380@16380,b.example master - 0 0 2 connected 1
c 10.0.0.3:6379@16379 slave,fail a 0 0 1 disconnected
`

func TestParseNodes(t *testing.T) {
	found, err := parseNodes(threeNodes)
	require.NoError(t, err)
	assert.Equal(t, map[node]string{{"10.0.0.1", "6379", ""}: "0 2-16383", {"::1", "6380", "b.example"}: "1"}, found)

	for old, changed := range map[string]string{"nofailover": "fail?", "myself": "fail", "2-16383": "3-16383", "d 1\n": "d 1 [1->-a]\n"} {
		_, err := parseNodes(strings.Replace(threeNodes, old, changed, 1))
		assert.Error(t, err, changed)
	}
}

func FuzzParseNodes(f *testing.F) {
	f.Add(threeNodes)
	f.Fuzz(func(t *testing.T, text string) {
		found, err := parseNodes(text)
		assert.Equal(t, err == nil, len(found) > 0)
	})
}
