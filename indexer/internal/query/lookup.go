package query

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/store"
)

// Definitions is a list of symbols.
type Definitions struct {
	Symbols []Symbol `json:"symbols"`
	// Hint says why the list is empty, or how far it can be trusted.
	Hint string `json:"hint,omitempty"`
	Page
	// none is said of an empty list.
	none string
}

func (s *Source) definitions(nodes []store.Node, cursor int) Definitions {
	nodes, page := paginate(s, nodes, cursor, results)
	return Definitions{Symbols: each(nodes, s.symbol), Page: page}
}

func (d Definitions) String() string {
	var text strings.Builder
	for _, symbol := range d.Symbols {
		fmt.Fprintln(&text, symbol)
	}
	if len(d.Symbols) == 0 {
		fmt.Fprintln(&text, cmp.Or(d.none, "no such symbol"))
	}
	return text.String() + d.footer() + aside(d.Hint)
}

func aside(note string) string {
	if note == "" {
		return ""
	}
	return "[" + note + "]\n"
}

// Lookup finds where a name is defined.
func (s *Source) Lookup(request Request) (Definitions, error) {
	nodes, err := s.find(request.Subject)
	if err == nil {
		nodes, err = s.narrow(nodes, request)
	}
	answer := s.definitions(nodes, request.Cursor)
	if len(nodes) == 0 {
		answer.Hint = s.hint(request.Subject)
	}
	return answer, err
}

// Filter lists the nodes of a Class whose names hold a text.
func (s *Source) Filter(request Request) (Definitions, error) {
	class := slices.IndexFunc(graph.ClassNames(), func(name string) bool { return strings.EqualFold(name, request.Kind) })
	if class < 0 && request.Kind != "" {
		return Definitions{}, fmt.Errorf("unknown node type %q; choose from %s", request.Kind, strings.Join(graph.ClassNames()[:graph.Block], ", "))
	}
	nodes, err := s.narrow(s.Store.NodesOfClass(class, request.Subject), Request{Path: request.Path})
	nodes = s.wholes(slices.DeleteFunc(nodes, func(node store.Node) bool { return node.Class == graph.Block && class < 0 }))
	slices.SortFunc(nodes, s.byPlace)
	return s.definitions(nodes, request.Cursor), err
}
