package copies

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"assay/collectors"
	"assay/collectors/postgres/catalog"
	"assay/collectors/postgres/session"
	"assay/collectors/postgres/subjects"
	"assay/internal/snapshot"
)

const sampleSize = 1000

// proof shows that a link leads to subjects at all. What it reads could be a hash of the key, or some other id,
// and then nobody who was erased would ever be found.
type proof struct {
	known  bool
	sample []string // the first keys and the latest, since a listing may begin with those who left long ago
	added  int
}

func (p *proof) add(key string, known bool) {
	if p.known = p.known || known; p.known || !utf8.ValidString(key) || strings.Contains(key, "\x00") {
		return
	}
	if p.added++; len(p.sample) < 2*sampleSize {
		p.sample = append(p.sample, key)
	} else {
		p.sample[sampleSize+p.added%sampleSize] = key
	}
}

// proveLinks takes back the matches of each link that led to nobody in the ledger, the holds or the key's table.
func (p *People) proveLinks(ctx context.Context, job *collectors.Job) *snapshot.Problem {
	for _, link := range p.Links {
		if link.proof.known || p.Facts.Matched[link.written] == 0 {
			continue
		}
		problem := p.load(ctx, job, func(db *catalog.Database, kind *subjects.Kind) *snapshot.Problem {
			return db.Row(ctx, session.Statement{
				Purpose: "see whether a store's names hold keys of subject " + p.Kind,
				SQL:     anyKeySQL(kind), Args: []any{link.proof.sample},
			}, &link.proof.known)
		})
		if problem != nil {
			return problem
		}
		if !link.proof.known {
			p.Facts.Matched[link.written] = 0
		}
	}
	return nil
}

// One match is enough, so the comparison need not know every spelling.
func anyKeySQL(kind *subjects.Kind) string {
	key := "t." + session.Ident(kind.Column.Name) + "::text"
	switch {
	case kind.Column.BaseType == "uuid":
		key = "replace(" + key + ", '-', '')"
	case !kind.ExactKey:
		key = "lower(" + key + ")"
	}
	return fmt.Sprintf("SELECT EXISTS (SELECT FROM %s t WHERE %s IN (SELECT unnest($1::text[])))", catalog.Quoted(kind.Table), key)
}

func (p *People) idleLink(items int64) *snapshot.Problem {
	for _, link := range p.Links {
		if items > 0 && p.Facts.Matched[link.written] == 0 {
			return &snapshot.Problem{Cause: link.written + " matches nothing in the store", Remedy: "Correct it, or remove it."}
		}
	}
	return nil
}
