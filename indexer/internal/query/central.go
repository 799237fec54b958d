package query

import (
	"cmp"
	"slices"

	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/pathmatch"
)

// mostRanked bounds the list of central symbols.
const mostRanked = 1000

// Central lists the types and functions that the code relies on most, by PageRank. The Subject may be a path to list them for.
func (s *Source) Central(request Request) (Definitions, error) {
	place, err := s.relative(cmp.Or(request.Subject, request.Path))
	all := s.wholeGraph()
	ranks := all.PageRank()
	var order []int
	for i, node := range all.Nodes {
		isMajor := (node.Class.IsCallable() || node.Class.HasMembers()) && node.Class != graph.Block && !node.Flags.Has(graph.Test|graph.Generated)
		if isMajor && pathmatch.Within(s.file(node.File).Path, place) {
			order = append(order, i)
		}
	}
	slices.SortFunc(order, func(a, b int) int {
		// Rounded, as the last digits depend on the order of the rows.
		return cmp.Or(cmp.Compare(float32(ranks[b]), float32(ranks[a])), cmp.Compare(all.Nodes[a].Key, all.Nodes[b].Key))
	})
	keys := each(order[:min(len(order), mostRanked)], func(i int) graph.Key { return all.Nodes[i].Key })
	s.load(keys)
	return s.definitions(slices.DeleteFunc(each(keys, s.node), isDetail), request.Cursor), err
}
