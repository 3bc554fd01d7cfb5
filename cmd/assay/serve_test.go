//go:build external

package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assay/evidence/bundle"
	"assay/evidence/evidencetest"
	"assay/internal/verdict"
)

// startPortal runs `assay serve` until the test ends, and returns its URL.
func startPortal(t *testing.T, args ...string) string {
	notices, stderr := io.Pipe()
	ended := make(chan int, 1)
	go func() {
		defer stderr.Close()
		ended <- execute(t.Context(), append([]string{"serve", "--listen", "127.0.0.1:0"}, args...), io.Discard, stderr)
	}()
	t.Cleanup(func() { assert.Zero(t, <-ended) })
	for lines := bufio.NewScanner(notices); lines.Scan(); t.Log(lines.Text()) {
		if url, ok := strings.CutPrefix(lines.Text(), "Serving at "); ok {
			return url
		}
	}
	require.FailNow(t, "the portal did not start")
	return ""
}

// startChromium can reach nothing but loopback.
func startChromium(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:], chromedp.NoSandbox, chromedp.IgnoreCertErrors,
		chromedp.Flag("no-proxy-server", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	return ctx
}

func TestAnAuditorInABrowser(t *testing.T) {
	asNewUser(t)
	f := evidencetest.NewFolder(t)
	for day := 85; day <= 185; day++ {
		f.Add(evidencetest.Run{Time: evidencetest.Day(day), Status: verdict.Fail, Table: "<script>document.title='ran'</script>",
			Members: map[string][]byte{bundle.ReportFile: []byte("<title>quiet</title><script>document.title='ran'</script>")}})
	}
	token := func(name, valid string) string {
		return strings.Fields(expectExit(t, 0, "token", "create", name, "--from", "2025-01-01", "--to", "2025-06-30", "--valid", valid))[0]
	}
	mustShell(t, "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=portal -keyout tls.key -out tls.pem")
	url := startPortal(t, f.Path(), "--key", f.PublicFile(), "--signing-key", f.KeyFile, "--log", "log", "--tls-cert", "tls.pem", "--tls-key", "tls.key")

	ctx := startChromium(t)
	visit := func(status int, steps ...chromedp.Action[chromedp.Void]) string {
		t.Helper()
		response, err := chromedp.RunResponse(ctx, steps...)
		require.NoError(t, err)
		require.EqualValues(t, status, response.Status)
		title, err := chromedp.Run(ctx, chromedp.Title())
		require.NoError(t, err)
		return title
	}
	signIn := func(status int, token string) string {
		return visit(status, chromedp.SendKeys(chromedp.CSS("#token"), token), chromedp.Click(chromedp.CSS("#sign-in")))
	}
	visit(http.StatusUnauthorized, chromedp.Navigate(url+"/package"))
	signIn(http.StatusUnauthorized, token("expired", "0s"))
	assert.Equal(t, "Evidence of shop", signIn(http.StatusOK, token("ann", "1d")))
	visit(http.StatusOK, chromedp.Click(`//a[text()="2025 Q2"]`))

	path := downloadIn(ctx, t, "#package")
	assert.Contains(t, expectExit(t, 0, "verify", path, "--key", f.PublicFile()), "91 verified")
	log, err := os.ReadFile("log")
	require.NoError(t, err)
	assert.Contains(t, string(log), `"token":"ann","file":"assay-period-shop-2025-04-01-to-2025-06-30.zip","sha256":"`+fileDigest(t, path))

	assert.Equal(t, "quiet", visit(http.StatusOK, chromedp.Click(`(//a[text()="Report"])[1]`)))
	visit(http.StatusForbidden, chromedp.Navigate(url+"/package?from=2025-06-01&to=2025-07-01"))
	expectExit(t, 0, "token", "revoke", "ann")
	visit(http.StatusUnauthorized, chromedp.Navigate(url))
}

// downloadIn clicks a link, and returns the path of the file that the browser saved.
func downloadIn(ctx context.Context, t *testing.T, link chromedp.CSS) string {
	dir, enabled := t.TempDir(), true
	progress := chromedp.Events(ctx, browser.DownloadProgress)
	_, err := chromedp.Call(ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{
		Behavior: browser.SetDownloadBehaviorBehaviorAllowAndName, DownloadPath: dir, EventsEnabled: &enabled,
	})
	require.NoError(t, err)
	require.NoError(t, chromedp.Do(ctx, chromedp.Click(link)))
	for event, err := range progress {
		require.NoError(t, err)
		if event.State == browser.DownloadProgressStateCompleted {
			return filepath.Join(dir, event.GUID)
		}
	}
	require.FailNow(t, "nothing was downloaded")
	return ""
}
