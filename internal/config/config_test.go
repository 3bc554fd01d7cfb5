package config_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"assay/internal/config"
)

func parse(t *testing.T, text string) *config.Config {
	t.Helper()
	cfg, err := config.Parse([]byte(text), "assay.hcl")
	require.NoError(t, err)
	return cfg
}

func TestMistakesComeTogetherWithLineAndRemedy(t *testing.T) {
	_, err := config.Parse([]byte(`system "shop" {}
class "short" {
  max_age = "90 moons"
  maxage  = "1d"
}
postgres "main" {
  app_roles = "app"
  table "public.t" {
    class      = "shrot"
    clock_unit = "days"
    clock_zone = "+09"
    subject    = { user = "id" }
  }
  table "public.t" {}
}
waiver "w" {
  control = "x"
  subject = ""
  reason  = "r"
  expires = "2027-02-30"
}
klass "long" {}
`), "dir/assay.hcl")
	require.Error(t, err)
	for _, want := range []string{
		`dir/assay.hcl:3: Invalid max_age. "90 moons" is not a period`,
		`dir/assay.hcl:4: Unknown setting maxage. Did you mean "max_age"?`,
		`dir/assay.hcl:7: Invalid app_roles. Write a list`,
		`dir/assay.hcl:9: Invalid class. No block declares class "shrot". Did you mean "short"?`,
		`dir/assay.hcl:10: Invalid clock_unit. "days" is not one of: s, ms, us, ns.`,
		`dir/assay.hcl:11: Invalid clock_zone. "+09" is not a time zone`,
		`dir/assay.hcl:12: Unknown kind of subject.`,
		`dir/assay.hcl:14: Duplicate table. "public.t" is also declared on line 8`,
		`dir/assay.hcl:16: Missing setting approver.`,
		`dir/assay.hcl:18: Invalid subject. It must not be empty.`,
		`dir/assay.hcl:20: Invalid expires. "2027-02-30" is not a date`,
		`dir/assay.hcl:22: Unknown block klass. Did you mean "class"?`,
	} {
		assert.Contains(t, err.Error(), want)
	}
}

func TestSecretsAndCommentsStayOutOfEvidence(t *testing.T) {
	cfg := parse(t, `system "shop" {} # was postgres://old:hunter1@db
postgres "main" {
  dsn = <<-END
    password=hunter2
  END
  /* hunter3 */ app_roles = ["app"]
}
postgres "tenant" {
  for_each = { a = "postgres://u:hunter4@a/db" }
  dsn      = each.value
}
`)
	recorded, err := json.Marshal(cfg)
	require.NoError(t, err)
	assert.NotContains(t, string(recorded)+string(cfg.Redacted), "hunter")
	assert.Contains(t, strings.Split(string(cfg.Redacted), "\n")[5], `app_roles = ["app"]`, "lines keep their numbers")
	dsn, err := cfg.Postgres["tenant-a"].DSN.Text()
	require.NoError(t, err)
	assert.Equal(t, "postgres://u:hunter4@a/db", dsn)
}

func TestAMistakeInASecretDoesNotQuoteIt(t *testing.T) {
	for _, dsn := range []string{`"postgres://u:${hunter2}@db"`, `"postgres://u:%{hunter2}@db"`, `"password=a\hunter2"`, `"password=a"hunter2"`} {
		_, err := config.Parse([]byte("system \"s\" {}\npostgres \"main\" {\n dsn = "+dsn+"\n}\n"), "assay.hcl")
		require.Error(t, err, dsn)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestAMistakeInADecodedTextDoesNotQuoteIt(t *testing.T) {
	for _, call := range []string{`yamldecode("a: *hunter2")`, `yamldecode("a: !hunter2 x")`, `yamldecode("a: !!int hunter2")`} {
		_, err := config.Parse([]byte("system \"s\" {}\npostgres \"t\" {\n for_each = "+call+"\n}\n"), "assay.hcl")
		require.ErrorContains(t, err, "cannot be decoded", call)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestAnUnsetVariableFailsOnlyItsSource(t *testing.T) {
	t.Setenv("ASSAY_TEST_DSN", "")
	cfg := parse(t, "system \"s\" {}\npostgres \"main\" {\n dsn = \"${env(\"ASSAY_TEST_DSN\")} dbname=x\"\n}\n")
	_, err := cfg.Postgres["main"].DSN.Text()
	assert.EqualError(t, err, "the environment variable ASSAY_TEST_DSN is not set")
}

func TestForEachRefusesWhatWouldHideOrLeak(t *testing.T) {
	for _, values := range []string{`[]`, `{}`, `null`, `"a"`, `["postgres://u:hunter2@db"]`, `[["a"]]`} {
		_, err := config.Parse([]byte("system \"s\" {}\npostgres \"t\" {\n for_each = "+values+"\n}\n"), "assay.hcl")
		require.ErrorContains(t, err, "assay.hcl:3: Invalid for_each", values)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestFilesAsWindowsSavesThem(t *testing.T) {
	const clean = "system \"café\" {}\n\nclass \"short\" {\n  max_age = \"90D\"\n}\n"
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	require.NoError(t, err)
	for _, text := range []string{clean, crlf, "\ufeff" + crlf, utf16} {
		path := filepath.Join(t.TempDir(), "assay.hcl")
		require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
		cfg, err := config.Load(path)
		require.NoError(t, err)
		assert.Equal(t, "café", cfg.System().Name)
		assert.Equal(t, "90d", cfg.Classes["short"].MaxAge.Text)
	}
}

func TestDeepNestingIsRefused(t *testing.T) {
	_, err := config.Parse([]byte("x = "+strings.Repeat("[", 1_000_000)), "assay.hcl")
	assert.ErrorContains(t, err, "Nested too deeply")
}

func TestWhatWouldGrowWithoutEndIsRefused(t *testing.T) {
	bomb := "a0: &a0 [x, x]\n"
	for i := range 60 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	deep := strings.Repeat("[", 300) + strings.Repeat("]", 300)
	for _, c := range [][2]string{
		{fmt.Sprintf("for_each = yamldecode(%q)", bomb), "aliases add more than"},
		{fmt.Sprintf("for_each = yamldecode(%q)", deep), "nests deeper than"},
		{fmt.Sprintf("for_each = jsondecode(%q)", deep), "nests deeper than"},
		{`region = format("%9999999999s", "a")`, "a width is at most"},
		{"app_roles = [for a in range(999) : [for b in range(999) : range(9)]]", "times in all"},
		{"for_each = range(999)\ntable \"public.t\" {\nfor_each = range(999)\n}", "assay.hcl:5: Invalid for_each"},
	} {
		_, err := config.Parse([]byte("system \"s\" {}\npostgres \"main\" {\n"+c[0]+"\n}\n"), "assay.hcl")
		require.ErrorContains(t, err, c[1])
	}
	cfg := parse(t, `system "s" { packs = [format("%05d%s", range(3)[2], yamldecode("{a: &x b, c: *x}").c), jsondecode("[\"d\"]")[0]] }`)
	assert.Equal(t, []string{"00002b", "d"}, cfg.System().Packs)
}

func FuzzParse(f *testing.F) {
	f.Add("system \"s\" {}\nclass \"c\" { max_age = \"2y\" }\npostgres \"p\" { # note\n for_each = { a = 1 }\n dsn = \"x${each.key}\"\n" +
		" subject \"u\" {\n key = \"public.u.id\"\n }\n table \"public.t\" {\n class = \"c\"\n columns = { a = \"c\" }\n subject = { u = [\"id\"] }\n }\n}\n")
	f.Add("system \"s\" { packs = split(\",\", format(\"%s\", yamldecode(\"a\"))) }\nsubprocessor \"r\" {\n hosts = [\"*.a.example\"]\n cidrs = [\"10.0.0.0/8\"]\n}\n")
	path := filepath.Join(f.TempDir(), "assay.hcl")
	f.Fuzz(func(t *testing.T, text string) {
		cfg, err := config.Parse([]byte(text), path)
		if err != nil {
			require.NotEmpty(t, err.Error())
			return
		}
		_, err = json.Marshal(cfg)
		require.NoError(t, err)
		assert.Equal(t, strings.Count(text, "\n"), strings.Count(string(cfg.Redacted), "\n"), "findings cite its lines")
	})
}
