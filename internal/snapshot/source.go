package snapshot

import "time"

// Completeness says how much of a source was read.
type Completeness string

// The zero value is none of these, and is judged as a failure.
const (
	Complete Completeness = "complete"
	Partial  Completeness = "partial"
	Failed   Completeness = "failed"
)

// Basis says whether a source shows what is, or what is meant to be.
type Basis string

// A live system or a state file is observed; HCL, a plan or a manifest is declared; a vendor's word is attested.
const (
	Observed Basis = "observed"
	Declared Basis = "declared"
	Attested Basis = "attested"
)

// Source describes one reading. Every collected source has one, under the key "source".
type Source struct {
	Status   Completeness `json:"status"`
	Basis    Basis        `json:"basis"`
	Reader   string       `json:"reader"`   // the role or account that read it
	Identity string       `json:"identity"` // what was read: a server, a path; never a credential
	Digest   string       `json:"digest,omitempty"`
	Started  time.Time    `json:"started"`
	Finished time.Time    `json:"finished"`
	Problems []Problem    `json:"problems"`
}

// Problem is something that could not be read. Among a source's problems it means that subjects may be missing
// altogether, and the judge turns it into an unknown finding of every step that needs the source.
type Problem struct {
	Cause  string `json:"cause"`
	Remedy string `json:"remedy"`
	Part   string `json:"part,omitempty"`  // what in the source, such as a module; it extends the finding's subject
	Topic  string `json:"topic,omitempty"` // limits the problem to the steps that need KIND.TOPIC
	File   string `json:"file,omitempty"`  // relative to assay.hcl
	Line   int    `json:"line,omitempty"`
}

func (p *Problem) Error() string { return p.Cause + ". " + p.Remedy }

// Begin starts a reading, which is complete until it has a problem.
func Begin(basis Basis) Source {
	return Source{Status: Complete, Basis: basis, Started: time.Now().UTC()}
}

// Miss records that a part of the source could not be read.
func (s *Source) Miss(problem Problem) {
	s.Problems = append(s.Problems, problem)
	if s.Status != Failed {
		s.Status = Partial
	}
}

// Fail records that nothing could be read.
func (s *Source) Fail(problem Problem) {
	s.Problems = append(s.Problems, problem)
	s.Status = Failed
}

// End notes the time at which the reading ended.
func (s *Source) End() { s.Finished = time.Now().UTC() }
