package bundle

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Digests gives the SHA-256 of files by name.
type Digests map[string]string

// DigestsOf hashes each file.
func DigestsOf(files map[string][]byte) Digests {
	digests := make(Digests, len(files))
	for name, data := range files {
		digests[name] = Digest(data)
	}
	return digests
}

// Under picks the files whose names have the prefix.
func (d Digests) Under(prefix string) Digests {
	picked := maps.Clone(d)
	maps.DeleteFunc(picked, func(name, _ string) bool { return !strings.HasPrefix(name, prefix) })
	return picked
}

// Checksums is the list in the format of sha256sum, sorted by name.
func (d Digests) Checksums() []byte {
	var list []byte
	for _, name := range slices.Sorted(maps.Keys(d)) {
		list = fmt.Appendf(list, "%s  %s\n", d[name], name)
	}
	return list
}
