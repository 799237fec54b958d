package whole

import "rolekit/indexer/internal/graph"

const (
	damping    = 0.85
	iterations = 30
)

// PageRank returns a score for each node. A use passes rank to what is used, and a member to its type.
// Tests and imports pass none: they say little of what the code itself relies on.
func (g *Graph) PageRank() []float64 {
	var links []use
	for _, u := range g.uses {
		if u.kind != graph.Imports && u.kind != graph.Reexports && !g.Nodes[u.source].Flags.Has(graph.Test|graph.Generated) && !g.isInside(u.source, u.target) {
			links = append(links, u)
		}
	}
	for member, owner := range g.owners {
		if owner >= 0 && g.Nodes[owner].Class.HasMembers() && !g.Nodes[member].Flags.Has(graph.Test|graph.Generated) {
			links = append(links, use{source: int32(member), target: owner})
		}
	}
	degrees, ranks, next := make([]float64, len(g.Nodes)), make([]float64, len(g.Nodes)), make([]float64, len(g.Nodes))
	for _, link := range links {
		degrees[link.source]++
	}
	for range iterations {
		for i := range next {
			next[i] = 1 - damping
		}
		for _, link := range links {
			next[link.target] += damping * ranks[link.source] / degrees[link.source]
		}
		ranks, next = next, ranks
	}
	return ranks
}
