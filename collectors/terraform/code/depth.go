package code

import (
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"assay/internal/textfile"
)

// harmlessDepth is a depth of recursion that the parser survives with ease.
const harmlessDepth = 10_000

type lexer func(text []byte, name string, start hcl.Pos) (hclsyntax.Tokens, hcl.Diagnostics)

// Template parses the text of a template.
func Template(text []byte, name string, start hcl.Pos) (hclsyntax.Expression, hcl.Diagnostics) {
	if diags := checkDepth(text, name, hclsyntax.LexTemplate); diags != nil {
		return nil, diags
	}
	return hclsyntax.ParseTemplate(text, name, start)
}

// Expression parses the text of one expression.
func Expression(text []byte, name string, start hcl.Pos) (hclsyntax.Expression, hcl.Diagnostics) {
	if diags := checkDepth(text, name, hclsyntax.LexExpression); diags != nil {
		return nil, diags
	}
	return hclsyntax.ParseExpression(text, name, start)
}

// checkDepth refuses text that would overflow the parser's stack, which no program survives. The parser recurses at
// each bracket, but also at each prefix operator, conditional, splat and template directive.
func checkDepth(text []byte, name string, lex lexer) hcl.Diagnostics {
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
		if depth+directives > textfile.MaxNesting {
			return hcl.Diagnostics{{
				Severity: hcl.DiagError, Subject: &token.Range, Summary: fmt.Sprintf("It nests deeper than the limit of %d", textfile.MaxNesting),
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
	return count > harmlessDepth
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
