package query

import (
	"bytes"
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/grep"
	"rolekit/indexer/internal/pathmatch"
	"rolekit/indexer/internal/store"
	"rolekit/indexer/internal/workspace"
)

const (
	longestMatch = 200
	// mostNames bounds the matched words that are looked up as symbols.
	mostNames = 200
)

// Matches answers a search of the text.
type Matches struct {
	Matches []Match `json:"matches"`
	// IsFolded says that nothing matched as it was written, so case was ignored.
	IsFolded bool `json:"ignored_case,omitempty"`
	Page
}

// Match is a line.
type Match struct {
	Path         string `json:"path"`
	Line         int    `json:"line"`
	Text         string `json:"text"`
	IsDefinition bool   `json:"definition"`
}

func (m Matches) String() string {
	var text strings.Builder
	for _, match := range m.Matches {
		fmt.Fprintf(&text, "%s:%d %s\n", printable(match.Path), match.Line, match.Text)
	}
	if m.IsFolded {
		text.WriteString(aside("in another case"))
	}
	return cmp.Or(text.String(), "no matches\n") + m.footer()
}

// FindText finds the lines that hold a literal.
func (s *Source) FindText(request Request) (Matches, error) { return s.grep(request, false) }

// FindRegexp finds the lines that match a regular expression.
func (s *Source) FindRegexp(request Request) (Matches, error) { return s.grep(request, true) }

// matched is a file's matches. Their text is read again for the one page that is shown.
type matched struct {
	file  *store.File
	lines []int32
	// words are those that the first match of a line is in.
	words map[string]bool
}

type hit struct {
	file         *store.File
	line         int32
	isDefinition bool
}

func (s *Source) grep(request Request, isRegexp bool) (answer Matches, err error) {
	place, err := s.relative(request.Path)
	if err != nil {
		return answer, err
	}
	var pattern *grep.Pattern
	var found []matched
	for _, ignoresCase := range []bool{false, true} {
		if pattern, err = grep.Compile(request.Subject, isRegexp, ignoresCase); err != nil {
			return answer, err
		}
		found = s.scan(pattern, s.filesWhere(func(file *store.File) bool {
			return file.IsText && pattern.MayMatch(s.filter(file)) && pathmatch.Within(file.Path, place)
		}))
		if len(found) > 0 {
			answer.IsFolded = ignoresCase
			break
		}
	}
	hits, page := paginate(s, s.rankHits(found), request.Cursor, results)
	answer.Matches, answer.Page = s.quote(pattern, hits), page
	return answer, nil
}

func (s *Source) scan(pattern *grep.Pattern, files []*store.File) []matched {
	found := make([]matched, len(files))
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(files)) {
		workers.Go(func() {
			var buffer []byte
			for i := next.Add(1) - 1; i < int64(len(files)) && s.ctx.Err() == nil; i = next.Add(1) - 1 {
				text, _ := workspace.ReadText(s.Root, files[i].Path, buffer) // a file that has just gone has no matches
				if cap(text) > cap(buffer) {
					buffer = text
				}
				m := matched{file: files[i], words: map[string]bool{}}
				pattern.Each(text, func(match grep.Match) {
					if m.lines = append(m.lines, int32(match.Number)); len(m.words) < mostNames && m.file.HasNodes() {
						for _, word := range match.Words() {
							m.words[string(word)] = true
						}
					}
				})
				found[i] = m
			}
		})
	}
	workers.Wait()
	return slices.DeleteFunc(found, func(m matched) bool { return len(m.lines) == 0 })
}

// rankHits puts definitions first, and then the files in use.
func (s *Source) rankHits(found []matched) []hit {
	if len(found) > 1 {
		heat := s.heat()
		slices.SortStableFunc(found, func(a, b matched) int { return cmp.Compare(heat(b.file.Path), heat(a.file.Path)) })
	}
	isDefinition := s.definitionsIn(found)
	var first, rest []hit
	for _, m := range found {
		for _, line := range m.lines {
			if isDefinition[hit{m.file, line, true}] {
				first = append(first, hit{m.file, line, true})
			} else {
				rest = append(rest, hit{m.file, line, false})
			}
		}
	}
	return append(first, rest...)
}

// definitionsIn looks up the shortest of the matched words, which are the nearest to what was asked for.
func (s *Source) definitionsIn(found []matched) map[hit]bool {
	var names []string
	for _, m := range found {
		for word := range m.words {
			names = append(names, word)
		}
	}
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })
	names = slices.Compact(names)
	isDefinition := map[hit]bool{}
	for _, name := range names[:min(len(names), mostNames)] {
		for _, node := range s.Store.NodesNamed(name) {
			if node.Name == name && node.Class != graph.Block && !isWholeFile(node) {
				isDefinition[hit{s.file(node.File), int32(node.Line), true}] = true
			}
		}
	}
	return isDefinition
}

func (s *Source) quote(pattern *grep.Pattern, hits []hit) []Match {
	texts := map[hit]string{}
	for _, h := range hits {
		texts[hit{file: h.file, line: h.line}] = ""
	}
	isRead := map[*store.File]bool{}
	return each(hits, func(h hit) Match {
		if !isRead[h.file] {
			isRead[h.file] = true
			text, _ := workspace.ReadText(s.Root, h.file.Path, nil)
			pattern.Each(text, func(match grep.Match) {
				at := hit{file: h.file, line: int32(match.Number)}
				if _, isShown := texts[at]; isShown {
					texts[at] = around(match)
				}
			})
		}
		return Match{s.shownPath(h.file.ID), int(h.line), texts[hit{file: h.file, line: h.line}], h.isDefinition}
	})
}

// around cuts a long line down to the part with the match.
func around(match grep.Match) string {
	if start := match.Start - longestMatch/4; len(match.Line) > longestMatch && match.End > longestMatch && start > 0 {
		return "…" + clip(string(match.Line[start:]), longestMatch)
	}
	return clip(string(bytes.TrimSpace(match.Line)), longestMatch)
}
