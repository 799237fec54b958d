package query

import (
	"fmt"
	"slices"
	"strings"

	"rolekit/indexer/internal/recall"
	"rolekit/indexer/internal/store"
	"rolekit/indexer/internal/workspace"
)

// longestLine bounds a line of source in an answer.
const longestLine = 1000

// Excerpt is some lines of a file.
type Excerpt struct {
	Path    string `json:"path"`
	Line    int    `json:"line"`
	EndLine int    `json:"end_line"`
	Text    string `json:"text"`
}

func (e Excerpt) String() string {
	return fmt.Sprintf("%s:%s\n%s", printable(e.Path), lineRange(e.Line, e.EndLine), e.Text)
}

// Code answers the questions that read.
type Code struct {
	Subject
	Excerpts []Excerpt `json:"excerpts"`
	// Spans are the parts of the symbol that are not shown.
	Spans []Symbol `json:"spans,omitempty"`
	// View is set if the excerpt is not the lines as they are. Recall is then the id of the whole file.
	View   string `json:"view,omitempty"`
	Recall string `json:"recall,omitempty"`
}

func (c Code) String() string {
	if len(c.Excerpts) == 0 && c.Symbol == nil {
		return c.Subject.String()
	}
	text := strings.Join(each(c.Excerpts, Excerpt.String), "") + c.footer() + listSpans(c.Spans)
	if c.Recall != "" {
		text += "Whole file: " + recall.Command(c.Recall) + "\n"
	}
	return text
}

type sourceLine struct {
	path   string
	number int
	text   string
}

func clip(text string, most int) string {
	if len(text) > most {
		text = text[:most] + "…"
	}
	return strings.ToValidUTF8(text, "\ufffd")
}

func (s *Source) linesOf(name string) ([]string, error) {
	text, err := workspace.ReadText(s.Root, name, nil)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", printable(name), err)
	}
	return strings.Split(strings.TrimSuffix(string(text), "\n"), "\n"), nil
}

func between(name string, lines []string, first, last int) (found []sourceLine) {
	for number := max(first, 1); number <= min(last, len(lines)); number++ {
		found = append(found, sourceLine{name, number, lines[number-1]})
	}
	return found
}

// sourceOf returns a node's lines, from its attributes on. Its doc comment is left out: that is often the greater part.
func (s *Source) sourceOf(node store.Node) ([]sourceLine, error) {
	name := s.shownPath(node.File)
	lines, err := s.linesOf(name)
	first := min(node.Line, len(lines)+1)
	for first > 1 && isAttribute(strings.TrimSpace(lines[first-2])) {
		first--
	}
	return between(name, lines, first, node.EndLine), err
}

func isAttribute(line string) bool {
	return strings.HasPrefix(line, "@") || strings.HasPrefix(strings.TrimPrefix(line, "#"), "[") && strings.HasSuffix(line, "]")
}

func excerpts(lines []sourceLine) []Excerpt {
	all := []Excerpt{}
	for start, end := 0, 0; start < len(lines); start = end {
		var text strings.Builder
		for ; end < len(lines) && lines[end].path == lines[start].path && lines[end].number-lines[start].number == end-start; end++ {
			text.WriteString(clip(lines[end].text, longestLine) + "\n")
		}
		all = append(all, Excerpt{lines[start].path, lines[start].number, lines[end-1].number, text.String()})
	}
	return all
}

func (s *Source) show(answer Code, lines []sourceLine, cursor int) Code {
	lines, answer.Page = paginate(s, lines, cursor, sourceLines)
	if answer.Excerpts = excerpts(lines); len(lines) > 0 {
		s.Memory.Visit(lines[0].path)
	}
	return answer
}

// Read gives a symbol's source, a file, `path:first-last`, or `file.md#section`.
func (s *Source) Read(request Request) (Code, error) {
	if place, title, ok := CutSection(request.Subject); ok {
		return s.readSection(place, title, request)
	}
	place, _, last, hasLines := cutLines(request.Subject)
	if name, _ := s.readable(place); name != "" && (!hasLines || last > 0 || s.Languages.For(place) == nil) {
		return s.ReadFile(request)
	}
	answer, err := s.readSymbol(request, false)
	if isUnknown := answer.Symbol == nil && len(answer.Candidates) == 0; isUnknown && (hasLines || strings.Contains(place, "/") || s.Languages.For(place) != nil) {
		return s.ReadFile(request)
	}
	return answer, err
}

// ReadSpans gives the source of all the parts of a symbol.
func (s *Source) ReadSpans(request Request) (Code, error) { return s.readSymbol(request, true) }

func (s *Source) readSymbol(request Request, withParts bool) (Code, error) {
	node, subject, err := s.subject(request, anySymbol)
	answer := Code{Subject: subject, Excerpts: []Excerpt{}}
	if subject.Symbol == nil {
		return answer, err
	}
	spans := s.spans(node)
	if _, first, _, hasLines := cutLines(request.Subject); hasLines { // a place in an impl block means that block
		at, _ := s.find(request.Subject)
		if i := slices.IndexFunc(spans, func(span store.Node) bool { return span.Key == at[0].Key && span.Line <= first }); i > 0 {
			spans[0], spans[i] = spans[i], spans[0]
		}
	}
	if !withParts {
		answer.Spans, spans = each(spans[1:], s.symbol), spans[:1]
	}
	var lines []sourceLine
	for _, span := range spans {
		source, err := s.sourceOf(span)
		if err != nil {
			return answer, err
		}
		lines = append(lines, source...)
	}
	return s.present(answer, lines, request)
}

// readable returns the path of any file inside the root, ignored or not, or of an indexed one by its ending, or else "".
func (s *Source) readable(written string) (string, error) {
	name, err := s.relative(written)
	if err != nil {
		return "", err
	}
	if file := s.Catalog.ByPath[name]; file == nil {
		inside, err := workspace.Inside(s.Root.Name(), name)
		if info, missing := s.Root.Stat(inside); err == nil && missing == nil && !info.IsDir() {
			return inside, nil
		} else if inside == "" {
			return "", err
		}
	}
	if found := s.filesNamed(name); len(found) == 1 {
		return s.shownPath(found[0].ID), nil
	}
	return "", nil
}

// pathToRead is readable, and says why there is no such file.
func (s *Source) pathToRead(written string) (string, error) {
	name, err := s.readable(written)
	if name == "" && err == nil {
		name, _ = s.relative(written)
		_, err = s.fileNamed(name)
	}
	return name, err
}

// ReadFile gives a file, `path:first` and what follows, or `path:first-last`.
func (s *Source) ReadFile(request Request) (Code, error) {
	place, first, last, hasLines := cutLines(request.Subject)
	name, err := s.pathToRead(place)
	if err != nil {
		return Code{}, err
	}
	if info, err := s.Root.Stat(name); err == nil && !hasLines && request.View == "" && info.Size() > int64(s.Settings.MaxFileSize) {
		return Code{}, fmt.Errorf("%s has %d bytes, over mcp.max_file_size; ask for some lines, as in %[1]s:1-100", name, info.Size())
	}
	lines, err := s.linesOf(name)
	if last == 0 {
		last = len(lines)
	}
	wanted := between(name, lines, first, last)
	if err == nil && max(request.Cursor, 0) >= len(wanted) {
		err = fmt.Errorf("%s has %d lines; ask for some of those", name, len(lines))
	}
	if err != nil {
		return Code{}, err
	}
	return s.present(Code{}, wanted, request)
}
