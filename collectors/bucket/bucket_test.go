package bucket

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assay/collectors"
	"assay/collectors/copies"
	"assay/internal/config"
	"assay/internal/pgtest"
	"assay/internal/snapshot"
)

// These tests stand in for a server, to give listings that MinIO would not. Those against MinIO are in cmd/assay.

const noUploads = `<ListMultipartUploadsResult><IsTruncated>false</IsTruncated></ListMultipartUploadsResult>`

func version(name string, latest bool) string {
	return fmt.Sprintf("<Version><Key>%s</Key><IsLatest>%t</IsLatest><LastModified>2020-01-01T00:00:00.000Z</LastModified></Version>", name, latest)
}

// collect reads a bucket whose versions list gives. rest goes into its block, and then closes it.
func collect(t testing.TB, rest string, list http.HandlerFunc) *snapshot.Copy {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Has("uploads") {
			_, _ = io.WriteString(w, noUploads)
		} else {
			list(w, r)
		}
	}))
	defer server.Close()
	cfg, err := config.Parse(fmt.Appendf(nil, `system "s" {}
		class "short" { max_age = "1d" }
		bucket "store" {
			endpoint   = %q
			region     = "us-east-1"
			access_key = "a"
			secret_key = "s"
			class      = "short"
			%s`, server.URL, rest), "assay.hcl")
	require.NoError(t, err)
	job := &collectors.Job{
		Config: cfg, Now: time.Now(), Progress: func(string, ...any) {},
		Plan: snapshot.Plan{Needs: []string{"buckets.erasure", "buckets.expiry", "buckets.orphans"}},
	}
	return copies.Collect(t.Context(), job, Store(cfg.Buckets["store"]))
}

func TestGooglesFormOfAListingAndARequestToSlowDown(t *testing.T) {
	requests := 0
	facts := collect(t, "}", func(w http.ResponseWriter, r *http.Request) {
		switch requests++; {
		case requests == 2:
			w.WriteHeader(http.StatusServiceUnavailable)
		case r.FormValue("marker") == "a b" && r.FormValue("generation-marker") == "17":
			fmt.Fprint(w, `<ListBucketResult><IsTruncated>false</IsTruncated>`+version("a+b", true)+`</ListBucketResult>`)
		default:
			fmt.Fprint(w, `<ListBucketResult><Marker/><EncodingType>url</EncodingType><IsTruncated>true</IsTruncated>`+
				`<NextMarker>a+b</NextMarker><NextGenerationMarker>17</NextGenerationMarker>`+version("a+b", false)+`</ListBucketResult>`)
		}
	})
	require.Empty(t, facts.Source.Problems)
	assert.Equal(t, &snapshot.Items{All: 2, OldVersions: 1}, facts.Expiry["short"].Overdue)
}

func TestWhatIsNoWholeListing(t *testing.T) {
	for _, answer := range []string{
		``,
		`<html><body>Sign in</body></html>`,
		`<Error><Code>InternalError</Code></Error>`,
		`<ListVersionsResult><IsTruncated>false</IsTruncated>` + version("a", true),
		`<ListVersionsResult><IsTruncated>true</IsTruncated></ListVersionsResult>`,
		`<ListVersionsResult><IsTruncated>true</IsTruncated><NextKeyMarker>a</NextKeyMarker></ListVersionsResult>`,
		`<ListBucketResult><IsTruncated>false</IsTruncated><Contents><Key>a</Key></Contents></ListBucketResult>`,
	} {
		t.Run("", func(t *testing.T) {
			t.Parallel() // some wait between their attempts
			facts := collect(t, "}", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, answer) })
			assert.Equal(t, snapshot.Failed, facts.Source.Status, answer)
			assert.Nil(t, facts.Expiry)
		})
	}
}

func withDatabase(db *pgtest.Server, settings string) string {
	return fmt.Sprintf(`rows "receipts" {
			source = "main"
			query  = "SELECT name FROM public.receipts"
		}
	}
	postgres "main" {
		dsn = %q
		%s
	}`, db.DSN("auditor"), settings)
}

func TestASweepDuringTheListingMakesNoOrphans(t *testing.T) {
	db := pgtest.New(t)
	db.Setup(t, `CREATE TABLE receipts AS SELECT unnest('{kept,swept-early,swept-late,lost}'::text[]) AS name`)
	facts := collect(t, withDatabase(db, ""), func(w http.ResponseWriter, _ *http.Request) {
		assert.NoError(t, db.Exec(`DELETE FROM receipts WHERE name LIKE 'swept%'; INSERT INTO receipts VALUES ('new-early'), ('new-late')`))
		fmt.Fprint(w, `<ListVersionsResult><IsTruncated>false</IsTruncated>`, version("kept", true), version("swept-late", true),
			version("new-early", true), version("stray", true), version("lost", false), `</ListVersionsResult>`)
	})
	assert.Equal(t, &snapshot.Orphans{Rows: 4, Objects: 4, NoObject: 1, NoRow: 1}, facts.Orphans["receipts"])
}

func TestRowsOfAForeignTableAreRefused(t *testing.T) {
	db := pgtest.New(t)
	db.Setup(t, `CREATE EXTENSION file_fdw; CREATE SERVER files FOREIGN DATA WRAPPER file_fdw;
		CREATE FOREIGN TABLE remote (name text) SERVER files OPTIONS (filename '/dev/null'); CREATE VIEW receipts AS TABLE remote`)
	facts := collect(t, withDatabase(db, ""), func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<ListVersionsResult><IsTruncated>false</IsTruncated></ListVersionsResult>`)
	})
	require.NotNil(t, facts.Orphans["receipts"].Problem)
	assert.Contains(t, facts.Orphans["receipts"].Problem.Cause, "foreign table")
}

func TestAPatternMustLeadToSubjects(t *testing.T) {
	db := pgtest.New(t)
	const other = "ffffffff-7c1d-4b6e-9a10-5f2d3c4b5a69"
	for keyType, key := range map[string]string{"uuid": "0E3F8A52-7C1D-4B6E-9A10-5F2D3C4B5A69", "text": "Ada", "int": "007"} {
		db.Setup(t, fmt.Sprintf(`CREATE TABLE users AS SELECT '%s'::%s AS id; CREATE TABLE receipts (name text)`, key, keyType))
		facts := collect(t, `subject = { user = ["users/{key}", "other/{key}"] }`+"\n"+withDatabase(db, `subject "user" {
			key      = "public.users.id"
			erasures = "SELECT id AS subject, now() AS requested_at FROM public.users WHERE false"
			deadline = "30d"
		}`), func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprint(w, `<ListVersionsResult><IsTruncated>false</IsTruncated>`, version("users/"+key, true),
				version("other/"+other, true), version("other/8", true), version("other/%00", true), `</ListVersionsResult>`)
		})
		assert.Nil(t, facts.Erasure["user"].Problem)
		assert.Equal(t, map[string]int64{"users/{key}": 1, "other/{key}": 0}, facts.Erasure["user"].Matched, keyType)
	}
}

// BenchmarkBucket reads generated listings over HTTP, with as many rows and due subjects in a real database as there
// are objects. Its figure is all the memory that the process ever took from the system, the stand-in's too.
func BenchmarkBucket(b *testing.B) {
	var usual time.Duration
	b.Run("100000objects", func(b *testing.B) { usual = benchmarkBucket(b, 100_000) })
	b.Run("1000000objects", func(b *testing.B) {
		if large := benchmarkBucket(b, 1_000_000); usual > 0 {
			b.ReportMetric(float64(large)/float64(usual), "x-growth")
		}
	})
}

func benchmarkBucket(b *testing.B, n int) time.Duration {
	db := pgtest.New(b)
	db.Setup(b, fmt.Sprintf(`CREATE TABLE users (id bigint PRIMARY KEY);
		CREATE TABLE erasures AS SELECT 2 * i::bigint AS subject, now() - interval '90d' AS requested_at FROM generate_series(0, %d) i;
		CREATE TABLE receipts AS SELECT 'users/' || i || '/receipts/%s.pdf' AS name FROM generate_series(1, %d) i`, n-1, strings.Repeat("x", 36), n))
	rest := `subject = { user = "users/{key}/*" }` + "\n" + withDatabase(db, `subject "user" {
		key      = "public.users.id"
		erasures = "SELECT * FROM public.erasures"
		deadline = "30d"
	}`)
	for b.Loop() {
		facts := collect(b, rest, func(w http.ResponseWriter, r *http.Request) {
			from, _ := strconv.Atoi(r.FormValue("key-marker"))
			out, to := bufio.NewWriter(w), min(from+1000, n)
			fmt.Fprintf(out, "<ListVersionsResult><IsTruncated>%t</IsTruncated><NextKeyMarker>%d</NextKeyMarker>", to < n, to)
			for i := from; i < to; i++ {
				fmt.Fprint(out, version(fmt.Sprintf("users/%d/receipts/%s.pdf", i, strings.Repeat("x", 36)), true))
			}
			fmt.Fprint(out, "</ListVersionsResult>")
			assert.NoError(b, out.Flush())
		})
		require.Empty(b, facts.Source.Problems)
		require.EqualValues(b, (n+1)/2, facts.Erasure["user"].Subjects)
		require.EqualValues(b, n, facts.Expiry["short"].Overdue.All)
		require.Equal(b, &snapshot.Orphans{Rows: int64(n), Objects: int64(n), NoObject: 1, NoRow: 1}, facts.Orphans["receipts"])
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.Sys)/1e6, "peak-MB")
	return b.Elapsed() / time.Duration(b.N)
}
