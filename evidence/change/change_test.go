package change_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assay/evidence/bundle"
	"assay/evidence/change"
	et "assay/evidence/evidencetest"
	"assay/internal/config"
	"assay/internal/snapshot"
	"assay/internal/verdict"
)

// follow makes the runs on consecutive days.
func follow(t *testing.T, runs ...et.Run) *change.History {
	f := et.NewFolder(t)
	var history change.History
	for i, r := range runs {
		r.Time = et.Day(i + 1)
		b, err := bundle.OpenFile(f.Add(r), f.Ring)
		require.NoError(t, err)
		run, err := b.Run()
		require.NoError(t, err)
		require.NoError(t, history.Add(run, b.Signer, func() (*bundle.Bundle, error) { return b, nil }))
	}
	return &history
}

func directions(history *change.History) map[string]change.Direction {
	all := map[string]change.Direction{}
	for _, c := range history.Changes {
		all[c.What] = c.Direction
	}
	return all
}

func class(settings string) string { return "class \"c\" {\n" + settings + "\n}" }

func table(settings string) string {
	return "class \"long\" { max_age = \"7y\" }\npostgres \"b\" {\ntable \"public.t\" {\n" + settings + "\n}\n}"
}

func waiver(expires string) string {
	return fmt.Sprintf("waiver \"w\" {\ncontrol = \"c\"\nsubject = \"s\"\nreason = \"r\"\napprover = \"a\"\nexpires = %q\n}", expires)
}

func duty(every string) string {
	return fmt.Sprintf("duty \"d\" {\nevery = %q\ndone_on = \"2025-01-01\"\n}", every)
}

func TestANewBlockThatExemptsIsNoTightening(t *testing.T) {
	for block, what := range map[string]string{
		"table \"public.t\" { out_of_scope = \"why\" }":                      "tables.public.t",
		"table \"public.t\" { exempt = \"true\" }":                           "tables.public.t",
		"subject \"user\" {\nkey = \"public.t.id\"\nholds = \"SELECT 1\"\n}": "subjects.user",
	} {
		history := follow(t, et.Run{HCL: `postgres "b" {}`}, et.Run{HCL: "postgres \"b\" {\n" + block + "\n}"})
		assert.Equal(t, change.Loosened, directions(history)["postgres.b."+what], block)
	}
}

func TestEachLooseningIsATighteningBackwards(t *testing.T) {
	const t1 = "postgres.b.tables.public.t"
	for _, c := range []struct{ what, strict, lax string }{
		{"classes.c.max_age", class(`max_age = "90d"`), class(`max_age = "900d"`)},
		{"classes.c.max_age", class(`max_age = "364d"`), class(`max_age = "1y"`)},
		{"classes.c.max_age", class(`max_age = "7y"`), class(``)},
		{"classes.c.min_age", class(`min_age = "1y"`), class(`min_age = "30d"`)},
		{"classes.c.grace", class(``), class(`grace = "1d"`)},
		{"classes.c.personal", class(`personal = true`), class(``)},
		{"classes.c.regions", class(`regions = ["a"]`), class(`regions = ["b", "a"]`)},
		{"classes.c.regions", class(`regions = ["a"]`), class(``)},
		{"classes.c.regions", class(`jurisdictions = ["EU"]`), class("jurisdictions = [\"EU\"]\nregions = [\"us-east-1\"]")},
		{"classes.c.jurisdictions", class(`regions = ["a"]`), class("regions = [\"a\"]\njurisdictions = [\"US\"]")},
		{"classes.columns.grace", `class "columns" {}`, `class "columns" { grace = "1y" }`},
		{"duties.d", duty("1y"), ``},
		{"duties.d.every", duty("1y"), duty("9y")},
		{t1 + ".unsearched", table(``), table(`unsearched = ["note"]`)},
		{"classes.c.encrypt_at_rest", class(``), class(`encrypt_at_rest = false`)},
		{t1 + ".class", table(`class = "short"`), table(`class = "long"`)},
		{t1 + ".columns.name", table(`columns = { name = "short", ip = "short" }`), table(`columns = { name = "long", ip = "short" }`)},
		{t1 + ".columns.name", table(`columns = { name = "short", ip = "short" }`), table(``)},
		{t1 + ".append_only", table(`append_only = true`), table(``)},
		{t1 + ".exempt", table(``), table(`exempt = "true"`)},
		{t1 + ".out_of_scope", table(``), table(`out_of_scope = "a cache"`)},
		{t1, table(``), "class \"long\" { max_age = \"7y\" }\npostgres \"b\" {}"},
		{"postgres.b.app_roles", `postgres "b" { app_roles = ["a", "b"] }`, `postgres "b" { app_roles = ["a"] }`},
		{"postgres.b", `postgres "b" {}`, ``},
		{"terraform.infra", `terraform "infra" { path = "." }`, ``},
		{"subprocessors.v.hosts", `subprocessor "v" { hosts = ["a.example"] }`, `subprocessor "v" { hosts = ["a.example", "b.example"] }`},
		{"waivers.w", ``, waiver("2025-01-01")},
		{"waivers.w.expires", waiver("2025-01-01"), waiver("2026-01-01")},
		{"disabled.x", ``, `disable "x" { reason = "r" }`},
	} {
		assert.Equal(t, change.Loosened, directions(follow(t, et.Run{HCL: c.strict}, et.Run{HCL: c.lax}))[c.what], "%+v", c)
		assert.Equal(t, change.Tightened, directions(follow(t, et.Run{HCL: c.lax}, et.Run{HCL: c.strict}))[c.what], "%+v", c)
	}
}

func TestLayoutIsNoChange(t *testing.T) {
	assert.Empty(t, follow(t, et.Run{HCL: class(`regions = ["a", "b"]`)}, et.Run{HCL: "\n\n" + class(`regions = ["b", "a"]`)}).Changes)
}

func editing(edit func(*snapshot.Postgres, *verdict.Control)) et.Run {
	return et.Run{Edit: func(s *snapshot.Snapshot, r *verdict.Results) { edit(s.Postgres["main"], &r.Controls[0]) }}
}

func TestWhatEndsADeviation(t *testing.T) {
	red := et.Run{Status: verdict.Fail}
	down := editing(func(db *snapshot.Postgres, c *verdict.Control) {
		*db = snapshot.Postgres{Source: snapshot.Source{Status: snapshot.Failed}}
		c.Status, c.Steps, c.Findings = verdict.Unknown, nil, []verdict.Finding{{ID: "down", Subject: "main", Status: verdict.Unknown}}
	})
	commented := editing(func(db *snapshot.Postgres, _ *verdict.Control) {
		db.Relations["public.orders"].Declared.Exempt = "true"
	})
	elsewhere := editing(func(db *snapshot.Postgres, _ *verdict.Control) { db.Source.Identity = "db.internal/empty" })
	cluster := func(id string, status verdict.Status) et.Run {
		run := editing(func(db *snapshot.Postgres, _ *verdict.Control) { db.Server = &snapshot.Server{ClusterID: id} })
		run.Status = status
		return run
	}
	for name, c := range map[string]struct {
		then []et.Run
		want change.Outcome
	}{
		"a fix":                          {[]et.Run{{}}, change.Fixed},
		"a fix under a lower ceiling":    {[]et.Run{{MaxAge: "30d"}}, change.Fixed},
		"a fix after an outage":          {[]et.Run{down, {}}, change.Fixed},
		"an outage":                      {[]et.Run{down}, change.Open},
		"an unreadable table":            {[]et.Run{{Status: verdict.Unknown}}, change.Open},
		"a higher ceiling":               {[]et.Run{{MaxAge: "900d"}}, change.TestChanged},
		"a ceiling raised beforehand":    {[]et.Run{{MaxAge: "900d", Status: verdict.Fail}, {MaxAge: "900d"}}, change.TestChanged},
		"a comment on the table":         {[]et.Run{commented}, change.TestChanged},
		"a comment during an outage":     {[]et.Run{down, commented}, change.TestChanged},
		"another cluster at the address": {[]et.Run{cluster("1", verdict.Fail), cluster("2", verdict.Pass)}, change.TestChanged},
		"another database":               {[]et.Run{down, elsewhere}, change.TestChanged},
		"another rule":                   {[]et.Run{{Members: map[string][]byte{"pack/own/policies/a.rego": nil}}}, change.TestChanged},
		"a clock set by hand":            {[]et.Run{{Edit: func(_ *snapshot.Snapshot, r *verdict.Results) { r.AsOf = true }}}, change.TestChanged},
		"the table dropped":              {[]et.Run{{Table: "public.other"}}, change.Removed},
		"the table excluded":             {[]et.Run{{Status: verdict.Excluded}}, change.Untested},
		"the control disabled":           {[]et.Run{editing(func(_ *snapshot.Postgres, c *verdict.Control) { c.Disabled = "why" })}, change.Untested},
		"the control no longer in use":   {[]et.Run{editing(func(_ *snapshot.Postgres, c *verdict.Control) { c.Status = verdict.NotApplicable })}, change.Untested},
	} {
		d := follow(t, append([]et.Run{red, red}, c.then...)...).Deviations[0]
		assert.Equal(t, c.want, d.Outcome, name)
		assert.Equal(t, c.want == change.Fixed, d.DaysToFix != nil, name)
	}
}

func TestAnUnknownIsNotDecidedByAnOutage(t *testing.T) {
	down := editing(func(_ *snapshot.Postgres, c *verdict.Control) {
		c.Status, c.Steps, c.Findings = verdict.Unknown, nil, []verdict.Finding{{ID: "down", Rule: et.Ceiling, Subject: "main", Status: verdict.Unknown}}
	})
	unreadable := et.Run{Status: verdict.Unknown}
	assert.Equal(t, change.Open, follow(t, unreadable, down).Deviations[0].Outcome)
	for _, d := range follow(t, unreadable, down, et.Run{}).Deviations {
		assert.Equal(t, change.Decided, d.Outcome)
	}
}

func TestAnOutageIsNoChangeOfScope(t *testing.T) {
	with := func(status verdict.Status) et.Run {
		return editing(func(_ *snapshot.Postgres, c *verdict.Control) { c.Status = status })
	}
	idle, down := with(verdict.NotApplicable), with(verdict.Unknown)
	assert.Empty(t, follow(t, idle, down, idle).Changes)
	assert.Equal(t, change.Loosened, directions(follow(t, et.Run{}, down, idle))["control "+et.Ceiling])
	assert.Equal(t, change.Tightened, directions(follow(t, idle, down, et.Run{}))["control "+et.Ceiling])
}

func TestRenewalsFollowTheSubjectAndNotTheName(t *testing.T) {
	declaring := func(name, expires string) et.Run {
		return et.Run{HCL: strings.Replace(waiver(expires), `"w"`, strconv.Quote(name), 1), Edit: func(s *snapshot.Snapshot, r *verdict.Results) {
			r.Waivers = []verdict.Waiver{{Waiver: *s.Config.Waivers[name]}}
		}}
	}
	var renewals []int
	for _, use := range follow(t, declaring("a", "2025-02-01"), declaring("a", "2025-03-01"), declaring("b", "2025-03-01"), et.Run{},
		declaring("c", "2025-04-01")).Waivers {
		renewals = append(renewals, use.Renewals)
	}
	assert.Equal(t, []int{0, 1, 1, 2}, renewals)
}

func TestARelapseIsANewDeviation(t *testing.T) {
	red := et.Run{Status: verdict.Fail}
	deviations := follow(t, et.Run{}, red, red, red, et.Run{}, red).Deviations
	require.Len(t, deviations, 2)
	first := deviations[0]
	assert.Equal(t, []any{et.Day(2), et.Day(4), et.Day(5), 3, 3.0}, []any{first.FirstSeen, first.LastSeen, first.Ended, first.Runs, *first.DaysToFix})
	assert.Equal(t, change.Open, deviations[1].Outcome)
}

func TestAWaiverLeavesTheDeviationOpen(t *testing.T) {
	waived := et.Run{Status: verdict.Fail, HCL: waiver("2026-01-01"), Edit: func(s *snapshot.Snapshot, r *verdict.Results) {
		r.Controls[0].Status, r.Controls[0].Findings[0].Waiver = verdict.Waived, "w"
		r.Waivers = []verdict.Waiver{{Waiver: *s.Config.Waivers["w"], State: verdict.WaiverActive, Findings: []string{"id"}}}
	}}
	history := follow(t, et.Run{Status: verdict.Fail}, waived, waived)
	require.Len(t, history.Deviations, 1)
	assert.Equal(t, []any{change.Open, "w"}, []any{history.Deviations[0].Outcome, history.Deviations[0].Waiver})
	assert.Equal(t, []int{2, 3}, []int{history.Deviations[0].RunsWaived, history.Deviations[0].Runs})
	require.Len(t, history.Waivers, 1)
	assert.Equal(t, []any{et.Day(2), et.Day(3), 1}, []any{history.Waivers[0].FirstSeen, history.Waivers[0].LastSeen, history.Waivers[0].Findings})
}

// BenchmarkDiff compares two runs on so many tables, which all fail and are then all exempted, beside unpacking them.
func BenchmarkDiff(b *testing.B) {
	et.Benchmark(b, 10_000, func(b *testing.B, n int) (work, baseline func()) {
		f := et.NewFolder(b)
		paths := []string{f.Add(manyTables(n, verdict.Fail, "")), f.Add(manyTables(n, verdict.Pass, "true"))}
		var bundles [2]*bundle.Bundle
		baseline = func() {
			for i, path := range paths {
				var err error
				bundles[i], err = bundle.OpenFile(path, f.Ring)
				require.NoError(b, err)
			}
		}
		return func() {
			baseline()
			diff, err := change.Compare(bundles[0], bundles[1])
			require.NoError(b, err)
			require.Equal(b, []int{n, n}, []int{len(diff.Changes), len(diff.Gone)})
		}, baseline
	})
}

func manyTables(n int, status verdict.Status, exempt string) et.Run {
	return editing(func(db *snapshot.Postgres, c *verdict.Control) {
		var findings []verdict.Finding
		for i := range n {
			name := fmt.Sprint("public.t", i)
			db.Relations[name] = &snapshot.Relation{Declared: &config.Table{Class: "short"}}
			db.Relations[name].Declared.Exempt = exempt
			findings = append(findings, verdict.Finding{ID: name, Subject: "main/" + name, Status: status})
		}
		if c.Status = status; status == verdict.Pass {
			c.Steps[0].Examined = findings
		} else {
			c.Findings = findings
		}
	})
}
