package copies

import (
	"net/url"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// spelling brings a text to the one form in which keys are compared. It gives "" for what can be no key.
type spelling func(text string) string

func spellingOf(baseType string, exact bool) spelling {
	switch {
	case baseType == "int2", baseType == "int4", baseType == "int8", baseType == "numeric":
		return asNumber
	case baseType == "uuid":
		return asUUID
	case exact:
		return unescaped
	}
	return func(text string) string { return strings.ToLower(norm.NFKC.String(strings.TrimSpace(unescaped(text)))) }
}

// asNumber reads 0042 and 42.0 as 42.
func asNumber(text string) string {
	digits, negative := strings.CutPrefix(text, "-")
	whole, fraction, _ := strings.Cut(digits, ".")
	if whole == "" || !only(whole, "0123456789") || !only(fraction, "0123456789") {
		return ""
	}
	number := strings.TrimLeft(whole[:len(whole)-1], "0")
	number = whole[len(whole)-len(number)-1:]
	if fraction = strings.TrimRight(fraction, "0"); fraction != "" {
		number += "." + fraction
	}
	if negative {
		return "-" + number
	}
	return number
}

// asUUID reads one in either letter case, with or without its dashes.
func asUUID(text string) string {
	if digits := strings.ReplaceAll(text, "-", ""); len(digits) == 32 && only(digits, "0123456789abcdefABCDEF") {
		return strings.ToLower(digits)
	}
	return ""
}

// unescaped undoes percent-encoding, which applications apply to an address before they put it in a name.
func unescaped(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

func only(text, alphabet string) bool { return strings.Trim(text, alphabet) == "" }
