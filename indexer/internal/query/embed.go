package query

import (
	"cmp"
	"slices"

	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/meaning"
)

// SortByRank puts the most central symbols first, and tests last.
func (s *Source) SortByRank(keys []graph.Key) {
	all, ranks := s.wholeGraph(), map[graph.Key]float64{}
	for i, rank := range all.PageRank() {
		if node := all.Nodes[i]; !node.Flags.Has(graph.Test | graph.Generated) {
			ranks[node.Key] = rank
		}
	}
	slices.SortFunc(keys, func(a, b graph.Key) int { return cmp.Or(cmp.Compare(ranks[b], ranks[a]), cmp.Compare(a, b)) })
}

// ToEmbed returns those of some symbols that still exist, with their source.
func (s *Source) ToEmbed(keys []graph.Key) (symbols []meaning.Symbol) {
	nodes := s.Store.NodesByKey(keys)
	slices.SortFunc(nodes, s.byPlace)
	var lines []string
	for i, node := range nodes {
		file := s.file(node.File)
		if i == 0 || node.File != nodes[i-1].File {
			lines, _ = s.linesOf(file.Path) // a file that has just gone leaves its symbols their signatures
		}
		end := min(node.EndLine, len(lines))
		symbols = append(symbols, meaning.Symbol{Node: node, Source: slices.Clone(lines[min(node.Line-1, end):min(end, node.Line+meaning.MostLines)])})
	}
	return symbols
}
