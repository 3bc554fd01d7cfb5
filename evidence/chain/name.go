// Package chain links the bundles of one system: each bears the next number and the digest of the one before.
// Systems that share a store each have a chain of their own.
package chain

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"assay/evidence/bundle"
)

const digits = 8

// FileName is the name of a system's nth bundle. It depends on nothing else, so two writers that would fork
// the chain collide on it.
func FileName(system string, sequence int) string {
	return fmt.Sprintf("%s-%0*d.zip", Slug(system), digits, sequence)
}

var unsafeInName = regexp.MustCompile(`[^a-z0-9_-]+|^-`)

// Slug is a system's name as any file system can hold it. Different names give different slugs.
func Slug(system string) string {
	const longest = 64
	slug := unsafeInName.ReplaceAllString(strings.ToLower(system), "_")
	if slug == system && len(slug) <= longest {
		return slug
	}
	return slug[:min(len(slug), longest)] + "." + bundle.Digest([]byte(system))[:12]
}

// parseName undoes FileName. The sequence is 0 if the name is not of that form.
func parseName(name string) (slug string, sequence int) {
	name = strings.TrimSuffix(name, ".zip")
	dash := len(name) - digits - 1
	if dash < 0 || name[dash] != '-' {
		return "", 0
	}
	number, err := strconv.ParseUint(name[dash+1:], 10, 31)
	if err != nil {
		return "", 0
	}
	return name[:dash], int(number)
}
