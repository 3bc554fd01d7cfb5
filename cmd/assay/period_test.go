package main

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/evidence/bundle"
	"assay/evidence/chain"
	"assay/evidence/keys"
	"assay/evidence/store"
	"assay/internal/verdict"
)

// bundlesInBenchmark is ASSAY_BENCH_BUNDLES, or the fallback.
func bundlesInBenchmark(b *testing.B, fallback string) int {
	n, err := strconv.Atoi(cmp.Or(os.Getenv("ASSAY_BENCH_BUNDLES"), fallback))
	require.NoError(b, err)
	return n
}

// oneRun is a workspace with the bundle of one real run.
func oneRun(b *testing.B) *workspace {
	w := newWorkspace(b, map[string]string{
		"assay.hcl": "system \"shop\" {}\nclass \"short\" { max_age = \"90d\" }\nterraform \"infra\" {\npath = \".\"\nclass = \"short\"\n}",
		"main.tf":   "resource \"aws_s3_bucket\" \"b\" { count = 10 }",
	})
	w.results()
	return w
}

// spreadOver2025 signs n copies of a bundle's files into a new folder, and returns that.
func spreadOver2025(b *testing.B, path, keyFile string, n int) store.Folder {
	files, err := bundle.Load(path, nil)
	require.NoError(b, err)
	var results verdict.Results
	require.NoError(b, json.Unmarshal(files[bundle.ResultsFile], &results))
	run, err := bundle.Describe(&results, files, version, bundle.Origin{})
	require.NoError(b, err)
	key, err := keys.ReadPrivate(keyFile)
	require.NoError(b, err)
	folder := store.Folder(b.TempDir())
	tip, err := chain.FindTip(b.Context(), folder, run.System, nil)
	require.NoError(b, err)
	for i := range n {
		run.Time = time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC).Add(365 * 24 * time.Hour / time.Duration(n) * time.Duration(i))
		run.Signed = run.Time
		_, err := tip.Append(b.Context(), key, run, files)
		require.NoError(b, err)
	}
	return folder
}

// BenchmarkPeriod makes the package of a year, beside the least that this could take: reading and hashing the files.
// ASSAY_BENCH_BUNDLE names a bundle to copy in place of a small run's.
func BenchmarkPeriod(b *testing.B) {
	w, n := oneRun(b), bundlesInBenchmark(b, "365")
	folder := spreadOver2025(b, cmp.Or(os.Getenv("ASSAY_BENCH_BUNDLE"), w.bundles()[0]), w.key, n)
	start, size := time.Now(), 0
	for i := range n {
		data, err := folder.Read(b.Context(), chain.FileName("shop", i+1))
		require.NoError(b, err)
		require.NotEmpty(b, bundle.Digest(data))
		size += len(data)
	}
	hashing := time.Since(start)
	for b.Loop() {
		done := w.assay("period", string(folder), "--key", w.pub, "--signing-key", w.key, "--from", "2025-01-01", "--to", "2025-12-31",
			"--every", strconv.Itoa(365*86400/n)+"s", "--out", b.TempDir())
		require.Contains(b, done.stdout, strconv.Itoa(n)+" ran", done.stderr)
		require.NotContains(b, done.stdout, "NOT INTACT")
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(b.Elapsed().Seconds()/float64(b.N)/hashing.Seconds(), "x-hashing")
	b.ReportMetric(float64(size/n)/1e3, "kB/bundle")
	b.ReportMetric(float64(memory.Sys)/1e6, "MB-reserved")
}

// BenchmarkRunAfterManyBundles compares a run on a long chain with one on a chain of ten.
// All but the last bundle are empty files, which a run that opened them would have to reject.
func BenchmarkRunAfterManyBundles(b *testing.B) {
	after := func(n int) *workspace {
		w := oneRun(b)
		for i := 2; i < n; i++ {
			require.NoError(b, os.WriteFile(filepath.Join(w.out, chain.FileName("shop", i)), nil, 0o644))
		}
		w.results()
		return w
	}
	workspaces := []*workspace{after(10), after(bundlesInBenchmark(b, "8760"))}
	var spent [2]time.Duration
	for b.Loop() {
		for i, w := range workspaces {
			start := time.Now()
			require.Contains(b, w.run().stderr, "Evidence:")
			spent[i] += time.Since(start)
		}
	}
	b.ReportMetric(spent[1].Seconds()/spent[0].Seconds(), "x-after-ten")
}
