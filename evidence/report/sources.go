package report

import (
	"fmt"
	"strconv"
	"strings"

	"assay/internal/snapshot"
	"assay/internal/verdict"
)

// source is one reading, with the server's account of itself if it is a database.
type source struct {
	snapshot.NamedSource
	server *snapshot.Server
}

func (r Run) sources() []source {
	var all []source
	for _, named := range r.Snapshot.Sources() {
		s := source{NamedSource: named}
		if named.Kind == "postgres" {
			s.server = r.Snapshot.Postgres[named.Name].Server
		}
		all = append(all, s)
	}
	return all
}

// Tone is the status in whose colour the source's completeness is shown.
func (s source) Tone() verdict.Status {
	if s.Status == snapshot.Complete {
		return verdict.Pass
	}
	return verdict.Unknown
}

// Completeness says in words how much was read.
func (s source) Completeness() string {
	switch s.Status {
	case snapshot.Complete:
		return "Read in full"
	case snapshot.Partial:
		return "Read in part"
	default:
		return "Not read"
	}
}

// Warnings is each thing that could not be read, with its remedy.
func (s source) Warnings() []string {
	var warnings []string
	for _, problem := range s.Problems {
		warnings = append(warnings, joined(": ", place(problem.File, problem.Line), problem.Part, problem.Error()))
	}
	return warnings
}

// Facts is what tells an auditor whether this was production.
func (s source) Facts() []fact {
	facts := []fact{{"Identity", s.Identity}, {"Basis", s.basis()}, {"Read as", s.Reader}, {"Server", s.describeServer()}}
	facts = append(facts, fact{"Started", moment(s.Started)}, fact{"Finished", moment(s.Finished)})
	if s.server != nil {
		facts = append(facts, fact{"Database's clock", moment(s.server.Clock)})
	}
	return known(append(facts, fact{"Digest", s.Digest})...)
}

func (s source) basis() string {
	switch s.Basis {
	case snapshot.Observed:
		return "Observed: what is"
	case snapshot.Declared:
		return "Declared: intent only"
	case snapshot.Attested:
		return "Attested: someone's word"
	default:
		return string(s.Basis)
	}
}

func (s source) describeServer() string {
	server := s.server
	if server == nil {
		return ""
	}
	role, cluster := "primary", ""
	if server.Standby {
		if role = "replica, lag unknown"; server.LagSeconds != nil {
			role = "replica, " + counted(*server.LagSeconds, "second") + " behind"
		}
	}
	if server.ClusterID != "" {
		cluster = "cluster " + server.ClusterID
	}
	version := fmt.Sprintf("PostgreSQL %d.%d", server.Version/10000, server.Version%10000)
	return joined(", ", version, role, "database "+server.Database+" on "+server.Host, cluster)
}

// query is a statement as it was run, under the id by which the reports cite it.
type query struct {
	ID string
	snapshot.Query
}

// queryGroup is the queries about one subject, or about a whole source. Their ids are consecutive.
type queryGroup struct {
	Subject string // SOURCE/RELATION, or SOURCE
	Queries []query
}

// ID is that of the group's first query.
func (g *queryGroup) ID() string { return g.Queries[0].ID }

// Range is "Q7" or "Q7–Q9".
func (g *queryGroup) Range() string {
	if len(g.Queries) == 1 {
		return g.ID()
	}
	return g.ID() + "–" + g.Queries[len(g.Queries)-1].ID
}

// queryLog is every query of a run, by subject.
type queryLog map[string]*queryGroup

func (r Run) queries() queryLog {
	log := queryLog{}
	for name, database := range r.Snapshot.Postgres {
		for _, q := range database.Queries {
			subject := joined("/", name, q.Subject)
			if log[subject] == nil {
				log[subject] = &queryGroup{Subject: subject}
			}
			log[subject].Queries = append(log[subject].Queries, query{Query: q})
		}
	}
	n := 0
	for _, group := range log.groups() {
		for i := range group.Queries {
			n++
			group.Queries[i].ID = "Q" + strconv.Itoa(n)
		}
	}
	return log
}

func (l queryLog) groups() []*queryGroup {
	var groups []*queryGroup
	for _, subject := range sortedKeys(l) {
		groups = append(groups, l[subject])
	}
	return groups
}

// about finds the queries for a subject, or else for the nearest thing that it is a part of: a column's table, or the source.
func (l queryLog) about(subject string) *queryGroup {
	if parts := strings.Split(subject, "/"); len(parts) > 2 && l[parts[0]+"/"+parts[1]] == nil {
		if group := l[parts[0]+"/"+parts[2]]; group != nil { // SOURCE/KIND/RELATION
			return group
		}
	}
	for l[subject] == nil {
		end := strings.LastIndexAny(subject, "/.")
		if end < 0 {
			return nil
		}
		subject = subject[:end]
	}
	return l[subject]
}
