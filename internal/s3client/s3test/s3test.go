// Package s3test starts a real S3 server for a test: MinIO, found on PATH, on loopback.
package s3test

import (
	"crypto/rand"
	"net"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/stretchr/testify/require"

	"assay/internal/s3client"
)

// Server is an empty S3 server that ends with the test.
type Server struct {
	Options s3client.Options
	Client  *minio.Client
	Stop    func() // ends it early
}

// Start also points the test's AWS_* variables at the server.
func Start(t testing.TB) *Server {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	address := listener.Addr().String()
	require.NoError(t, listener.Close())

	options := s3client.Options{Endpoint: "http://" + address, Region: "us-east-1", AccessKey: "assay-test", SecretKey: rand.Text()}
	cmd := exec.Command("minio", "server", "--quiet", "--address", address, "--certs-dir", t.TempDir(), t.TempDir())
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "MINIO_UPDATE=off", "MINIO_BROWSER=off", "MINIO_CI_CD=on",
		"MINIO_ROOT_USER=" + options.AccessKey, "MINIO_ROOT_PASSWORD=" + options.SecretKey}
	require.NoError(t, cmd.Start(), "these tests need the minio server on PATH")
	server := &Server{Options: options, Stop: func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}}
	t.Cleanup(server.Stop)

	for name, value := range map[string]string{
		"AWS_ENDPOINT_URL_S3": options.Endpoint, "AWS_REGION": options.Region, "AWS_EC2_METADATA_DISABLED": "true",
		"AWS_ACCESS_KEY_ID": options.AccessKey, "AWS_SECRET_ACCESS_KEY": options.SecretKey, "AWS_SESSION_TOKEN": "",
	} {
		t.Setenv(name, value)
	}
	server.Client, err = s3client.New(options)
	require.NoError(t, err)
	require.Eventually(t, func() bool {
		_, err := server.Client.ListBuckets(t.Context())
		return err == nil
	}, time.Minute, 50*time.Millisecond, "minio did not start")
	return server
}
