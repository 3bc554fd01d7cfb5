package sqltext

import "slices"

// Refusal is what a trigger function does about an operation, on every path through it.
type Refusal struct {
	How      string   // Raises, Skips, Reverts, or "" if it may let the operation through
	Exempt   []string // the roles for which that is not known, since it tests for their names
	Compares bool     // it rests on a comparison, whose operator the search path chooses
}

// The ways to refuse. Each allows for those before it on some paths.
const (
	Raises  = "raises"
	Skips   = "skips"   // it returns NULL
	Reverts = "reverts" // it returns OLD, as it was, from an UPDATE
)

// outcomes is the set of ways in which some statements can end.
type outcomes int

const (
	raised outcomes = 1 << iota
	skipped
	reverted
	allowed // anything else, and anything that is not understood
	fellThrough
)

// Refuses reads a PL/pgSQL trigger function.
func Refuses(body, operation string) Refusal {
	ts := split(body)
	for i, t := range ts {
		if handler := t.is("exception") && !ts.at(i-1).is("raise"); handler || t.kind == unreadable {
			return Refusal{}
		}
	}
	forAnyone, forStrangers := guard{ts: ts, operation: operation}, guard{ts: ts, operation: operation, stranger: true}
	if refusal := forAnyone.read(); refusal.How != "" {
		return refusal
	}
	return forStrangers.read()
}

// guard follows every path through a function.
type guard struct {
	ts        tokens
	i         int
	operation string
	stranger  bool // the user is taken to be none of those that it tests for
	tested    []string
	compares  bool
	lost      bool
	depth     int
	// A statement may have changed TG_OP, or OLD.
	operationChanged, oldChanged bool
}

func (g *guard) read() Refusal {
	start := g.ts.find(0, "begin")
	g.noteChanges(g.ts[:start])
	g.i = start + 1
	ends := g.block()
	// A trigger function that reaches its end raises too.
	refusal := Refusal{How: Raises, Exempt: slices.Compact(slices.Sorted(slices.Values(g.tested))), Compares: g.compares}
	switch {
	case g.lost || ends&allowed != 0:
		return Refusal{}
	case ends&reverted != 0:
		refusal.How = Reverts
	case ends&skipped != 0:
		refusal.How = Skips
	}
	return refusal
}

// noteChanges takes any statement or declaration that names a variable to change it, but for those that cannot.
func (g *guard) noteChanges(statement tokens) {
	names := func(name string) bool {
		return slices.ContainsFunc(statement, func(t token) bool { return t.isName() && t.text == name })
	}
	if statement.at(0).is("raise", "perform") && !statement.at(1).is(":=", "=", ".", "[") {
		return
	}
	if statement.at(0).is("insert") && statement.at(1).is("into") && statement.find(2, "into") == len(statement) {
		return
	}
	g.operationChanged, g.oldChanged = g.operationChanged || names("tg_op"), g.oldChanged || names("old")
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
	case first.is("return") && second.is("old") && len(statement) == 2 && g.operation == "UPDATE" && !g.oldChanged:
		return reverted
	case first.is("return"):
		return allowed
	}
	g.noteChanges(statement)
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
		subject, g.i = g.ts[g.i+1:when], when
	}
	var ends outcomes
	open := true // no earlier branch is certain to have been taken
	for g.ts.at(g.i).is("if", "elsif", "elseif", "when", "else") && !g.lost {
		taken := yes
		if !g.ts[g.i].is("else") {
			then := g.ts.find(g.i, "then")
			taken, g.i = g.test(subject, g.ts[g.i+1:then]), then
		}
		g.i++
		if branch := g.block(); open && taken != no {
			ends |= branch
		}
		open = open && taken != yes
	}
	g.lost = g.lost || !g.ts.at(g.i+1).is(keyword)
	g.i += 3                     // END IF;
	if open && keyword == "if" { // a CASE that takes no branch raises
		ends |= fellThrough
	}
	return ends
}
