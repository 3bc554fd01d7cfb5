package sqltext

import "slices"

// What a trigger function does on every path through it.
const (
	Raises = "raises"
	Skips  = "skips" // it raises, or returns NULL
)

// outcomes is the set of ways in which some statements can end.
type outcomes int

const (
	raised outcomes = 1 << iota
	skipped
	allowed // anything else, and anything that is not understood
	fellThrough
)

// Refusal says whether a PL/pgSQL trigger function Raises or Skips for the operation, or else gives "".
// compares is set if the answer rests on a test of TG_OP, whose operator the search path chooses.
func Refusal(body, operation string) (refusal string, compares bool) {
	ts := split(body)
	start := ts.find(0, "begin")
	for i, t := range ts {
		if handler := t.is("exception") && !ts.at(i-1).is("raise"); handler || t.kind == unreadable {
			return "", false
		}
	}
	g := guard{ts: ts, i: start + 1, operation: operation, assigned: namesOperation(ts[:start])}
	switch ends := g.block(); {
	case g.lost || ends&allowed != 0:
		return "", false
	case ends&skipped != 0:
		return Skips, g.compares
	}
	return Raises, g.compares // a trigger function that reaches its end raises too
}

func namesOperation(ts tokens) bool {
	return slices.ContainsFunc(ts, func(t token) bool { return t.isName() && t.text == "tg_op" })
}

type guard struct {
	ts        tokens
	i         int
	operation string
	assigned  bool // a statement may have changed TG_OP
	compares  bool
	lost      bool
	depth     int
}

const maxNesting = 100

// block reads statements up to END or the next branch.
func (g *guard) block() outcomes {
	g.depth++
	defer func() { g.depth-- }()
	g.lost = g.lost || g.depth > maxNesting
	ends := fellThrough
	for !g.ts.at(g.i).is("end", "else", "elsif", "elseif", "when") && !g.lost {
		if next := g.statement(); ends&fellThrough != 0 {
			ends = ends&^fellThrough | next
		}
	}
	return ends
}

func (g *guard) statement() outcomes {
	first := g.ts.at(g.i)
	switch {
	case first.is("if"), first.is("case"):
		return g.branches()
	case first.is("begin"):
		return g.nested()
	}
	stop := g.ts.find(g.i, ";")
	if stop >= len(g.ts) || first.is("declare", "loop", "while", "for", "foreach", "exit", "continue", "<") {
		g.lost = true
		return allowed
	}
	statement := g.ts[g.i:stop]
	g.i = stop + 1
	switch second := statement.at(1); {
	case first.is("raise") && !second.is("debug", "log", "info", "notice", "warning", ":=", "=", ".", "["):
		return raised
	case first.is("return") && second.is("null") && len(statement) == 2:
		return skipped
	case first.is("return"):
		return allowed
	}
	g.assigned = g.assigned || !first.is("raise") && namesOperation(statement)
	return fellThrough
}

// nested reads BEGIN ... END.
func (g *guard) nested() outcomes {
	g.i++
	ends := g.block()
	g.lost = g.lost || !g.ts.at(g.i+1).is(";")
	g.i += 2
	return ends
}

// branches reads IF ... END IF and CASE ... END CASE.
func (g *guard) branches() outcomes {
	keyword, subject := g.ts[g.i].text, tokens{}
	if keyword == "case" {
		when := g.ts.find(g.i, "when")
		if when > g.i+1 {
			subject = slices.Concat(g.ts[g.i+1:when], tokens{{word, "in"}})
		}
		g.i = when
	}
	var ends outcomes
	open := true // no earlier branch is certain to have been taken
	for g.ts.at(g.i).is("if", "elsif", "elseif", "when", "else") && !g.lost {
		holds, known := true, true
		if !g.ts[g.i].is("else") {
			then := g.ts.find(g.i, "then")
			holds, known = g.test(slices.Concat(subject, g.ts[g.i+1:then]))
			g.i = then
		}
		g.i++
		if branch := g.block(); open && (holds || !known) {
			ends |= branch
		}
		open = open && (!known || !holds)
	}
	g.lost = g.lost || !g.ts.at(g.i+1).is(keyword)
	g.i += 3                     // END IF;
	if open && keyword == "if" { // a CASE that takes no branch raises
		ends |= fellThrough
	}
	return ends
}

// test decides TG_OP = 'X', TG_OP <> 'X' and TG_OP IN ('X', 'Y'), alone or joined by OR.
func (g *guard) test(condition tokens) (holds, known bool) {
	condition = slices.DeleteFunc(slices.Clone(condition), func(t token) bool { return t.is("(", ")") })
	for len(condition) > 0 {
		or := condition.find(0, "or")
		term := condition[:or]
		condition = condition[min(or+1, len(condition)):]
		if g.assigned || len(term) < 3 || !term[0].is("tg_op") || !term[1].is("=", "in", "<>", "!=") {
			return false, false
		}
		if slices.ContainsFunc(term[2:], func(t token) bool { return !t.is(",") && !isOperation(t) }) {
			return false, false
		}
		holds = holds || slices.Contains(term[2:], token{literal, g.operation}) == term[1].is("=", "in")
	}
	g.compares = true
	return holds, true
}

func isOperation(t token) bool {
	return t.kind == literal && slices.Contains([]string{"INSERT", "UPDATE", "DELETE", "TRUNCATE"}, t.text)
}
