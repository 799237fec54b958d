// Package query answers questions from an index. Each answer is data for JSON, and compact text for a model.
package query

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"

	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/languages"
	"rolekit/indexer/internal/meaning"
	"rolekit/indexer/internal/settings"
	"rolekit/indexer/internal/store"
	"rolekit/indexer/internal/whole"
	"rolekit/internal/tokens"
)

// Workspace is an index at one moment, and what lies around it.
type Workspace struct {
	Root      *os.Root
	Store     *store.Store
	Catalog   *store.Catalog
	Languages languages.Set
	Settings  settings.Settings
	Memory    *Memory
	Meaning   *meaning.Searcher
	Upkeep    Upkeep
}

// Source answers one question.
type Source struct {
	Workspace
	ctx   context.Context
	nodes map[graph.Key]store.Node
	seen  map[*store.File]bool
	// lastEdges are all those of lastFile, which edgesFrom has decoded.
	lastFile  int64
	lastEdges []graph.Edge
	// pageSize is what Bounded allows, if that is less than usual. listed is the length of the last page.
	pageSize, listed int
}

// NewSource returns a Source whose work ends with ctx.
func NewSource(ctx context.Context, workspace Workspace) *Source {
	return &Source{Workspace: workspace, ctx: ctx, nodes: map[graph.Key]store.Node{}, seen: map[*store.File]bool{}}
}

// Seen returns the files that the answer shows.
func (s *Source) Seen() []*store.File { return slices.Collect(maps.Keys(s.seen)) }

// Request is a question's arguments. Each question uses those that make sense for it.
type Request struct {
	// Subject is a symbol, a path, a text to search for, a task or a commit.
	Subject string
	// Path and Kind narrow an answer to a place, and to a kind of symbol.
	Path, Kind string
	// View is one of Views, for less than the whole of what is read.
	View                         string
	Cursor, Depth, Limit, Budget int
	// IsUnbounded lifts the ceiling on tokens, for a reader that is not a model.
	IsUnbounded bool
}

// depth is at least 1, and at most what no real chain of calls is worth following for.
func (r Request) depth() int { return min(max(r.Depth, 1), 32) }

// Question is any of a Source's.
type Question func(*Source, Request) (fmt.Stringer, error)

// Any lets questions with different answers stand in one table.
func Any[Answer fmt.Stringer](question func(*Source, Request) (Answer, error)) Question {
	return func(s *Source, request Request) (fmt.Stringer, error) { return question(s, request) }
}

// Bounded asks a question, with shorter pages until the answer is within retrieval.max_output_tokens.
func Bounded[Answer fmt.Stringer](s *Source, question func(*Source, Request) (Answer, error), request Request) (Answer, error) {
	s.pageSize = max(request.Limit, 0)
	for ceiling := s.Settings.MaxOutputTokens; ; {
		answer, err := question(s, request)
		if err != nil || s.listed <= 1 || request.IsUnbounded {
			return answer, err
		}
		text := answer.String()
		if len(text) <= ceiling { // a token is a byte at least, so the tokenizer need not be loaded
			return answer, nil
		}
		count, err := tokens.Count(text)
		if err != nil || count <= ceiling {
			return answer, err
		}
		s.pageSize, s.listed = max(s.listed*ceiling/count*9/10, 1), 0
	}
}

func (s *Source) wholeGraph() *whole.Graph { return whole.Load(s.Store, s.Catalog) }

// Page says what an answer left out.
type Page struct {
	More   int `json:"more"`
	Cursor int `json:"cursor,omitempty"` // gives the next page
}

// How many times mcp.max_results a page holds. Short lines get more.
const (
	results      = 1
	outlineLines = 4
	sourceLines  = 8
)

func paginate[Item any](s *Source, items []Item, cursor, factor int) (shown []Item, page Page) {
	start := min(max(cursor, 0), len(items))
	shown = items[start:]
	if size := cmp.Or(s.pageSize, factor*s.Settings.MaxResults); size < len(shown) {
		shown, page = shown[:size], Page{More: len(shown) - size, Cursor: start + size}
	}
	s.listed = len(shown)
	return shown, page
}

func (p Page) footer() string {
	if p.More == 0 {
		return ""
	}
	return fmt.Sprintf("[%d more; cursor %d]\n", p.More, p.Cursor)
}

// each returns a list that is never nil, as JSON's readers expect.
func each[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}
