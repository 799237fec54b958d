package query

import (
	"fmt"
	"slices"
	"strings"

	"rolekit/indexer/internal/compact/lines"
	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/markdown"
	"rolekit/indexer/internal/pathmatch"
	"rolekit/indexer/internal/store"
	"rolekit/indexer/internal/words"
	"rolekit/internal/suggest"
)

// document is a Markdown file. It is parsed when it is asked about, and is not in the graph.
type document struct {
	markdown.Document
	path  string
	lines []string
}

func (s *Source) documentAt(name string) (d document, err error) {
	if d.lines, err = s.linesOf(name); err != nil {
		return d, err
	}
	d.path = name
	if d.Document, err = markdown.Parse([]byte(strings.Join(d.lines, "\n") + "\n")); err != nil {
		return d, fmt.Errorf("%s: %w; ask for some of its lines", printable(name), err)
	}
	return d, nil
}

func (s *Source) documentNamed(written string) (document, error) {
	name, err := s.pathToRead(written)
	if err != nil {
		return document{}, err
	}
	return s.documentAt(name)
}

func (d document) symbol(section markdown.Section) Symbol {
	return Symbol{
		Name: section.Title, Qualified: strings.Join(section.Titles, " > "), Kind: "section", Class: graph.Module, Path: d.path,
		Line: section.Line, EndLine: section.EndLine, Depth: len(section.Titles) - 1, Signature: strings.Repeat("#", section.Level) + " " + section.Title,
	}
}

func (s *Source) outlineDocument(request Request) (FileOutline, error) {
	d, err := s.documentNamed(request.Subject)
	sections := slices.DeleteFunc(d.Sections, func(section markdown.Section) bool { return request.Depth > 0 && len(section.Titles) > request.Depth })
	sections, page := paginate(s, sections, request.Cursor, outlineLines)
	return FileOutline{Path: d.path, Symbols: each(sections, d.symbol), Page: page}, err
}

// CutSection takes `file.md#title` apart.
func CutSection(written string) (place, title string, ok bool) {
	for i, c := range written {
		if c == '#' && markdown.Is(written[:i]) {
			return written[:i], written[i+1:], true
		}
	}
	return written, "", false
}

func (s *Source) readSection(place, title string, request Request) (Code, error) {
	answer := Code{Excerpts: []Excerpt{}}
	d, err := s.documentNamed(place)
	switch found := d.Named(title); {
	case err != nil:
	case len(found) == 0:
		titles := each(d.Sections, func(section markdown.Section) string { return section.Title })
		err = fmt.Errorf("%s has no section %q%.400s", printable(d.path), title, suggest.Hint(title, titles))
	case len(found) == 1:
		return s.present(answer, between(d.path, d.lines, found[0].Line, found[0].EndLine), request)
	default:
		found, answer.Page = paginate(s, found, request.Cursor, results)
		answer.Candidates = each(found, d.symbol)
	}
	return answer, err
}

func (s *Source) documentView(source []sourceLine, view string) (shown []string, err error) {
	d, err := s.documentAt(source[0].path)
	isAsked := func(line int) bool { return line >= source[0].number && line <= source[len(source)-1].number }
	if view == codeBlocks {
		for _, block := range d.Blocks {
			if isAsked(block.Line) {
				shown = append(append(shown, lineRange(block.Line, block.EndLine)), textsOf(between(d.path, d.lines, block.Line, block.EndLine))...)
			}
		}
		return shown, err
	}
	for _, section := range d.Sections {
		if !isAsked(section.Line) {
			continue
		}
		if shown = append(shown, d.symbol(section).heading()); view == skeleton && section.Lead > 0 {
			shown = append(shown, clip(d.lines[section.Lead-1], longestMatch))
		}
		if rest := section.OwnEnd - max(section.Lead, section.Line); view == skeleton && rest > 1 {
			shown = append(shown, lines.More(rest))
		}
	}
	return shown, err
}

// Sections answers SearchDocuments.
type Sections struct {
	Sections []Symbol `json:"sections"`
	Page
}

func (s Sections) String() string {
	var text strings.Builder
	for _, section := range s.Sections {
		fmt.Fprintln(&text, section.place(), section.Qualified)
	}
	if len(s.Sections) == 0 {
		text.WriteString("no matches\n")
	}
	return text.String() + s.footer()
}

// SearchDocuments ranks the sections of the Markdown files, by their titles, prose and code.
func (s *Source) SearchDocuments(request Request) (Sections, error) {
	const titleWeight, usualPage = 3, 10
	type passage struct {
		Symbol
		text string
	}
	place, err := s.relative(request.Path)
	var all []passage
	for _, file := range s.filesWhere(func(file *store.File) bool {
		return file.IsText && markdown.Is(file.Path) && pathmatch.Within(file.Path, place)
	}) {
		d, unreadable := s.documentAt(file.Path)
		if unreadable != nil || s.ctx.Err() != nil {
			continue
		}
		top := markdown.Section{Span: markdown.Span{Line: 1}, Titles: []string{"(top)"}, OwnEnd: len(d.lines)}
		if len(d.Sections) > 0 {
			top.OwnEnd = d.Sections[0].Line - 1
		}
		for _, section := range append(d.Sections, top) {
			section.EndLine = section.OwnEnd
			all = append(all, passage{d.symbol(section), strings.Repeat(section.Title+" ", titleWeight-1) + strings.Join(d.lines[section.Line-1:section.OwnEnd], " ")})
		}
	}
	if s.pageSize == 0 {
		s.pageSize = usualPage
	}
	found, page := paginate(s, words.Rank(request.Subject, all, func(p passage) string { return p.text }), request.Cursor, results)
	return Sections{each(found, func(p passage) Symbol { return p.Symbol }), page}, err
}
