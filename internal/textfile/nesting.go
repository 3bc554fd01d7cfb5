package textfile

import (
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// MaxNesting bounds how deeply HCL may nest.
const MaxNesting = 5000

type lexer func(text []byte, name string, start hcl.Pos) (hclsyntax.Tokens, hcl.Diagnostics)

// checkNesting refuses text that would overflow the parser's stack, which no program survives. The parser recurses at
// each bracket, but also at each prefix operator, conditional, splat and template directive.
func checkNesting(text []byte, name string, lex lexer) hcl.Diagnostics {
	if !mayNest(text) { // lexing is half of the cost of parsing
		return nil
	}
	tokens, _ := lex(text, name, hcl.InitialPos) // the parser reports the same errors
	type bracket struct {
		depth int
		lines bool // a new line begins a new expression
	}
	open, depth, directives := []bracket{{lines: true}}, 0, 0
	for i, token := range tokens {
		inner := open[len(open)-1]
		switch token.Type {
		case hclsyntax.TokenOParen, hclsyntax.TokenOBrack, hclsyntax.TokenOBrace, hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateControl:
			depth++
			open = append(open, bracket{depth, token.Type == hclsyntax.TokenOBrace && !startsFor(tokens[i+1:])})
			if token.Type == hclsyntax.TokenTemplateControl {
				directives = max(0, directives+directiveDepth(tokens[i+1:]))
			}
		case hclsyntax.TokenCParen, hclsyntax.TokenCBrack, hclsyntax.TokenCBrace, hclsyntax.TokenTemplateSeqEnd:
			if len(open) > 1 {
				open, depth = open[:len(open)-1], inner.depth-1
			}
			if i > 0 && tokens[i-1].Type == hclsyntax.TokenStar {
				depth++
			}
		case hclsyntax.TokenBang, hclsyntax.TokenMinus, hclsyntax.TokenQuestion:
			depth++
		case hclsyntax.TokenComma, hclsyntax.TokenEqual:
			depth = inner.depth
		case hclsyntax.TokenNewline:
			if inner.lines {
				depth = inner.depth
			}
		}
		if depth+directives > MaxNesting {
			return hcl.Diagnostics{{
				Severity: hcl.DiagError, Subject: &token.Range, Summary: "Nested too deeply",
				Detail: fmt.Sprintf("At most %d brackets and operators may be open at once.", MaxNesting),
			}}
		}
	}
	return nil
}

func mayNest(text []byte) bool {
	count := 0
	for _, b := range text {
		switch b {
		case '(', '[', '{', '!', '-', '?':
			count++
		}
	}
	return count > MaxNesting
}

func firstWord(tokens hclsyntax.Tokens) string {
	for _, token := range tokens {
		if token.Type != hclsyntax.TokenNewline && token.Type != hclsyntax.TokenComment {
			return string(token.Bytes)
		}
	}
	return ""
}

func startsFor(tokens hclsyntax.Tokens) bool { return firstWord(tokens) == "for" }

func directiveDepth(tokens hclsyntax.Tokens) int {
	switch firstWord(tokens) {
	case "if", "for":
		return 1
	case "endif", "endfor":
		return -1
	}
	return 0
}
