package copies

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/http"
	"syscall"

	"assay/internal/config"
	"assay/internal/snapshot"
	"assay/internal/textfile"
)

const maxCAFile = 16 << 20

// Secrets gives the texts of secret settings, each "" if it is absent.
func Secrets(secrets ...config.Secret) ([]string, *snapshot.Problem) {
	texts := make([]string, len(secrets))
	for i, secret := range secrets {
		var err error
		if texts[i], err = secret.Text(); err != nil {
			return nil, &snapshot.Problem{Cause: err.Error(), Remedy: "Set it for the run."}
		}
	}
	return texts, nil
}

// Roots reads a ca_file. With none, it gives nil, which stands for the system's certificates.
func Roots(cfg *config.Config, file string) (*x509.CertPool, *snapshot.Problem) {
	if file == "" {
		return nil, nil
	}
	roots := x509.NewCertPool()
	if text, err := textfile.Read(cfg.Path(file), maxCAFile); err != nil || !roots.AppendCertsFromPEM(text) {
		return nil, &snapshot.Problem{Cause: file + " cannot be read, or holds no certificate", Remedy: "Name a PEM file in ca_file."}
	}
	return roots, nil
}

// NewHTTPClient follows no redirect, so that credentials go only where they were meant to.
func NewHTTPClient(roots *x509.CertPool) *http.Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.TLSClientConfig = &tls.Config{RootCAs: roots}
	return &http.Client{
		Transport:     transport,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// Unreachable rewords a client's error, whose own text may quote a password, a URL or an item's name.
func Unreachable(err error) *snapshot.Problem {
	problem := &snapshot.Problem{
		Cause: "the connection failed, or the answer was not understood", Remedy: "Check the address, the scheme and the network.",
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return &snapshot.Problem{
			Cause: "the server's certificate is not trusted", Remedy: "Name its authority in ca_file or SSL_CERT_FILE.",
		}
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		problem.Cause = "the server's name could not be resolved"
	} else if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
		problem.Cause = "the server did not answer in time"
	} else if errors.Is(err, syscall.ECONNREFUSED) {
		problem.Cause = "the connection was refused"
	}
	return problem
}
