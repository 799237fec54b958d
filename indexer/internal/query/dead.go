package query

import (
	"cmp"
	"fmt"
	"slices"

	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/store"
)

// Dead lists the symbols that nothing uses. The Subject may be a path to list them for.
func (s *Source) Dead(request Request) (Definitions, error) {
	request.Path = cmp.Or(request.Subject, request.Path)
	dead, doubtful := s.wholeGraph().Dead()
	nodes, err := s.narrow(s.unused(dead), request)
	answer := s.definitions(nodes, request.Cursor)
	answer.none = "no dead code found"
	if spared, _ := s.narrow(s.unused(doubtful), request); len(spared) > 0 {
		answer.Hint = fmt.Sprintf("%d others have no known use, but their names have", len(spared))
	}
	return answer, err
}

// unused leaves out an enum's variants, which data that is read in may use.
func (s *Source) unused(keys []graph.Key) []store.Node {
	s.load(keys)
	nodes := slices.DeleteFunc(each(keys, s.node), isDetail)
	slices.SortFunc(nodes, s.byPlace)
	return nodes
}
