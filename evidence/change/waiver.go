package change

import (
	"time"

	"assay/evidence/bundle"
	"assay/internal/config"
	"assay/internal/verdict"
)

// WaiverUse is a waiver for as long as its terms stood unchanged.
type WaiverUse struct {
	config.Waiver
	FirstSeen time.Time           `json:"first_seen"`
	LastSeen  time.Time           `json:"last_seen"`
	State     verdict.WaiverState `json:"state"`    // when last seen
	Findings  int                 `json:"findings"` // the most that it matched in one run
	Renewals  int                 `json:"renewals"` // how often its control and subject were given a later last day, under any name
}

func (h *History) addWaivers(run *bundle.Run, results *verdict.Results) {
	standing := map[config.Waiver]*WaiverUse{}
	for _, use := range h.waivers {
		standing[use.Waiver] = use
	}
	h.waivers = nil
	for _, waiver := range results.Waivers {
		waiver.Line = 0
		use := standing[waiver.Waiver]
		if use == nil {
			use = &WaiverUse{Waiver: waiver.Waiver, FirstSeen: run.Time}
			h.Waivers = append(h.Waivers, use)
			h.countRenewals(use)
		}
		use.State, use.Findings = waiver.State, max(use.Findings, len(waiver.Findings))
		h.waivers = append(h.waivers, use)
	}
}

func (h *History) countRenewals(use *WaiverUse) {
	if h.longest == nil {
		h.longest = map[[2]string]*WaiverUse{}
	}
	key := [2]string{use.Control, use.Subject}
	if earlier := h.longest[key]; earlier != nil {
		use.Renewals = earlier.Renewals
		if use.Expires <= earlier.Expires {
			return
		}
		use.Renewals++
	}
	h.longest[key] = use
}
