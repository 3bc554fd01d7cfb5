package portal

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"mime"
	"net/http"
	"strconv"
	"strings"

	"assay/evidence/bundle"
	"assay/evidence/chain"
)

// errNoBundle is the same whether there is none, it does not verify, or it lies outside the token's period.
var errNoBundle = refusal{http.StatusNotFound, "There is no such verified bundle within your token's period."}

// requested finds the bundle that a request names by its digest.
func (p *Portal) requested(v visit) (*chain.Entry, error) {
	entries, err := p.index.current(v.Context())
	if err != nil {
		return nil, err
	}
	digest := v.URL.Query().Get("sha256")
	for _, entry := range entries {
		if entry.Digest == digest && entry.Run != nil && v.grant.allows(entry.Run.System, entry.Run.Time) {
			return entry, nil
		}
	}
	return nil, errNoBundle
}

func (p *Portal) bundle(w http.ResponseWriter, v visit) error {
	entry, err := p.requested(v)
	if err != nil {
		return err
	}
	data, err := entry.Read(v.Context(), p.options.Store)
	if err != nil {
		return err
	}
	return p.send(w, v, chain.FileName(entry.Run.System, entry.Run.Sequence), data, attach)
}

func (p *Portal) workbook(w http.ResponseWriter, v visit) error {
	return p.member(w, v, bundle.WorkbookFile, attach)
}

func (p *Portal) report(w http.ResponseWriter, v visit) error {
	return p.member(w, v, bundle.ReportFile, func(header http.Header, _ string) {
		header.Set("Content-Type", "text/html; charset=utf-8")
		header.Set("Content-Security-Policy", reportPolicy)
	})
}

// presentation sets the headers that say what a browser is to do with a file.
type presentation func(header http.Header, name string)

func attach(header http.Header, name string) {
	header.Set("Content-Type", "application/octet-stream")
	header.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
}

func (p *Portal) member(w http.ResponseWriter, v visit, member string, present presentation) error {
	entry, err := p.requested(v)
	if err != nil {
		return err
	}
	b, err := p.options.Verifier.Reopen(v.Context(), p.options.Store, entry)
	if err != nil {
		return err
	}
	data, err := b.Read(member)
	if errors.Is(err, fs.ErrNotExist) {
		return refusal{http.StatusNotFound, "This bundle holds no " + member + "."}
	} else if err != nil {
		return err
	}
	name := strings.TrimSuffix(chain.FileName(entry.Run.System, entry.Run.Sequence), ".zip") + "-" + member
	return p.send(w, v, name, data, present)
}

func (p *Portal) send(w http.ResponseWriter, v visit, name string, data []byte, present presentation) error {
	if err := p.log(v.Request, "download", "token", v.grant.Name, "file", name, "sha256", bundle.Digest(data)); err != nil {
		return err
	}
	present(w.Header(), name)
	w.Header().Set("Content-Length", strconv.Itoa(len(data)))
	_, _ = w.Write(data) // the visitor may have left
	return nil
}

func (p *Portal) periodPackage(w http.ResponseWriter, v visit) error {
	s, err := p.selection(v)
	if err != nil {
		return err
	}
	if s.Report == nil {
		return errNoBundle
	}
	name := s.Report.FileName()
	if err := p.log(v.Request, "download", "token", v.grant.Name, "file", name); err != nil {
		return err
	}
	attach(w.Header(), name)
	hash := sha256.New()
	if err := s.evidence.WritePackage(v.Context(), io.MultiWriter(w, hash), s.Report, p.options.Key); err != nil {
		_ = p.explain(v, err)
		panic(http.ErrAbortHandler) // it is too late for a status, and half a package must not look whole
	}
	_ = p.log(v.Request, "package sent", "token", v.grant.Name, "file", name, "sha256", hex.EncodeToString(hash.Sum(nil)))
	return nil
}
