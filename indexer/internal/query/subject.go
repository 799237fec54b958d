package query

import (
	"fmt"
	"slices"
	"strings"

	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/pathmatch"
	"rolekit/indexer/internal/store"
)

// Subject is what an answer is about: a Symbol, or the Candidates for a name that is ambiguous, or neither.
type Subject struct {
	Symbol     *Symbol  `json:"symbol,omitempty"`
	Candidates []Symbol `json:"candidates,omitempty"`
	// Hint says what became of a name that no symbol has.
	Hint string `json:"hint,omitempty"`
	Page
}

// subject finds the one symbol that a request is about. Of several, those that suit the question count.
func (s *Source) subject(request Request, suits func(store.Node) bool) (node store.Node, subject Subject, err error) {
	nodes, err := s.find(request.Subject)
	if err == nil {
		nodes, err = s.narrow(nodes, request)
	}
	if suited := slices.DeleteFunc(slices.Clone(nodes), func(node store.Node) bool { return !suits(node) }); len(suited) > 0 {
		nodes = suited
	}
	switch {
	case err != nil:
	case len(nodes) == 0:
		subject.Hint = s.hint(request.Subject)
	case len(nodes) == 1:
		node = s.whole(nodes[0])
		subject.Symbol = new(s.symbol(node))
	default:
		nodes, subject.Page = paginate(s, nodes, request.Cursor, results)
		subject.Candidates = each(nodes, s.symbol)
	}
	return node, subject, err
}

func anySymbol(node store.Node) bool { return node.Class != graph.Module && node.Kind != "field" }

// String is for a Subject with no Symbol.
func (s Subject) String() string {
	if len(s.Candidates) > 0 {
		return "ambiguous; ask again with one of these names or places:\n" + Definitions{Symbols: s.Candidates, Page: s.Page}.String()
	}
	return Definitions{Hint: s.Hint}.String()
}

// narrow keeps the nodes in a request's place, and of its kind.
func (s *Source) narrow(nodes []store.Node, request Request) ([]store.Node, error) {
	place, err := s.relative(request.Path)
	return slices.DeleteFunc(nodes, func(node store.Node) bool {
		isOfKind := request.Kind == "" || strings.EqualFold(request.Kind, node.Kind) || strings.EqualFold(request.Kind, node.Class.String())
		return !isOfKind || !pathmatch.Within(s.file(node.File).Path, place)
	}), err
}

// hint looks for a name in the journal.
func (s *Source) hint(written string) string {
	parts := nameParts(written)
	id, _ := graph.ParseKey(written)
	if deleted := s.Store.DeletionsOf(id, parts[len(parts)-1]); len(deleted) > 0 {
		return fmt.Sprintf("%s was deleted from %s:%d", deleted[0].Local, printable(deleted[0].Path), deleted[0].Line)
	}
	return ""
}
