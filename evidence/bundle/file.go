package bundle

import (
	"bytes"
	"fmt"
	"io"
	"os"

	"assay/evidence/keys"
)

// OpenFile reads the bundle at a path and checks every member. It checks the signature only if there are keys;
// without any, the digests reveal damage but not forgery.
// An *fs.PathError means that the file could not be read; any other error, that it is not intact.
func OpenFile(path string, trusted keys.Ring) (*Bundle, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, MaxSize)) // a longer file lacks its end, and so is no zip
	if err != nil {
		return nil, err
	}
	var b *Bundle
	if len(trusted) > 0 {
		b, err = Parse(data, trusted)
	} else {
		b, err = open(bytes.NewReader(data), int64(len(data)), unverified)
	}
	if err == nil {
		err = b.Check()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return b, nil
}

func unverified(envelope []byte) (payload []byte, signer string, err error) {
	payload, err = keys.Unverified(payloadType, envelope)
	return payload, "", err
}

// Load returns every member of what OpenFile opens.
func Load(path string, trusted keys.Ring) (map[string][]byte, error) {
	b, err := OpenFile(path, trusted)
	if err != nil {
		return nil, err
	}
	return b.Files()
}
