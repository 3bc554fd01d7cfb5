package bundle_test

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assay/evidence/bundle"
	et "assay/evidence/evidencetest"
	"assay/evidence/keys"
	"assay/internal/snapshot"
	"assay/internal/verdict"
)

func TestABundleGivesBackItsFiles(t *testing.T) {
	folder := et.NewFolder(t)
	run := et.Run{Time: et.Day(1), Members: map[string][]byte{"pack/é & <b>/empty": {}}}
	_, want := run.Files(t)
	path := folder.Add(run)
	for _, trusted := range []keys.Ring{folder.Ring, nil} {
		files, err := bundle.Load(path, trusted)
		require.NoError(t, err)
		assert.Equal(t, want, files)
	}
	_, err := bundle.Load(path, et.NewFolder(t).Ring)
	require.ErrorIs(t, err, keys.ErrUntrusted)
	_, err = bundle.Load(path+".gone", nil)
	require.ErrorIs(t, err, fs.ErrNotExist)
}

func TestEveryEditOfEveryMemberIsRejected(t *testing.T) {
	folder := et.NewFolder(t)
	edits := map[string]func(members []et.Member, i int) []et.Member{
		"changed":    func(m []et.Member, i int) []et.Member { m[i].Data = append(m[i].Data, '\n'); return m },
		"removed":    func(m []et.Member, i int) []et.Member { return slices.Delete(m, i, i+1) },
		"duplicated": func(m []et.Member, i int) []et.Member { return append(m, m[i]) },
		"added":      func(m []et.Member, i int) []et.Member { return append(m, et.Member{Name: m[i].Name + ".txt"}) },
		"shadowed":   func(m []et.Member, i int) []et.Member { return append(m, et.Member{Name: "./" + m[i].Name}) },
		"renamed":    func(m []et.Member, i int) []et.Member { m[i].Name = "../" + m[i].Name; return m },
	}
	for i, member := range et.Unpack(t, folder.Add(et.Run{})) {
		for name, edit := range edits {
			path := folder.Add(et.Run{})
			et.Repack(t, path, func(members []et.Member) []et.Member { return edit(members, i) })
			_, err := bundle.OpenFile(path, folder.Ring)
			require.Error(t, err, "%s %s", member.Name, name)
		}
	}
	path := folder.Add(et.Run{})
	et.Repack(t, path, func(members []et.Member) []et.Member { return members })
	_, err := bundle.OpenFile(path, folder.Ring)
	require.NoError(t, err, "repacking alone changes no member")
}

func TestTheZipCanBeReadInOnlyOneWay(t *testing.T) {
	folder := et.NewFolder(t)
	data, err := os.ReadFile(folder.Add(et.Run{}))
	require.NoError(t, err)
	for name, changed := range map[string][]byte{
		"another name in the header": bytes.Replace(data, []byte(bundle.ResultsFile), []byte("results.html"), 1),
		"another zip in front":       slices.Concat(data, data),
		"bytes behind":               slices.Concat(data, []byte("\n")),
	} {
		_, err := bundle.Open(bytes.NewReader(changed), int64(len(changed)), folder.Ring)
		require.ErrorContains(t, err, "the zip", name)
	}
}

func TestAnArchiveOfVeryManyMembersStillOpens(t *testing.T) {
	folder := et.NewFolder(t)
	var data bytes.Buffer
	w := bundle.NewWriter(&data, et.Day(1))
	for i := range 1 << 16 { // the zip then ends with its 64-bit records
		require.NoError(t, w.Add(fmt.Sprint(i, ".zip"), nil))
	}
	require.NoError(t, w.Sign(folder.Key, bundle.PeriodType, nil))
	_, err := bundle.Open(bytes.NewReader(data.Bytes()), int64(data.Len()), folder.Ring)
	require.NoError(t, err)
}

func TestAFamiliarPackDoesNotHideDamage(t *testing.T) {
	folder := et.NewFolder(t)
	data, err := os.ReadFile(folder.Add(et.Run{}))
	require.NoError(t, err)
	var checker bundle.Checker
	check := func() error {
		b, err := bundle.Open(bytes.NewReader(data), int64(len(data)), folder.Ring)
		require.NoError(t, err)
		return checker.Check(b)
	}
	require.NoError(t, check())
	data[bytes.Index(data, []byte(".feature"))+30] ^= 1 // within that member's compressed bytes
	require.ErrorContains(t, check(), ".feature")
}

func TestNamesThatLeaveTheFolderAreNotWritten(t *testing.T) {
	for _, name := range []string{"../x", "/x", `a\b`, "a\nb", "", bundle.EnvelopeFile} {
		_, err := bundle.Build(et.NewFolder(t).Key, &bundle.Run{}, map[string][]byte{name: nil})
		require.ErrorContains(t, err, "cannot hold")
	}
}

// bomb replaces a member by 4 GiB of zeros that claim to be of the given size.
func bomb(t *testing.T, path, name string, claimed uint64) []byte {
	var block, out bytes.Buffer
	deflater, _ := flate.NewWriter(&block, flate.BestCompression)
	_, _ = deflater.Write(make([]byte, 1<<20))
	require.NoError(t, deflater.Flush())
	zeros := bytes.Repeat(block.Bytes(), 4096)

	original, err := zip.OpenReader(path)
	require.NoError(t, err)
	defer original.Close()
	archive := zip.NewWriter(&out)
	for _, file := range original.File {
		if file.Name != name {
			require.NoError(t, archive.Copy(file))
		}
	}
	w, err := archive.CreateRaw(&zip.FileHeader{Name: name, Method: zip.Deflate, CompressedSize64: uint64(len(zeros)), UncompressedSize64: claimed})
	require.NoError(t, err)
	_, _ = w.Write(zeros)
	require.NoError(t, archive.Close())
	return out.Bytes()
}

func TestAZipThatExpandsWithoutEndIsRefusedInLittleMemory(t *testing.T) {
	folder := et.NewFolder(t)
	path := folder.Add(et.Run{})
	for _, c := range []struct {
		name    string
		claimed uint64
		want    string
	}{
		{bundle.ResultsFile, 4 << 30, "limit of 1024 MiB"},
		{bundle.ResultsFile, 1<<64 - 1, "limit of 1024 MiB"},
		{bundle.ResultsFile, 100, "damaged"},
		{bundle.ResultsFile, 64 << 20, "damaged"},
		{bundle.EnvelopeFile, 512 << 20, "limit of 32 MiB"},
		{bundle.EnvelopeFile, 100, "damaged"},
	} {
		data := bomb(t, path, c.name, c.claimed)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		b, err := bundle.Open(bytes.NewReader(data), int64(len(data)), folder.Ring)
		if err == nil {
			_, err = b.Read(c.name)
		}
		runtime.ReadMemStats(&after)
		require.ErrorContains(t, err, c.want)
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(8<<20))
	}
}

func TestADirectoryWithoutEndIsRefused(t *testing.T) {
	entry := append([]byte("PK\x01\x02"), make([]byte, 42)...)
	data := slices.Concat(bytes.Repeat(entry, 1_000_000), []byte("PK\x05\x06"), make([]byte, 18))
	_, err := bundle.Open(bytes.NewReader(data), int64(len(data)), nil)
	require.ErrorContains(t, err, "directory is larger than the limit")
}

// Whatever is done to a bundle, the reader neither panics nor hands out anything but what was signed.
func FuzzOpen(f *testing.F) {
	trusted, err := keys.ReadRing("testdata/v1/signer.pub")
	require.NoError(f, err)
	const path = "testdata/v1/shop-00000001.zip"
	signed, err := bundle.Load(path, trusted)
	require.NoError(f, err)
	data, err := os.ReadFile(path)
	require.NoError(f, err)
	for i := 0; i < len(data); i += 17 {
		flipped := bytes.Clone(data)
		flipped[i] ^= 1 << (i % 8)
		f.Add(flipped)
	}
	f.Add(data)
	f.Add(data[:len(data)/2])
	f.Fuzz(func(t *testing.T, data []byte) {
		b, err := bundle.Open(bytes.NewReader(data), int64(len(data)), trusted)
		if err != nil {
			return
		}
		require.Len(t, b.Digests(), len(signed))
		intact := b.Check() == nil
		for name, want := range signed {
			if got, err := b.Read(name); err == nil || intact {
				require.Equal(t, want, got)
			}
		}
	})
}

func TestTheDigestOfTheConfigurationIgnoresLayoutAlone(t *testing.T) {
	describe := func(r et.Run) *bundle.Run {
		results, files := r.Files(t)
		run, err := bundle.Describe(results, files, "test", bundle.Origin{})
		require.NoError(t, err)
		return run
	}
	const block = "postgres \"b\" {\n table \"public.t\" { columns = { line = %q } }\n}\nclass \"long\" {}"
	base := describe(et.Run{HCL: fmt.Sprintf(block, "short")})
	assert.Equal(t, map[string]string{"postgres/main": "db.internal/shop"}, base.Sources)
	assert.Equal(t, base.Config, describe(et.Run{HCL: "\n\n" + fmt.Sprintf(block, "short")}).Config)
	assert.NotEqual(t, base.Config, describe(et.Run{HCL: fmt.Sprintf(block, "long")}).Config)
	assert.Empty(t, base.Partial)
	assert.Equal(t, "--only a", describe(et.Run{Edit: func(_ *snapshot.Snapshot, r *verdict.Results) { r.Only = []string{"a"} }}).Partial)

	asOf := describe(et.Run{Time: et.Day(1), Edit: func(_ *snapshot.Snapshot, r *verdict.Results) { r.AsOf = true }})
	assert.Equal(t, "--as-of 2025-01-01T06:00:00Z", asOf.Partial)
	assert.Equal(t, asOf.Signed, asOf.Time, "an overridden clock does not date the bundle")
}

func TestOrigin(t *testing.T) {
	for want, env := range map[bundle.Origin]map[string]string{
		{}: {},
		{Trigger: "schedule", Commit: "abc", Link: "https://github.com/o/r/actions/runs/7"}: {
			"GITHUB_EVENT_NAME": "schedule", "GITHUB_SHA": "abc", "GITHUB_SERVER_URL": "https://github.com", "GITHUB_REPOSITORY": "o/r", "GITHUB_RUN_ID": "7",
		},
		{Trigger: "pull_request"}:          {"CI_PIPELINE_SOURCE": "merge_request_event", "CI_JOB_URL": "javascript:alert(1)"},
		{Trigger: "api"}:                   {"BUILDKITE_SOURCE": "api", "BUILDKITE_PULL_REQUEST": "false"},
		{Link: "https://ci.example/job/1"}: {"BUILD_URL": "https://user:secret@ci.example/job/1?token=secret"},
	} {
		assert.Equal(t, want, bundle.OriginOf(func(name string) string { return env[name] }))
	}
}

func signedAs(t *testing.T, folder *et.Folder, statement string) (*bundle.Bundle, error) {
	envelope, err := folder.Key.Sign("application/vnd.in-toto+json", []byte(statement))
	require.NoError(t, err)
	data := et.Pack(t, []et.Member{{Name: "a"}, {Name: bundle.EnvelopeFile, Data: envelope}})
	return bundle.Open(bytes.NewReader(data), int64(len(data)), folder.Ring)
}

func TestAStatementCanBeReadInOnlyOneWay(t *testing.T) {
	const statement = `{"_type":"https://in-toto.io/Statement/v1","subject":[{"name":"a"}],"predicate":{%s"status":"pass"}}`
	folder := et.NewFolder(t)
	_, err := signedAs(t, folder, fmt.Sprintf(statement, ""))
	require.NoError(t, err)
	_, err = signedAs(t, folder, fmt.Sprintf(statement, `"status":"fail",`))
	require.ErrorContains(t, err, "not an in-toto statement")
}

// Whatever a key's holder signs, a bundle that opens has just the members that its statement names.
func FuzzStatement(f *testing.F) {
	folder := et.NewFolder(f)
	member := fmt.Sprintf(`{"name":"a","digest":{"sha256":%q}}`, bundle.Digest(nil))
	for _, subjects := range []string{member, member + "," + member, `{"name":"statement.dsse.json"}`, "null", ""} {
		f.Add(`{"_type":"https://in-toto.io/Statement/v1","subject":[` + subjects +
			`],"predicateType":"urn:assay:run:v1","predicate":{"format":1,"sequence":2,"previous":"x","time":"2025-01-01T00:00:00Z"}}`)
	}
	f.Fuzz(func(t *testing.T, statement string) {
		b, err := signedAs(t, folder, statement)
		if err != nil {
			return
		}
		require.Len(t, b.Digests(), 1)
		require.Equal(t, b.Digests()["a"] == bundle.Digest(nil), b.Check() == nil)
		if run, err := b.Run(); err == nil {
			require.Positive(t, run.Sequence)
		}
	})
}
