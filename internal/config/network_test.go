package config

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRegisterIsNormalised(t *testing.T) {
	cfg, err := Parse([]byte(`system "s" {}
		subprocessor "v" {
		  hosts = ["API.Example.com.", "*.bücher.example", "_smtp.r3---a.example"]
		  cidrs = ["203.0.113.9/24", "192.0.2.1", "::ffff:192.0.2.0/120", "2001:DB8::/32"]
		}`), "assay.hcl")
	require.NoError(t, err)
	assert.Equal(t, []Host{"api.example.com", "*.xn--bcher-kva.example", "_smtp.r3---a.example"}, cfg.Subprocessors["v"].Hosts)
	assert.Equal(t, []CIDR{"203.0.113.0/24", "192.0.2.1/32", "192.0.2.0/24", "2001:db8::/32"}, cfg.Subprocessors["v"].CIDRs)
}

func TestRegisterRefusesWhatIsNoVendor(t *testing.T) {
	for _, setting := range []string{
		`hosts = ["*"]`, `hosts = ["*.com"]`, `hosts = ["*.co.uk"]`, `hosts = ["*example.com"]`, `hosts = [".example.com"]`,
		`hosts = ["192.0.2.1"]`, `hosts = ["https://me:hunter2@example.com"]`, `cidrs = ["0.0.0.0/0"]`, `cidrs = ["example.com"]`,
	} {
		_, err := Parse([]byte("system \"s\" {}\nsubprocessor \"v\" {\n"+setting+"\n}"), "assay.hcl")
		require.ErrorContains(t, err, "assay.hcl:3: Invalid", setting)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}
