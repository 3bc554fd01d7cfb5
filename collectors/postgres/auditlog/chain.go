package auditlog

import (
	"context"
	"fmt"
	"strings"

	"assay/collectors/postgres/catalog"
	"assay/collectors/postgres/session"
	"assay/internal/snapshot"
)

// What came before a chain's first row may have expired. If the row keeps that hash, it is computed from it;
// if not, it is an anchor unless it computes from NULL.
const chainSQL = `SELECT json_build_object('rows', count(*), 'chains', count(*) FILTER (WHERE place = 1),
  'wrong', count(*) FILTER (WHERE wrong AND NOT anchor), 'unlinked', count(*) FILTER (WHERE unlinked),
  'tied', count(*) FILTER (WHERE tied), 'anchors', count(*) FILTER (WHERE wrong AND anchor),
  'first_bad', min(place) FILTER (WHERE wrong AND NOT anchor OR unlinked))
FROM (
  SELECT t."assay place" AS place, t."assay rank" <> t."assay place" AS tied, (%[1]s = %[2]s) IS NOT TRUE AS wrong,
    t."assay place" = 1 AND %[1]s IS NOT NULL AND %[3]t AS anchor,
      t."assay place" > 1 AND chain.previous IS DISTINCT FROM t."assay lag" AS unlinked
  FROM (SELECT t.*, lag(%[1]s) OVER w AS "assay lag", row_number() OVER w AS "assay place", rank() OVER w AS "assay rank"
    FROM %[5]s t WINDOW w AS (%[6]s)) t, LATERAL (SELECT %[4]s AS previous) chain
) links`

func checkChain(ctx context.Context, db *catalog.Database, relation *snapshot.Relation) *snapshot.ChainCheck {
	chain := relation.Declared.Chain
	list := func(settings []string) string {
		var all []string
		for _, written := range settings {
			all = append(all, catalog.Expression(relation, written))
		}
		return strings.Join(all, ", ")
	}
	window, previous := "ORDER BY "+list(chain.Order), `t."assay lag"`
	if len(chain.Per) > 0 {
		window = "PARTITION BY " + list(chain.Per) + " " + window
	}
	if chain.Previous != "" {
		previous = catalog.Expression(relation, chain.Previous)
	}
	check := &snapshot.ChainCheck{}
	sql := fmt.Sprintf(chainSQL, catalog.Expression(relation, chain.Hash), session.Enclose(chain.Expression),
		chain.Previous == "", previous, catalog.Quoted(relation), window)
	check.Counts, check.Problem = measure[snapshot.ChainCounts](ctx, db, "compute the hash chain", catalog.KeyOf(relation), sql)
	return check
}
