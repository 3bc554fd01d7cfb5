package egress

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assay/collectors"
	"assay/internal/config"
	"assay/internal/snapshot"
)

type folder = map[string]string

func writeFolder(t testing.TB, files folder) string {
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
	}
	return dir
}

func collectIn(t testing.TB, format, dir string) *snapshot.Egress {
	path := map[string]string{"kubernetes": ".", "squid": "squid.conf", "smokescreen": "acl.yaml"}[format]
	return Collect(t.Context(), &collectors.Job{Config: &config.Config{Dir: dir}}, &config.Egress{Format: format, Path: path})
}

func collect(t testing.TB, format string, files folder) *snapshot.Egress {
	return collectIn(t, format, writeFolder(t, files))
}

// outline puts all the facts on one line: the scopes, the destinations (with ? if in doubt) and any gap.
func outline(facts *snapshot.Egress) string {
	var scopes, destinations []string
	for _, name := range slices.Sorted(maps.Keys(facts.Scopes)) {
		scopes = append(scopes, fmt.Sprintf("%s=%s", name, facts.Scopes[name].Default))
	}
	for name, destination := range facts.Destinations {
		name, _, _ = strings.Cut(strings.TrimPrefix(name, "perhaps "), " by ")
		if destination.Doubt != "" {
			name += "?"
		}
		destinations = append(destinations, name)
	}
	slices.Sort(destinations)
	if facts.Source.Status != snapshot.Complete {
		destinations = append(destinations, "("+string(facts.Source.Status)+")")
	}
	return strings.Join(append(scopes, slices.Compact(destinations)...), " ")
}

type example struct{ name, text, want string }

func check(t *testing.T, format, file string, examples []example) {
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			facts := collect(t, format, folder{file: e.text})
			assert.Equal(t, e.want, outline(facts), facts.Source.Problems)
			windows := collect(t, format, folder{file: "\ufeff" + strings.ReplaceAll(e.text, "\n", "\r\n")})
			assert.Equal(t, e.want, outline(windows), "as Windows saves it")
		})
	}
}

func TestSmokescreen(t *testing.T) {
	const head = "version: v1\nservices:\n- {name: a, action: enforce, "
	const closed = "default=closed service/a=closed"
	check(t, "smokescreen", "acl.yaml", []example{
		{"a service's allow beats the global deny", head + "allowed_domains: [x.test]}\nglobal_deny_list: [x.test]", closed + " x.test"},
		{"the global deny beats the global allow", head + "}\nglobal_allow_list: [a.x.test, x.test, '*.y.test']\nglobal_deny_list: ['*.x.test', a.y.test]",
			closed + " *.y.test x.test"},
		{"the global list needs a rule", "version: v1\nservices: []\nglobal_allow_list: [x.test]", "default=closed"},
		{"proxies, addresses and final dots", head + "allowed_domains: [192.0.2.1, x.test.], allowed_external_proxies: [p.test]}",
			closed + " 192.0.2.1/32 p.test x.test"},
		{"a leading dot is no wildcard",
			head + "}\nglobal_allow_list: [a.x.test, .y.test]\nglobal_deny_list: [.x.test]", closed + " a.x.test"},
		{"a misspelt list vanishes", head + "}\nglobal_allow_list: [x.test]\nglobal_denylist: [x.test]", closed + " x.test"},
		{"only the first document counts", head + "}\n---\ndefault: {action: open}", closed},
		{"report and open", "version: v1\nservices: [{name: a, action: open}]\ndefault: {action: report}", "default=open service/a=open"},
		{"an action in capitals", "version: v1\nservices: [{name: a, action: Enforce}]", "(failed)"},
		{"a name in capitals", head + "allowed_domains: [X.test]}", "(failed)"},
		{"a star inside a label", head + "allowed_domains: ['*x.test']}", "(failed)"},
		{"a range", head + "allowed_domains: [192.0.2.0/24]}", "(failed)"},
		{"a service twice", head + "}\n- {name: a, action: enforce}", "(failed)"},
		{"no version", "services: []", "(failed)"},
		{"an empty file", "", "(failed)"},
	})
}

func TestFindingsHaveTheirPlace(t *testing.T) {
	facts := collect(t, "kubernetes", folder{"net/policy.yaml": "# vendors\n" + cilium("\n  endpointSelector: {}\n  egress:\n  - toFQDNs:\n    - matchName: x.test")})
	assert.Equal(t, &snapshot.Destination{Host: "x.test", Rule: "CiliumNetworkPolicy shop/p", File: "net/policy.yaml", Line: 10}, facts.Destinations["x.test"])
	assert.Equal(t, 3, facts.Scopes["shop"].Line)

	facts = collect(t, "squid", folder{"squid.conf": "acl v dstdomain -n \\\n x.test\ninclude conf.d/*", "conf.d/rules": "\nhttp_access allow v"})
	assert.Equal(t, &snapshot.Destination{Host: "x.test", Rule: "http_access allow v", File: "conf.d/rules", Line: 2}, facts.Destinations["x.test"])
}

func TestSecretsAreNeverRecorded(t *testing.T) {
	const secret = "hunter2"
	for format, files := range map[string]folder{
		"kubernetes": {
			"a.yaml": "{apiVersion: v1, kind: Secret, metadata: {name: s, namespace: shop}, stringData: {password: hunter2}}",
			"b.yaml": "password: *hunter2",
			"c.yaml": "password: !!int hunter2\nhunter2: [",
			"d.yaml": networkPolicy("{egress: hunter2}"),
			"e.yaml": manifest("v1", "Pod", "shop", "{containers: [{env: [{name: KEY, value: hunter2}]}]}"),
			"f.yaml": manifest("networking.istio.io/v1", "ServiceEntry", "shop", "{hosts: ['https://me:hunter2@x.test']}"),
		},
		"squid": {"users": "hunter2", "squid.conf": `cachemgr_passwd hunter2 all
			cache_peer up.test parent 3128 0 login=me:hunter2
			url_rewrite_program /bin/rewrite --key hunter2
			acl users proxy_auth "users" hunter2
			acl token url_regex key=hunter2
			acl odd dstdomain me:hunter2@x.test
			http_access allow users token odd # hunter2`},
		"smokescreen": {"acl.yaml": "version: v1\nservices: [{name: a, action: enforce, allowed_external_proxies: ['me:hunter2@p.test'],\n" +
			"  mitm_domains: [{add_headers: {Authorization: hunter2}}]}]"},
	} {
		facts := collect(t, format, files)
		recorded, err := json.Marshal(facts)
		require.NoError(t, err)
		assert.NotEmpty(t, facts.Destinations, format)
		assert.NotContains(t, string(recorded), secret)
	}
}
