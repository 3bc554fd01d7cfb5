package copies

import (
	"context"
	"strings"
	"unicode/utf8"

	"assay/collectors"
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
	p.known = p.known || known
	if p.known || !utf8.ValidString(key) || strings.Contains(key, "\x00") { // PostgreSQL would refuse such text
		return
	}
	p.added++
	if len(p.sample) < 2*sampleSize {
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
		problem := subjects.Visit(ctx, job, p.home, func(kind *subjects.Kind) (problem *snapshot.Problem) {
			link.proof.known, problem = kind.KnowsAny(ctx, link.proof.sample)
			return problem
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
