// Package whole holds a whole graph in memory, for the questions that need all of it: rank, dead code and reach.
package whole

import (
	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/store"
)

// Graph is nodes by their index, and the edges that are resolved.
type Graph struct {
	Nodes []store.Brief
	index map[graph.Key]int32
	// owners are the nodes that contain each, or that each is a part of. A file has none, which is -1.
	owners []int32
	uses   []use
	// overrides holds each member that replaces another, and those others. It may replace one outside the workspace.
	overrides map[int32][]int32
	// mentioned holds the NameKey of each name with an unresolved use.
	mentioned map[graph.Key]bool
	users     [][]int32
}

type use struct {
	source, target int32
	kind           graph.EdgeKind
}

// Load reads the graph of a store.
func Load(from *store.Store, catalog *store.Catalog) *Graph {
	g := &Graph{Nodes: from.Briefs(), overrides: map[int32][]int32{}, mentioned: map[graph.Key]bool{}}
	g.index, g.owners = make(map[graph.Key]int32, len(g.Nodes)), make([]int32, len(g.Nodes))
	for i, node := range g.Nodes {
		g.index[node.Key] = int32(i)
	}
	for i, node := range g.Nodes {
		if parent, ok := g.index[node.Parent]; ok {
			g.owners[i] = parent
		} else {
			g.owners[i] = -1
		}
	}
	edges := 0
	for _, file := range catalog.ByID {
		edges += file.Edges
	}
	g.uses = make([]use, 0, edges)
	from.EachFileEdges(func(_ int64, edges []graph.Edge) {
		for _, edge := range edges {
			g.add(edge)
		}
	})
	return g
}

func (g *Graph) add(edge graph.Edge) {
	source, hasSource := g.index[edge.Source]
	target, isResolved := g.index[edge.Target]
	switch {
	case !hasSource:
	case edge.Kind == graph.Overrides && isResolved:
		g.overrides[source] = append(g.overrides[source], target)
	case edge.Kind == graph.Overrides:
		g.overrides[source] = nil
	case !isResolved:
		g.mentioned[edge.Target] = true
	case edge.Kind == graph.PartOf:
		if !g.isInside(target, source) {
			g.owners[source] = target
		}
	case edge.Line != 0 && (len(g.uses) == 0 || g.uses[len(g.uses)-1] != use{source, target, edge.Kind}):
		g.uses = append(g.uses, use{source, target, edge.Kind})
	}
}

func (g *Graph) isInside(inner, outer int32) bool {
	for ; inner >= 0; inner = g.owners[inner] {
		if inner == outer {
			return true
		}
	}
	return false
}
