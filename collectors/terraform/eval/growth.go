package eval

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"go.yaml.in/yaml/v3"

	"assay/internal/textfile"
)

const (
	maxRange       = 1024   // Terraform's own limit
	maxComparisons = 10_000 // elements of a list in which each is compared with every other
)

var formatNumber = regexp.MustCompile(`%[-+# 0]*(\d*)\.?(\d*)`)

// checkGrowth refuses, before it is made, a call whose result or work could be vastly larger than its arguments.
func checkGrowth(name string, args []cty.Value, at hcl.Range) {
	textOf := func(i int) string {
		if i >= len(args) || !args[i].IsKnown() {
			return ""
		}
		if v, err := as(args[i], cty.String, at); err == nil {
			return text(v)
		}
		return ""
	}
	numberOf := func(i int) float64 { return parseNumber(textOf(i)) }
	switch name {
	case "setproduct":
		checkElements(product(args)*float64(len(args)+1), at)
	case "distinct", "matchkeys":
		if product(args[:min(1, len(args))]) > maxComparisons {
			refuse(at, "%s is given more than %d elements", name, maxComparisons)
		}
	case "range":
		start, end, step := numberOf(0), numberOf(1), 1.0
		if len(args) == 3 {
			step = numberOf(2)
		}
		if count := (end - start) / step; max(count, -count) > maxRange && step != 0 && cty.TupleVal(args).IsWhollyKnown() {
			refuse(at, "range gives more than %d elements", maxRange)
		}
	case "indent":
		checkText(numberOf(0)*float64(1+strings.Count(textOf(1), "\n")), at)
	case "join":
		checkText(float64(len(textOf(0)))*product(args[min(1, len(args)):]), at)
	case "split", "regexall":
		checkElements(float64(matches(textOf(1), textOf(0), name == "regexall")), at)
	case "replace":
		pattern, isRegexp := slashed(textOf(1))
		checkText(float64(matches(textOf(0), pattern, isRegexp)*len(textOf(2))+strings.Count(textOf(2), "$")*len(textOf(0))), at)
	case "format", "formatlist":
		checkText(formatted(textOf(0), args, name == "formatlist", at), at)
	case "parseint":
		if len(textOf(0)) > maxExponent {
			refuse(at, "a number has more than %d digits", maxExponent)
		}
	case "jsondecode":
		checkJSON(textOf(0), at)
	case "yamldecode":
		checkYAML(textOf(0), at)
	}
}

func parseNumber(s string) float64 {
	n, _ := strconv.ParseFloat(s, 64) // zero for what is no number, infinite for what is too large
	return n
}

func product(collections []cty.Value) float64 {
	total := 1.0
	for _, v := range collections {
		if v.IsKnown() && isCollection(v) {
			total *= float64(size(v))
		}
	}
	return total
}

// matches is at least the number of times that a pattern is found.
func matches(s, pattern string, isRegexp bool) int {
	if isRegexp {
		return len(s) + 1
	}
	return strings.Count(s, pattern)
}

// formatted is at least the length of all that a format gives.
func formatted(format string, args []cty.Value, perElement bool, at hcl.Range) float64 {
	largest, lines := 0, 1.0
	for _, arg := range args[min(1, len(args)):] {
		if perElement && isSequence(arg) {
			lines = max(lines, product([]cty.Value{arg}))
		} else {
			largest = max(largest, (weight(arg, 0, 0, at)-1)*bytesPerStep)
		}
	}
	length := float64(len(format))
	for _, verb := range formatNumber.FindAllStringSubmatch(format, -1) {
		length += parseNumber(verb[1]) + parseNumber(verb[2]) + float64(largest)
	}
	return length * lines
}

func checkJSON(document string, at hcl.Range) {
	if err := textfile.CheckJSON(document); err != nil {
		refuse(at, "a JSON text is refused: %v", err)
	}
}

// checkYAML leaves what is merely not YAML to yamldecode, whose failure try() can catch.
func checkYAML(document string, at hcl.Range) {
	var root yaml.Node
	if err := yaml.Unmarshal([]byte(document), &root); err != nil && strings.Contains(err.Error(), "exceeded max depth") {
		checkValueDepth(maxValueDepth+1, at)
	}
	if err := new(textfile.YAMLBudget).Spend(&root); err != nil {
		refuse(at, "a YAML text is refused: %v", err)
	}
}
