package sqltext

import "slices"

// truth is ordered, so that AND is the least of its terms, OR the greatest, and NOT the negative.
type truth int

const (
	no truth = iota - 1
	maybe
	yes
)

// test decides the condition of a branch. After CASE with a subject, that is a list of values.
func (g *guard) test(subject, condition tokens) truth {
	switch len(subject) {
	case 0:
		return g.decide(condition, 0)
	case 1:
		return g.isAmong(subject[0], condition)
	}
	return maybe
}

// decide knows AND, OR, NOT and brackets, around comparisons of TG_OP or the user with fixed strings.
func (g *guard) decide(ts tokens, depth int) truth {
	// A condition may have the clauses of a query. After those, and the rest, AND and OR need not join its terms.
	unclear := ts.find(0, "between", "case", "[", ",", "select", "values", "with", "table", "from", "where", "group", "having",
		"window", "union", "intersect", "except", "order", "limit", "offset", "fetch") < len(ts)
	if unclear || depth > maxNesting {
		return maybe
	}
	if or := ts.find(0, "or"); or < len(ts) {
		return max(g.decide(ts[:or], depth+1), g.decide(ts[or+1:], depth+1))
	}
	if and := ts.find(0, "and"); and < len(ts) {
		return min(g.decide(ts[:and], depth+1), g.decide(ts[and+1:], depth+1))
	}
	if ts.at(0).is("not") {
		return -g.decide(ts[1:], depth+1)
	}
	if inner, enclosed := ts.inBrackets(0); enclosed {
		return g.decide(inner, depth+1)
	}
	return g.compare(ts)
}

func (g *guard) compare(ts tokens) truth {
	if list, enclosed := ts.inBrackets(2); enclosed && ts[1].is("in") {
		return g.isAmong(ts[0], list)
	}
	if list, enclosed := ts.inBrackets(3); enclosed && ts[1].is("not") && ts[2].is("in") {
		return -g.isAmong(ts[0], list)
	}
	switch {
	case len(ts) == 3 && ts[1].is("="):
		return g.isAmong(ts[0], ts[2:])
	case len(ts) == 3 && ts[1].is("<>", "!="):
		return -g.isAmong(ts[0], ts[2:])
	}
	return maybe
}

func (g *guard) isAmong(subject token, list tokens) truth {
	var values []string
	for i, t := range list {
		switch {
		case i%2 == 0 && t.isPlainString():
			values = append(values, clip(t.text))
		case i%2 == 0 || !t.is(","):
			return maybe
		}
	}
	strange := func(value string) bool {
		return !slices.Contains([]string{"INSERT", "UPDATE", "DELETE", "TRUNCATE"}, value)
	}
	switch {
	case subject.is("tg_op") && !g.operationChanged && !slices.ContainsFunc(values, strange):
		g.compares = true
		if slices.Contains(values, g.operation) {
			return yes
		}
		return no
	case subject.is("current_user", "current_role", "user", "session_user") && g.stranger:
		g.compares, g.tested = true, append(g.tested, values...)
		return no
	}
	return maybe
}
