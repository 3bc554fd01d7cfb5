package bundle

import (
	"bytes"
	"io"
	"strings"
	"sync"
	"sync/atomic"
)

const maxRemembered = 32 << 20

// Checker checks many bundles quickly. Most of a bundle's members are its pack, which seldom changes, and
// compressed bytes that once gave a digest need not be unpacked again. The zero value is ready, for several goroutines.
type Checker struct {
	proven     sync.Map // of proof to the compressed bytes
	remembered atomic.Int64
}

type proof struct {
	digest       string
	method       uint16
	crc          uint32
	size, packed uint64
}

// Check compares every member with its signed digest.
func (c *Checker) Check(b *Bundle) error {
	for _, s := range b.statement.Subject {
		if err := c.check(b, s.Name); err != nil {
			return err
		}
	}
	return nil
}

func (c *Checker) check(b *Bundle, name string) error {
	m := b.members[name]
	if !strings.HasPrefix(name, PackFolder) || m.CompressedSize64 > maxUnproven {
		return b.check(name, io.Discard)
	}
	packed := make([]byte, m.CompressedSize64)
	r, err := m.OpenRaw()
	if err == nil {
		_, err = io.ReadFull(r, packed)
	}
	if err != nil {
		return damaged(name, err)
	}
	key := proof{m.digest, m.Method, m.CRC32, m.UncompressedSize64, m.CompressedSize64}
	if proven, ok := c.proven.Load(key); ok && bytes.Equal(proven.([]byte), packed) {
		return nil
	}
	if err := b.check(name, io.Discard); err != nil {
		return err
	}
	if c.remembered.Add(int64(len(packed))) <= maxRemembered {
		c.proven.Store(key, packed)
	}
	return nil
}
