package change

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"assay/internal/verdict"
)

func TestAPartIsFixedOnlyWhenItsWholePasses(t *testing.T) {
	for status, want := range map[verdict.Status]Outcome{verdict.Pass: Fixed, verdict.Fail: Open, verdict.Unknown: Open} {
		control := &verdict.Control{Status: status, Findings: []verdict.Finding{{Rule: "r", Subject: "main/public.log", Status: status}}}
		got, _ := new(History).outcome(&Deviation{rule: "r", Subject: "main/public.log/2026-01-03", Status: verdict.Fail}, viewOf(control), 0)
		assert.Equal(t, want, got, status)
	}
}
