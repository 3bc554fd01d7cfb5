package report

import (
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// grouped writes a number for prose: 12,345 or 0.25. It keeps at most two decimals.
func grouped(n float64) string {
	whole, fraction, _ := strings.Cut(strconv.FormatFloat(math.Round(n*100)/100, 'f', -1, 64), ".")
	for i := len(whole) - 3; i > 0 && whole[i-1] != '-'; i -= 3 {
		whole = whole[:i] + "," + whole[i:]
	}
	return joined(".", whole, fraction)
}

// counted is "1 row" or "2 rows".
func counted[T int | int64 | float64](n T, noun string) string {
	number := grouped(float64(n))
	switch {
	case number == "1":
	case strings.HasSuffix(noun, "ry"):
		noun = strings.TrimSuffix(noun, "y") + "ies"
	default:
		noun += "s"
	}
	return number + " " + noun
}

// span writes a number of days in the unit that suits it.
func span(days float64) string {
	switch size := math.Abs(days); {
	case size >= 2:
		return counted(math.Round(days*10)/10, "day")
	case size >= 1.0/24:
		return counted(math.Round(days*24*10)/10, "hour")
	default:
		return counted(math.Round(days*24*60), "minute")
	}
}

func moment(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.DateTime) + " UTC"
}

// heading turns the key oldest_days into "Oldest days".
func heading(key string) string {
	initial, size := utf8.DecodeRuneInString(key)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(initial)) + strings.ReplaceAll(key[size:], "_", " ")
}

// oneLine replaces each run of white space and control characters with one space.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}

// shortened cuts text to about n bytes, visibly.
func shortened(text string, n int) string {
	if len(text) <= n {
		return text
	}
	return strings.ToValidUTF8(text[:n], "") + "…"
}

// joined is strings.Join without the empty parts.
func joined(separator string, parts ...string) string {
	given := make([]string, 0, 8) // which needs no allocation
	for _, part := range parts {
		if part != "" {
			given = append(given, part)
		}
	}
	return strings.Join(given, separator)
}
