// Package grep finds the lines of a text that match a literal or a regular expression.
package grep

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"

	"rolekit/indexer/internal/ngram"
)

// Pattern matches within one line.
type Pattern struct {
	expression *regexp.Regexp // nil if the needle is all of it
	// needle is in every match, in lower case if isFolded. It may be empty.
	needle   []byte
	isFolded bool
	required requirement
}

// Compile takes Go's syntax for a regular expression, which is nearly ripgrep's.
func Compile(text string, isRegexp, ignoresCase bool) (*Pattern, error) {
	if text == "" || strings.Contains(text, "\n") {
		return nil, errors.New("give one line of text to search for")
	}
	if !isRegexp && !ignoresCase {
		return &Pattern{needle: []byte(text), required: requirement{runs: ngram.Of(text)}}, nil
	}
	if !isRegexp {
		text = regexp.QuoteMeta(text)
	}
	if ignoresCase {
		text = "(?i)" + text
	}
	expression, err := regexp.Compile(text)
	if err != nil {
		return nil, fmt.Errorf("%w; escape it, or search for literal text", err)
	}
	tree, err := syntax.Parse(text, syntax.Perl)
	if err != nil {
		return nil, err
	}
	p := &Pattern{expression: expression, required: requirementOf(tree)}
	p.chooseNeedle(tree)
	return p, nil
}

func (p *Pattern) chooseNeedle(tree *syntax.Regexp) {
	switch tree.Op {
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		for _, part := range tree.Sub {
			p.chooseNeedle(part)
		}
	case syntax.OpLiteral:
		literal, isFolded := []byte(string(tree.Rune)), tree.Flags&syntax.FoldCase != 0
		if isASCII := len(literal) == len(tree.Rune); len(literal) > len(p.needle) && isASCII {
			if p.needle, p.isFolded = literal, isFolded; isFolded {
				p.needle = lower(literal)
			}
		}
	}
}

// lower keeps every offset, as bytes.ToLower does not.
func lower(text []byte) []byte {
	lowered := make([]byte, len(text))
	for i, c := range text {
		if lowered[i] = c; c-'A' < 26 {
			lowered[i] |= 0x20
		}
	}
	return lowered
}

// MayMatch reports false only for the filter of a text with no match.
func (p *Pattern) MayMatch(filter ngram.Filter) bool { return p.required.isMetBy(filter) }

// Match is a line, and the first match in it.
type Match struct {
	Number     int
	Line       []byte
	Start, End int
}

// Words returns the identifiers that the match touches.
func (m Match) Words() [][]byte {
	isBreak := func(c rune) bool { return c != '_' && c != '$' && !unicode.IsLetter(c) && !unicode.IsDigit(c) }
	start, end := bytes.LastIndexFunc(m.Line[:m.Start], isBreak)+1, len(m.Line)
	if after := bytes.IndexFunc(m.Line[m.End:], isBreak); after >= 0 {
		end = m.End + after
	}
	return bytes.FieldsFunc(m.Line[start:end], isBreak)
}

// Each gives use the lines of a text that match.
func (p *Pattern) Each(text []byte, use func(Match)) {
	haystack := text
	if p.isFolded {
		haystack = lower(text)
	}
	for at, number := 0, 1; at < len(text); number++ {
		found := bytes.Index(haystack[at:], p.needle)
		if found < 0 {
			return
		}
		start := at + bytes.LastIndexByte(text[at:at+found], '\n') + 1
		number += bytes.Count(text[at:start], []byte{'\n'})
		line, _, _ := bytes.Cut(text[start:], []byte{'\n'})
		if column := at + found - start; p.expression == nil {
			use(Match{number, line, column, column + len(p.needle)})
		} else if span := p.expression.FindIndex(line); span != nil {
			use(Match{number, line, span[0], span[1]})
		}
		at = start + len(line) + 1
	}
}

// requirement is what a text with a match must hold: the runs, and one option of each choice.
type requirement struct {
	runs    ngram.Query
	choices [][]requirement
}

func requirementOf(tree *syntax.Regexp) (r requirement) {
	switch tree.Op {
	case syntax.OpLiteral:
		r.runs = ngram.Of(string(tree.Rune))
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		for _, part := range tree.Sub {
			inner := requirementOf(part)
			r.runs, r.choices = append(r.runs, inner.runs...), append(r.choices, inner.choices...)
		}
	case syntax.OpAlternate:
		var options []requirement
		for _, option := range tree.Sub {
			options = append(options, requirementOf(option))
		}
		r.choices = append(r.choices, options)
	}
	return r
}

func (r requirement) isMetBy(filter ngram.Filter) bool {
	return filter.MayHold(r.runs) && !slices.ContainsFunc(r.choices, func(options []requirement) bool {
		return !slices.ContainsFunc(options, func(option requirement) bool { return option.isMetBy(filter) })
	})
}
