package judge

import (
	"maps"
	"slices"

	"assay/internal/config"
	"assay/internal/verdict"
)

// applyWaivers marks the findings that a waiver covers. They stay in the record, with the status that they had.
func applyWaivers(results *verdict.Results, waivers map[string]*config.Waiver) {
	results.Waivers = []verdict.Waiver{}
	for _, name := range slices.Sorted(maps.Keys(waivers)) {
		use := verdict.Waiver{Waiver: *waivers[name], State: verdict.WaiverNotRun}
		expired := !results.Now.Before(use.Expires.End())
		for _, control := range results.Controls {
			if control.ID != use.Control {
				continue
			}
			use.State = verdict.WaiverUnused
			for i, finding := range control.Findings {
				// A waiver accepts a known fault. That its subject can no longer be read is another matter.
				if finding.Subject == use.Subject && (finding.Status == verdict.Fail || use.CoversUnknown) {
					use.State, use.Findings = verdict.WaiverActive, append(use.Findings, finding.ID)
					if !expired {
						control.Findings[i].Waiver = name
					}
				}
			}
		}
		if expired {
			use.State = verdict.WaiverExpired
		}
		results.Waivers = append(results.Waivers, use)
	}
}
