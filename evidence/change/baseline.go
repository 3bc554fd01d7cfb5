package change

import (
	"slices"
	"strings"

	"assay/evidence/bundle"
	"assay/internal/verdict"
)

// Findings is a run that need not be in a bundle. Without a Setup, its settings are not compared.
type Findings struct {
	*verdict.Results
	Setup *bundle.Setup
}

// Departure is a deviation of a baseline that a later run lacks.
type Departure struct {
	Control, Subject, ID string
	Passes               bool   // if not, it is no longer examined
	Changes              string // what may have made it pass, in place of a fix
}

// Departures follows a baseline's deviations into a run, but for those of controls that the run did not select.
// It has no packs to compare, and so compares the steps' words and the limits that the findings give.
func Departures(baseline, run Findings) []Departure {
	var h History
	h.markReported(baseline.Now, baseline.Results)
	if baseline.Setup != nil {
		h.Changes = settingChanges(baseline.Setup, run.Setup)
		h.addSources(baseline.Setup.Identities())
		h.addSources(run.Setup.Identities())
	}
	before, now := findingsByID(baseline.Results), findingsByID(run.Results)
	e := newEnding(run.Results, h.Changes, 0)
	var all []Departure
	for _, d := range h.Deviations {
		if now[d.ID] != nil || len(run.Only) > 0 && controlIn(run.Results, d.Control) == nil {
			continue
		}
		departure := Departure{Control: d.Control, Subject: d.Subject, ID: d.ID}
		var answer *verdict.Finding
		if answers := e.answersOf(d.Control); answers != nil {
			answer = answers.to(d)
		}
		if departure.Passes = answer != nil && answer.Status == verdict.Pass; departure.Passes {
			_, departure.Changes = e.outcome(d)
			if departure.Changes == "" && (!sameLimits(before[d.ID], answer) || !slices.Equal(stepsOf(baseline, d), stepsOf(run, d))) {
				departure.Changes = "its step or a limit"
			}
		}
		all = append(all, departure)
	}
	return all
}

func findingsByID(results *verdict.Results) map[string]*verdict.Finding {
	all := map[string]*verdict.Finding{}
	for _, control := range results.Controls {
		for i, f := range control.Findings {
			all[f.ID] = &control.Findings[i]
		}
	}
	return all
}

// sameLimits errs towards a change: a limit in months differs by a day or two as the calendar moves.
func sameLimits(before, now *verdict.Finding) bool {
	for key, limit := range before.Figures {
		isLimit := strings.Contains(key, "limit") || strings.Contains(key, "ceiling") || strings.Contains(key, "floor")
		if figure, given := now.Figures[key]; isLimit && (!given || figure != limit) {
			return false
		}
	}
	return before.Labels["class"] == "" || before.Labels["class"] == now.Labels["class"]
}

func stepsOf(run Findings, d *Deviation) []string {
	var steps []string
	for _, step := range controlIn(run.Results, d.Control).Steps {
		if step.Rule == d.rule {
			steps = append(steps, step.Text, step.Argument)
		}
	}
	return steps
}
