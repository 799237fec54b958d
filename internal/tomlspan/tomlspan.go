// Package tomlspan decodes TOML and finds the bytes that define each key,
// for errors that name a line and for edits that touch nothing else.
package tomlspan

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/BurntSushi/toml"
	"github.com/pelletier/go-toml/v2/unstable"

	"rolekit/internal/textfile"
)

// maxDepth bounds the nesting of tables and arrays; the decoder's cost grows with its square.
const maxDepth = 100

// Span is a table header or a key with its value.
type Span struct {
	Path       []string // from the root of the document
	KeyStarts  []int    // of the parts written here, which are the last ones of Path
	Start, End int
	ValueStart int
	IsHeader   bool
	IsInline   bool   // the value is an inline table
	Members    []Span // of that table
}

// Scope returns the table that the span's own key is relative to.
func (s Span) Scope() []string { return s.Path[:len(s.Path)-len(s.KeyStarts)] }

// Document is a parsed file.
type Document struct {
	Values map[string]any
	Spans  []Span // in the order of the file
}

// Parse reads text. An error names file, line and column.
func Parse(file string, text []byte) (*Document, error) {
	spans, err := locate(file, text)
	if err != nil {
		return nil, err
	}
	document := &Document{Spans: spans}
	if err := toml.Unmarshal(text, &document.Values); err != nil {
		var syntax toml.ParseError
		if errors.As(err, &syntax) {
			return nil, textfile.PositionAt(file, text, syntax.Position.Start).Errorf("%s", syntax.Message)
		}
		return nil, textfile.Position{File: file}.Errorf("%w", err)
	}
	return document, nil
}

func locate(file string, text []byte) ([]Span, error) {
	var parser unstable.Parser
	parser.Reset(text)
	var spans []Span
	var scope []string
	for parser.NextExpression() {
		node := parser.Expression()
		span := keyed(node, nil)
		if node.Kind == unstable.KeyValue {
			span = keyValue(text, node, scope)
		} else {
			span.IsHeader = true
			span.Start = bytes.LastIndexByte(text[:span.Start], '[')
			span.End += bytes.IndexByte(text[span.End:], ']') + 1
			if node.Kind == unstable.ArrayTable {
				span.Start, span.End = span.Start-1, span.End+1
			}
			scope = span.Path
		}
		if len(span.Path) > maxDepth || tooDeep(node, maxDepth) {
			return nil, textfile.PositionAt(file, text, span.Start).Errorf("nested more than %d deep", maxDepth)
		}
		spans = append(spans, span)
	}
	var syntax *unstable.ParserError
	if errors.As(parser.Error(), &syntax) {
		offset := len(text)
		if len(syntax.Highlight) > 0 {
			offset = int(parser.Range(syntax.Highlight).Offset)
		}
		// The parser would name only the first byte of a pasted no-break space or curly quote.
		if r, size := utf8.DecodeRune(text[offset:]); size > 1 {
			syntax.Message = fmt.Sprintf("%#U cannot stand here; use plain spaces and quotes, and put such a key in quotes", r)
		}
		return nil, textfile.PositionAt(file, text, offset).Errorf("not valid TOML: %s", syntax.Message)
	}
	return spans, parser.Error()
}

// keyed returns the span of node's key.
func keyed(node *unstable.Node, scope []string) Span {
	span := Span{Path: slices.Clone(scope)}
	for parts := node.Key(); parts.Next(); {
		part := parts.Node()
		span.Path = append(span.Path, string(part.Data))
		span.KeyStarts = append(span.KeyStarts, int(part.Raw.Offset))
		span.End = int(part.Raw.Offset + part.Raw.Length)
	}
	span.Start = span.KeyStarts[0]
	return span
}

func keyValue(text []byte, node *unstable.Node, scope []string) Span {
	span := keyed(node, scope)
	span.ValueStart = len(text) - len(bytes.TrimLeft(text[span.End:], " \t="))
	span.End = int(node.Raw.Offset + node.Raw.Length)
	span.IsInline = node.Value().Kind == unstable.InlineTable
	if span.IsInline && len(span.Path) <= maxDepth {
		for members := node.Value().Children(); members.Next(); {
			span.Members = append(span.Members, keyValue(text, members.Node(), span.Path))
		}
	}
	return span
}

func tooDeep(node *unstable.Node, room int) bool {
	if node.Kind == unstable.KeyValue {
		for parts := node.Key(); parts.Next(); {
			room--
		}
		return room < 0 || tooDeep(node.Value(), room+1)
	}
	for children := node.Children(); children.Next(); {
		if room == 0 || tooDeep(children.Node(), room-1) {
			return true
		}
	}
	return false
}

// Walk visits every span, members of inline tables included.
func Walk(spans []Span, visit func(Span)) {
	for _, span := range spans {
		visit(span)
		Walk(span.Members, visit)
	}
}
