package code

import (
	"slices"
	"strconv"
	"strings"
)

// allows reports whether a version meets constraints such as ">= 1.2, < 3" or "~> 4.1".
func allows(constraints, version string) bool {
	have, _ := versionNumbers(version)
	for constraint := range strings.FieldsFuncSeq(strings.ReplaceAll(constraints, " ", ""), func(r rune) bool { return r == ',' }) {
		bound := strings.TrimLeft(constraint, "=!<>~")
		want, given := versionNumbers(bound)
		order, fixed := slices.Compare(have[:], want[:]), max(given-1, 1)
		met := map[string]bool{
			"": order == 0, "=": order == 0, "!=": order != 0, "<": order < 0, "<=": order <= 0, ">": order > 0, ">=": order >= 0,
			"~>": order >= 0 && slices.Equal(have[:fixed], want[:fixed]),
		}
		if !met[strings.TrimSuffix(constraint, bound)] {
			return false
		}
	}
	return true
}

func versionNumbers(version string) (numbers [3]int, given int) {
	release, _, _ := strings.Cut(strings.TrimPrefix(version, "v"), "-")
	parts := strings.SplitN(release, ".", len(numbers))
	for i, part := range parts {
		numbers[i], _ = strconv.Atoi(part) // what is no number counts as zero
	}
	return numbers, len(parts)
}
