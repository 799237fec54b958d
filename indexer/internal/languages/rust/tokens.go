package rust

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"rolekit/indexer/internal/extract"
	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/language"
	"rolekit/indexer/internal/syntax"
)

// tokenScanner finds the paths, calls and chains among a macro's tokens, whatever the syntax around them.
type tokenScanner struct {
	*extract.Extractor
	rest []syntax.Node
}

// scanTokens returns the value of the first expression.
func scanTokens(e *extract.Extractor, tree syntax.Node) (first *graph.Expr) {
	if !e.Descend() {
		return nil
	}
	defer e.Ascend()
	defer e.CloseBlock(e.OpenBlock())
	s, isOperand := &tokenScanner{e, slices.Collect(tree.All())}, false
	for len(s.rest) > 0 {
		token, wasOperand := s.next(), isOperand
		var value *graph.Expr
		switch kind := token.Kind(); {
		case kind == "|" && !wasOperand:
			s.shadowUntil("|")
		case kind == "let" || kind == "for":
			s.shadowUntil("= in ;")
		case kind == "fn" || kind == "struct" || kind == "'":
			s.next()
		case kind == "token_tree":
			scanTokens(e, token)
		case kind == "string_literal" || kind == "raw_string_literal":
			s.captures(token)
			value = graph.Builtin("str").Instance()
		case s.peek(0) == ":":
		case kind == "identifier" || kind == "self" || kind == "super" || kind == "crate" || kind == "primitive_type":
			value = s.path(token)
		}
		if isOperand = token.IsNamed(); isOperand {
			first = cmp.Or(first, s.chain(value))
		}
	}
	return first
}

func (s *tokenScanner) next() (token syntax.Node) {
	if len(s.rest) > 0 {
		token, s.rest = s.rest[0], s.rest[1:]
	}
	return token
}

// peek returns the kind of a token ahead, or the opening bracket of a tree.
func (s *tokenScanner) peek(ahead int) string {
	switch {
	case ahead >= len(s.rest):
		return ""
	case s.rest[ahead].Kind() == "token_tree":
		return s.rest[ahead].Text()[:1]
	}
	return s.rest[ahead].Kind()
}

// shadowUntil declares the variables of a pattern, whose types are not worked out.
func (s *tokenScanner) shadowUntil(ends string) {
	shadow := func(token syntax.Node) {
		if token.Kind() == "identifier" {
			bind(s.Extractor, token, nil)
		}
	}
	for token := s.next(); token.Exists() && !language.OneOf(token.Kind(), ends); token = s.next() {
		shadow(token)
		for inner := range token.Descendants() {
			shadow(inner)
		}
	}
}

// captures records the constants that a format string names.
func (s *tokenScanner) captures(literal syntax.Node) {
	for _, part := range strings.Split(literal.Text(), "{")[1:] {
		if end := strings.IndexAny(part, ":}"); end > 0 && unicode.IsUpper(rune(part[0])) && extract.IsWord(part[:end]) {
			s.Use(graph.References, literal, s.Free(part[:end], graph.Values))
		}
	}
}

func (s *tokenScanner) skipTurbofish() {
	if s.peek(0) != "::" || s.peek(1) != "<" {
		return
	}
	s.next()
	for open := 0; len(s.rest) > 0; {
		token := s.next()
		if token.Kind() == "identifier" {
			segment(s.Extractor, token, graph.Types)
		}
		if token.IsLeaf() && token.Kind() != "->" {
			open += strings.Count(token.Kind(), "<") - strings.Count(token.Kind(), ">")
		}
		if open <= 0 {
			return
		}
	}
}

// space returns that of the name just passed, going by what follows it.
func (s *tokenScanner) space() graph.Space {
	switch s.skipTurbofish(); {
	case s.peek(0) == "::":
		return graph.Types
	case s.peek(0) == "!" && strings.ContainsAny(s.peek(1), "([{"):
		s.next()
		return graph.Macros
	case s.peek(0) == "(" || s.peek(0) == ".":
		return graph.Values
	}
	return graph.Types | graph.Values
}

func (s *tokenScanner) path(head syntax.Node) *graph.Expr {
	mark, space := s.Here(), s.space()
	if head.Kind() == "self" && space != graph.Types {
		space = graph.Values
	}
	if name := head.Text(); s.peek(0) == "." && head.Kind() == "identifier" && name == strings.ToLower(name) && !s.IsLocal(name) {
		return nil // a variable that the macro itself declares
	}
	expr := graph.Builtin(head.Text())
	if head.Kind() != "primitive_type" {
		expr = segment(s.Extractor, head, space)
	}
	for s.peek(0) == "::" && len(s.rest) > 1 {
		s.next()
		name := s.next()
		space = s.space()
		expr = s.Member(expr, name, space)
	}
	if space != graph.Macros && s.peek(0) != "(" {
		return asValue(expr)
	}
	return s.call(mark, expr)
}

func (s *tokenScanner) call(mark extract.Mark, function *graph.Expr) *graph.Expr {
	result := s.Promote(mark, graph.Calls, function.Call())
	return cmp.Or(wrapped(function, scanTokens(s.Extractor, s.next())), result)
}

// chain follows the fields, methods, indexes and question marks after a value.
func (s *tokenScanner) chain(value *graph.Expr) *graph.Expr {
	for {
		switch s.peek(0) {
		case "?":
			s.next()
			value = value.Derive(graph.ByUnwrap)
		case "[":
			scanTokens(s.Extractor, s.next())
			value = value.Derive(graph.ByIndex)
		case ".":
			s.next()
			name := s.next()
			s.skipTurbofish()
			if mark := s.Here(); s.peek(0) == "(" {
				value = s.call(mark, s.Member(value, name, graph.Values))
			} else if name.Kind() != "await" {
				value = s.Member(value, name, graph.Fields)
			}
		default:
			return value
		}
	}
}
