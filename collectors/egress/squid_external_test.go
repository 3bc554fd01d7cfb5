//go:build external

package egress

import (
	"bufio"
	"cmp"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The interpreter that TestSquidDestinationsAreExact trusts agrees with Squid itself.
func TestInterpreterAgreesWithSquid(t *testing.T) {
	rng, requests := rand.New(rand.NewPCG(7, 1)), everyRequest()
	for i := range 25 {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			conf, allows := randomSquid(rng)
			// One run has one DNS: each name gets an address, and each address the last name that it was given.
			addressOf, nameOf, hosts := map[string]string{}, map[string]string{}, ""
			for _, j := range rng.Perm(len(requests)) {
				if r := requests[j]; addressOf[r.name] == "" {
					addressOf[r.name], nameOf[r.address] = r.address, r.name
					hosts += r.address + " " + r.name + "\n"
				}
			}
			proxy := startSquid(t, conf, hosts)
			for _, r := range requests {
				if addressOf[r.name] == r.address && (!r.bare || nameOf[r.address] == r.name) {
					require.Equal(t, allows(r), squidAllows(t, proxy, r), "%v in\n%s", r, conf)
				}
			}
		})
	}
}

// startSquid listens on loopback, knows only the given hosts and forwards nothing.
func startSquid(t *testing.T, conf, hosts string) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	address := listener.Addr().String()
	require.NoError(t, listener.Close())

	dir, err := os.MkdirTemp("", "squid") // which Squid can still read after it has given up root
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, os.RemoveAll(dir)) })
	require.NoError(t, os.Chmod(dir, 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "hosts"), []byte(hosts), 0o644))
	conf += fmt.Sprintf("http_port %s\nhosts_file %s/hosts\nerror_directory %[2]s\nicon_directory %[2]s\ndns_nameservers 127.0.0.1\n", address, dir) +
		"miss_access deny all\nvisible_hostname test\npid_filename none\naccess_log none\ncache_log /dev/null\n" +
		"mime_table /dev/null\nunlinkd_program /bin/true\npinger_enable off\nnetdb_filename none\ncache_mem 0\n"
	require.NoError(t, os.WriteFile(filepath.Join(dir, "squid.conf"), []byte(conf), 0o644))

	squid := exec.CommandContext(t.Context(), "squid", "-N", "-f", filepath.Join(dir, "squid.conf"))
	require.NoError(t, squid.Start())
	t.Cleanup(func() { _ = squid.Wait() }) // it is killed when the test's context ends
	require.Eventually(t, func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	}, 30*time.Second, 20*time.Millisecond)
	return address
}

// squidAllows tells the refusal of http_access from that of miss_access, which comes after it.
func squidAllows(t *testing.T, proxy string, r request) bool {
	conn, err := net.Dial("tcp", proxy)
	require.NoError(t, err)
	defer conn.Close()
	host := cmp.Or(map[bool]string{true: r.address}[r.bare], r.name)
	_, err = fmt.Fprintf(conn, "%s http://%s:%d/ HTTP/1.0\r\nContent-Length: 0\r\n\r\n", r.method, host, r.port)
	require.NoError(t, err)
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	require.NoError(t, err)
	defer response.Body.Close()
	refusal, _, _ := strings.Cut(response.Header.Get("X-Squid-Error"), " ")
	require.Contains(t, []string{"ERR_ACCESS_DENIED", "ERR_FORWARDING_DENIED"}, refusal)
	return refusal == "ERR_FORWARDING_DENIED"
}
