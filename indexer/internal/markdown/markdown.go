// Package markdown finds the sections and the code of a document, as CommonMark has them.
package markdown

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"sort"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// The parser's time grows with the square of the nesting.
const (
	maxSize  = 4 << 20
	maxDepth = 100
)

// Is reports whether a file's name is that of a Markdown document.
func Is(name string) bool {
	return slices.Contains([]string{".md", ".markdown", ".mdx"}, strings.ToLower(path.Ext(name)))
}

// Span is some lines, counted from 1.
type Span struct{ Line, EndLine int }

// Section is a heading and what is below it, its subsections too.
type Section struct {
	Span
	Level int
	Title string
	// Titles are those of the sections that it is in, and its own.
	Titles []string
	// OwnEnd is its last line before any subsection. Lead is the first line of its first paragraph, or 0.
	OwnEnd, Lead int
}

// Document is a file's structure.
type Document struct {
	Sections []Section
	// Blocks are the code blocks, with their fences.
	Blocks []Span
}

// Parse takes clean UTF-8.
func Parse(source []byte) (d Document, err error) {
	if len(source) > maxSize {
		return d, fmt.Errorf("it is over the limit of %d MiB", maxSize>>20)
	}
	source = withoutFrontMatter(source)
	var starts []int
	offset := 0
	for line := range bytes.Lines(source) {
		if starts, offset = append(starts, offset), offset+len(line); depthOf(line) > maxDepth {
			return d, fmt.Errorf("line %d is nested more than %d deep", len(starts), maxDepth)
		}
	}
	lineAt := func(offset int) int { return sort.SearchInts(starts, offset+1) }
	_ = ast.Walk(parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...)).Parse(text.NewReader(source)), func(node ast.Node, isEntering bool) (ast.WalkStatus, error) {
		if !isEntering || node.Type() != ast.TypeBlock || node.Lines().Len() == 0 {
			return ast.WalkContinue, nil
		}
		lines := node.Lines()
		span, isTop := Span{lineAt(lines.At(0).Start), lineAt(lines.At(lines.Len() - 1).Start)}, node.Parent().Kind() == ast.KindDocument
		switch node := node.(type) {
		case *ast.Heading:
			if isTop {
				d.Sections = append(d.Sections, Section{Span: span, Level: node.Level, Title: strings.Join(strings.Fields(string(lines.Value(source))), " ")})
			}
		case *ast.FencedCodeBlock:
			d.Blocks = append(d.Blocks, Span{span.Line - 1, min(span.EndLine+1, len(starts))})
		case *ast.CodeBlock:
			d.Blocks = append(d.Blocks, span)
		case *ast.Paragraph:
			if last := len(d.Sections) - 1; isTop && last >= 0 && d.Sections[last].Lead == 0 {
				d.Sections[last].Lead = span.Line
			}
		}
		return ast.WalkSkipChildren, nil
	})
	d.close(len(starts))
	return d, nil
}

// depthOf counts the quotes and list items that a line opens, and for a line that opens any, a level for every four blanks before them.
func depthOf(line []byte) (depth int) {
	text := bytes.TrimLeft(line, " \t")
	marks := text[:len(text)-len(bytes.TrimLeft(text, " \t>-*+0123456789.)"))]
	for i, c := range marks {
		if c == '>' || i > 0 && (c == ' ' || c == '\t') && bytes.IndexByte([]byte("-*+.)"), marks[i-1]) >= 0 {
			depth++
		}
	}
	return depth + min(depth, 1)*(len(line)-len(text))/4
}

// withoutFrontMatter leaves its lines empty. Its end would read as the underline of a heading.
func withoutFrontMatter(source []byte) []byte {
	for _, fence := range []string{"---\n", "+++\n"} {
		if end := bytes.Index(source, []byte("\n"+fence)); end > 0 && bytes.HasPrefix(source, []byte(fence)) {
			end += 1 + len(fence)
			return append(bytes.Repeat([]byte{'\n'}, bytes.Count(source[:end], []byte{'\n'})), source[end:]...)
		}
	}
	return source
}

func (d Document) close(lastLine int) {
	var open []*Section
	for i := range d.Sections {
		s := &d.Sections[i]
		if s.EndLine, s.OwnEnd = lastLine, lastLine; i > 0 {
			d.Sections[i-1].OwnEnd = s.Line - 1
		}
		for len(open) > 0 && open[len(open)-1].Level >= s.Level {
			open[len(open)-1].EndLine, open = s.Line-1, open[:len(open)-1]
		}
		open = append(open, s)
		for _, around := range open {
			s.Titles = append(s.Titles, around.Title)
		}
	}
}

// Named returns the sections with a title, an anchor as in a link, or `Outer > Inner`. If there is none, a part of a title will do.
func (d Document) Named(name string) []Section {
	var whole, partial []Section
	for _, s := range d.Sections {
		for i := range s.Titles {
			if letters(strings.Join(s.Titles[i:], "")) == letters(name) {
				whole = append(whole, s)
				break
			}
		}
		if strings.Contains(letters(s.Title), letters(name)) {
			partial = append(partial, s)
		}
	}
	if len(whole) > 0 {
		return whole
	}
	return partial
}

func letters(title string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsLetter(c) || unicode.IsDigit(c) {
			return unicode.ToLower(c)
		}
		return -1
	}, title)
}
