package index

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assay/internal/config"
)

// A real server cannot be made to give these answers at will.
func TestAPartialAnswerIsRefused(t *testing.T) {
	const shards, hits = `"_shards": {"total": 2, "successful": 2}`, `"hits": {"total": {"value": 7, "relation": "eq"}}`
	var answer string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user == "assay" && password == "p@ss" {
			fmt.Fprint(w, answer)
		}
	}))
	defer server.Close()
	c, problem := newClient(&config.Config{}, &config.Index{
		URL: config.NewSecret(server.URL), Username: "assay", Password: config.NewSecret("p@ss"),
	})
	require.Nil(t, problem)

	answer = `{"timed_out": false, ` + shards + `, ` + hits + `}`
	r, problem := c.count(t.Context(), "/i/_search?timeout=1s", nil, nil)
	require.Nil(t, problem)
	assert.EqualValues(t, 7, r.Hits.Total.Value)
	assert.Equal(t, partial(), c.scroll(t.Context(), "/i/_search?timeout=1s", nil, false, func(hit) {}), "it gave none of the seven")
	assert.Equal(t, partial(), c.values(t.Context(), "/i/_search?timeout=1s", "f", func(string, int64) {}), "it gave no aggregation")

	for _, answer = range []string{
		`{}`,
		`{"timed_out": true, ` + shards + `, ` + hits + `}`,
		`{"timed_out": false, "_shards": {"total": 2, "successful": 1}, ` + hits + `}`,
		`{"timed_out": false, "_shards": {"total": 0}, ` + hits + `}`,
		`{"timed_out": false, ` + shards + `, "hits": {"total": {"value": 7, "relation": "gte"}}}`,
	} {
		_, problem := c.count(t.Context(), "/i/_search?timeout=1s", nil, nil)
		assert.Equal(t, partial(), problem, answer)
	}
}
