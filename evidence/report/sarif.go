package report

import (
	"cmp"
	"encoding/json"
	"io"
	"io/fs"
	"net/url"
	"path"
	"path/filepath"
	"strings"

	"assay/internal/verdict"
)

// The parts of SARIF 2.1.0 that assay fills.
type (
	sarifLog struct {
		Schema  string      `json:"$schema"`
		Version string      `json:"version"`
		Runs    [1]sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver sarifDriver `json:"driver"`
		} `json:"tool"`
		Automation struct {
			ID string `json:"id"`
		} `json:"automationDetails"`
		Results    []sarifResult `json:"results"`
		Properties struct {
			Gone []sarifGone `json:"goneSinceBaseline,omitempty"`
		} `json:"properties,omitzero"`
	}
	// sarifGone is not a result, since GitHub would keep an alert open for it, whatever its kind or baseline state.
	sarifGone struct {
		Rule    string `json:"ruleId"`
		Subject string `json:"subject"`
		Finding string `json:"finding"`
		Fate    fate   `json:"fate"`
	}
	sarifDriver struct {
		Name    string      `json:"name"`
		Version string      `json:"version,omitempty"`
		Rules   []sarifRule `json:"rules"`
	}
	sarifRule struct {
		ID         string    `json:"id"`
		Short      sarifText `json:"shortDescription"`
		Full       sarifText `json:"fullDescription"`
		Help       sarifText `json:"help"`
		Properties struct {
			Supports []string `json:"supports,omitempty"`
		} `json:"properties,omitzero"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
	sarifResult struct {
		Rule          string             `json:"ruleId"`
		Level         string             `json:"level"`
		Message       sarifText          `json:"message"`
		Locations     [1]sarifLocation   `json:"locations"`
		Fingerprints  map[string]string  `json:"partialFingerprints"`
		Suppressions  []sarifSuppression `json:"suppressions"`
		BaselineState string             `json:"baselineState,omitempty"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region struct {
				StartLine int `json:"startLine"`
			} `json:"region"`
		} `json:"physicalLocation"`
		Logical [1]struct {
			Name string `json:"fullyQualifiedName"`
		} `json:"logicalLocations"`
	}
	sarifSuppression struct {
		Kind          string `json:"kind"`
		Status        string `json:"status"`
		Justification string `json:"justification"`
	}
)

// SARIF writes each deviation as a result: an error if it failed, a warning if it is unknown, and a suppressed note if waived.
func SARIF(w io.Writer, run Run) error {
	log := sarifLog{
		Schema: "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json", Version: "2.1.0",
	}
	out := &log.Runs[0]
	out.Automation.ID = "assay/" + run.Results.System + "/"
	out.Tool.Driver, out.Results = sarifDriver{"assay", run.Tool, []sarifRule{}}, []sarifResult{}
	comparison := run.compare()
	for _, control := range gravestControlsFirst(run.Results) {
		out.Tool.Driver.Rules = append(out.Tool.Driver.Rules, run.sarifRule(control))
		for _, e := range deviations(control) {
			result := run.sarifResult(e)
			result.BaselineState = comparison.state(e)
			out.Results = append(out.Results, result)
		}
	}
	for _, gone := range comparison.gone {
		out.Properties.Gone = append(out.Properties.Gone, sarifGone{gone.control.ID, gone.Subject, gone.ID, gone.fate})
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", " ")
	return encoder.Encode(log)
}

func (r Run) sarifRule(control *verdict.Control) sarifRule {
	statement := cmp.Or(control.Statement, control.Title)
	rule := sarifRule{ID: control.ID, Short: sarifText{control.Title}, Full: sarifText{statement}}
	rule.Help.Text = cmp.Or(control.Remedy, statement)
	for _, s := range r.supports(control) {
		rule.Properties.Supports = append(rule.Properties.Supports, s.Framework+" "+s.Criterion)
	}
	return rule
}

func (r Run) sarifResult(e entry) sarifResult {
	text := joined("\n", e.Result()+": "+e.Subject+": "+e.sentence(), e.Advice())
	result := sarifResult{
		Rule: e.control.ID, Level: "warning",
		Message:      sarifText{strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`).Replace(text)}, // brackets would make a link
		Fingerprints: map[string]string{"assayFinding/v1": e.ID}, Suppressions: []sarifSuppression{},
	}
	if e.Status == verdict.Fail {
		result.Level = "error"
	}
	if e.Waiver != "" {
		justification := "Waiver " + e.Waiver
		if w := r.config().Waivers[e.Waiver]; w != nil {
			justification += ", approved by " + w.Approver + " until " + string(w.Expires) + ": " + w.Reason
		}
		result.Level, result.Suppressions = "note", []sarifSuppression{{"external", "accepted", justification}}
	}
	file, line := r.locate(e)
	location := &result.Locations[0]
	location.Physical.Artifact.URI = (&url.URL{Path: file}).String()
	location.Physical.Region.StartLine = max(line, 1)
	location.Logical[0].Name = e.Subject
	return result
}

// locate gives a finding a path from the repository's root. One with no file there, as about a live table,
// is placed in the configuration: at its table's block or its database's, if it has one.
func (r Run) locate(e entry) (file string, line int) {
	base, cfg := filepath.ToSlash(r.Base), r.config()
	if file = path.Join(base, filepath.ToSlash(e.File)); e.File != "" && !filepath.IsAbs(e.File) && fs.ValidPath(file) {
		return file, e.Line
	}
	name := cmp.Or(cfg.File, "assay.hcl")
	if file = path.Join(base, name); !fs.ValidPath(file) {
		file = name
	}
	source, relation := splitSubject(e.Subject)
	if database := cfg.Postgres[source]; database != nil {
		if line = database.Line; database.Tables[relation] != nil {
			line = database.Tables[relation].Line
		}
	}
	return file, line
}
