package sqltext

import (
	"regexp"
	"slices"
	"strings"
)

// Parameter is an argument that the caller chooses. Name may be "".
type Parameter struct {
	Name string `json:"name"`
	Text bool   `json:"text"` // it takes any string
}

// Steering is what a caller can make a function's dynamic SQL do.
type Steering struct {
	AnySQL bool // an argument goes into a statement unquoted
	// Operations are done to whichever table an argument names.
	Operations []string
}

// A write whose table is a placeholder of format, or whatever is joined to the string.
var openWrite = regexp.MustCompile(`(?i)^\s*(update|delete|truncate)(\s+(from|table|only))*\s+([\w%$]+\.)?(%[\d$]*[Is]|$)`)

// Steer finds the EXECUTE statements that use an argument directly. What passes through a variable stays a doubt.
func Steer(body string, parameters []Parameter) Steering {
	var s Steering
	ts := split(body)
	for i, t := range ts {
		if t.is("execute") && !ts.at(i-1).is(".") {
			s.add(ts[i+1:ts.find(i, ";", "using", "into", "loop")], parameters)
		}
	}
	return s
}

func (s *Steering) add(command tokens, parameters []Parameter) {
	for i := range command {
		parameter, found := parameterAt(command, i, parameters)
		if !found {
			continue
		}
		outermost := command.find(i, ")") == len(command)
		joined := (i == 0 || command[i-1].is("|")) && !command.at(i+1).is("::", "(", ".")
		s.AnySQL = s.AnySQL || parameter.Text && outermost && joined
		if first := slices.IndexFunc(command, func(t token) bool { return t.kind == literal }); first >= 0 {
			if write := openWrite.FindStringSubmatch(command[first].text); write != nil {
				s.Operations = append(s.Operations, strings.ToUpper(write[1]))
			}
		}
	}
}

// inlined puts the statements of a fixed string in the place of the EXECUTE that runs it.
func inlined(ts tokens) (all tokens) {
	stop := tokens{{symbol, ";"}}
	for i := 0; i < len(ts); i++ {
		command := ts.at(i + 1)
		if ts[i].is("execute") && command.isPlainString() && ts.at(i+2).is(";", "using", "into", "loop") {
			all = append(all, slices.Concat(stop, split(command.text), stop)...)
			i++
		} else {
			all = append(all, ts[i])
		}
	}
	return all
}

var placeholder = regexp.MustCompile(`%[IsL]`)

// spelled gives the strings of a text. Those that || joins are one, and format's leading strings are filled in.
func spelled(ts tokens) (texts []string) {
	for i := 0; i < len(ts); i++ {
		if ts[i].kind != literal {
			continue
		}
		text, formatted := ts[i].text, ts.at(i-2).is("format")
		for ; ts.at(i+1).is("|") && ts.at(i+3).kind == literal; i += 3 {
			text += ts[i+3].text
		}
		if formatted {
			next := i
			text = placeholder.ReplaceAllStringFunc(text, func(written string) string {
				if !ts.at(next+1).is(",") || ts.at(next+2).kind != literal {
					return "?"
				}
				next += 2
				if written == "%L" {
					return "''"
				}
				return ts[next].text
			})
		}
		texts = append(texts, text)
	}
	return texts
}

func parameterAt(ts tokens, i int, parameters []Parameter) (Parameter, bool) {
	for n, parameter := range parameters {
		if ts[i].isName() && ts[i].text == parameter.Name || ts[i].is("$") && ts.at(i+1).is(string(rune('1'+n))) {
			return parameter, true
		}
	}
	return Parameter{}, false
}
