package erasure

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"

	"assay/collectors/postgres/catalog"
	"assay/collectors/postgres/session"
	"assay/collectors/postgres/subjects"
	"assay/internal/snapshot"
)

// valueSearch finds the sought subjects' identifiers in text. The server hashes every candidate and looks it up,
// so a table costs one scan however many subjects there are.
type valueSearch struct {
	tally
	digests []byte
	folding subjects.Folding
	problem *snapshot.Problem
}

func newValueSearch(ctx context.Context, db *catalog.Database, search *subjects.Search, copyName string) *valueSearch {
	s := &valueSearch{tally: tally{db: db, search: search, copyName: copyName}}
	s.folding, s.problem = subjects.FoldingOf(ctx, db)
	all := search.Ledger.Identifiers
	s.digests = make([]byte, 0, (len(all)+1)*subjects.DigestSize)
	for i := range sought(len(all), func(i int) subjects.Request { return search.Ledger.Requests[all[i].Request] }) {
		s.owners, s.digests = append(s.owners, all[i].Request), append(s.digests, all[i].Digest[:]...)
	}
	if s.owners != nil {
		mark := sha256.Sum256([]byte(binaryMark))
		s.owners, s.digests = append(s.owners, nobody), append(s.digests, mark[:subjects.DigestSize]...)
	}
	return s
}

func (s *valueSearch) run(ctx context.Context, relation *snapshot.Relation) *snapshot.Traces {
	columns := searchable(relation)
	if s.problem != nil || len(columns) == 0 || s.owners == nil {
		return &snapshot.Traces{Problem: s.problem}
	}
	searched := func(column string) string { return s.search.Records.Searched(relation, column) }
	sql := fmt.Sprintf(`SELECT n, rel, tid, ARRAY[place] AS places FROM (%s) candidates
JOIN generate_series(1, $2::int) n ON substr($1::bytea, (n - 1) * %d + 1, %[2]d) = %s WHERE %s`,
		s.candidates(texts(s.db, relation, columns, searched)), subjects.DigestSize,
		subjects.Digest("candidate"), s.promising("candidate"))
	traces, _ := s.count(ctx, relation, session.Statement{
		Purpose: "look for erased subjects by value", SQL: sql, Args: []any{s.digests, len(s.owners)},
		Settings: map[string]string{"enable_nestloop": "off"},
	})
	return traces
}

// candidates cuts each value into what an identifier could be: the whole, each quoted part, and each run of tokens.
// The arrays in one select list are read in step, which keeps the cost linear in the length of a text.
func (s *valueSearch) candidates(texts string) string {
	shape := s.search.Ledger.Shape
	parts := []string{`unnest(string_to_array(text, '"')) AS piece`, "unnest(words) AS w1"}
	candidates, run, gaps := []string{subjects.Trim("piece"), "w1"}, "w1", "NULL"
	for n := 2; n <= shape.Longest(); n++ {
		gaps = subjects.Gaps("text")
		parts = append(parts, fmt.Sprintf("unnest(gaps[%[1]d:]) AS g%[1]d, unnest(words[%[1]d:]) AS w%[1]d", n))
		if run += fmt.Sprintf(" || g%[1]d || w%[1]d", n); shape.Spans(n) {
			candidates = append(candidates, run, "CASE WHEN starts_with(g2, ')') THEN '(' || "+run+" END") // as in (555) 010-0199
		}
	}
	return fmt.Sprintf(`SELECT rel, tid, place, unnest(array_remove(ARRAY[%s], NULL)) AS candidate FROM (
SELECT rel, tid, place, %s FROM (
SELECT rel, tid, place, text, %s AS words, %s AS gaps FROM (
SELECT rel, tid, place, unnest(%s) AS text FROM (
%s) texts) spellings WHERE %s OFFSET 0) cut) tokens`,
		strings.Join(candidates, ", "), strings.Join(parts, ", "), subjects.Words("text"), gaps, s.spellings("value"), texts, s.promising("text"))
}

// promising is false of a text that cannot hold an identifier, and is far cheaper than cutting and hashing it.
func (s *valueSearch) promising(text string) string {
	if !s.search.Ledger.Shape.OnlyAddresses() {
		return "true"
	}
	return fmt.Sprintf("(strpos(%[1]s, '@') > 0 OR strpos(%[1]s, %s) > 0)", text, session.Literal(binaryMark))
}

// spellings is the array of a text's lower-case forms. A ledger's hash may be of a form that was not normalised,
// or was lowered under the C locale.
func (s *valueSearch) spellings(text string) string {
	f := s.folding
	plain, folded := "lower("+text+")", f.Lower(f.Normal(text, "NFKC"))
	return fmt.Sprintf("CASE WHEN %s THEN ARRAY[%s] ELSE ARRAY(SELECT DISTINCT unnest(ARRAY[%[2]s, %s, %s, %s])) END",
		f.IsASCII(text), plain, f.Lower(text), folded, f.Normal(folded, "NFD"))
}
