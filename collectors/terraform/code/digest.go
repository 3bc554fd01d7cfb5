package code

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
)

// Note adds a file that was read to the digest.
func (l *Loader) Note(path string, content []byte) {
	l.read.Store(fmt.Sprintf("%x  %s\n", sha256.Sum256(content), l.Name(path)), true)
}

// Digest identifies all the files that were read, by name and content. It is "" if there were none.
func (l *Loader) Digest() string {
	var lines []string
	for line := range l.read.Range {
		lines = append(lines, line.(string))
	}
	if len(lines) == 0 {
		return ""
	}
	slices.Sort(lines)
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(strings.Join(lines, ""))))
}
