package query

import (
	"cmp"
	"slices"
	"strings"

	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/store"
)

// edge is one with the file that its site is in.
type edge struct {
	graph.Edge
	file *store.File
}

func isOf(kinds []graph.EdgeKind, e graph.Edge) bool {
	return len(kinds) == 0 || slices.Contains(kinds, e.Kind)
}

// edgesTo returns those of some kinds, or of any.
func (s *Source) edgesTo(target graph.Key, kinds ...graph.EdgeKind) (edges []edge) {
	runs := s.Store.EdgesTo(target)
	slices.SortFunc(runs, func(a, b store.Run) int { return strings.Compare(s.file(a.File).Path, s.file(b.File).Path) })
	for _, run := range runs {
		for _, e := range run.Edges {
			if isOf(kinds, e) {
				edges = append(edges, edge{e, s.file(run.File)})
			}
		}
	}
	return edges
}

// edgesFrom returns those of one node, by line, the unresolved too.
func (s *Source) edgesFrom(source store.Node, kinds ...graph.EdgeKind) (edges []edge) {
	if s.lastFile != source.File { // neighbours are asked for in a row
		s.lastFile, s.lastEdges = source.File, s.Store.EdgesOf(source.File)
	}
	for _, e := range s.lastEdges {
		if e.Source == source.Key && isOf(kinds, e) {
			edges = append(edges, edge{e, s.file(source.File)})
		}
	}
	slices.SortStableFunc(edges, bySite)
	return edges
}

func bySite(a, b edge) int {
	return cmp.Or(strings.Compare(a.file.Path, b.file.Path), cmp.Compare(a.Line, b.Line))
}

func isUnresolved(e edge) bool { return e.Confidence == graph.Unresolved }

func sourceOf(e edge) graph.Key { return e.Source }

func targetOf(e edge) graph.Key { return e.Target }

// namesakes returns the unresolved uses of a name in a language. Any of them may mean a symbol of that name.
func (s *Source) namesakes(name, language string, kinds ...graph.EdgeKind) []edge {
	return slices.DeleteFunc(s.edgesTo(graph.NameKey(name), kinds...), func(e edge) bool { return e.file.Language != language || e.Kind == graph.Overrides })
}

// whole returns the type that an impl block or a partial class is a part of, and any other node as it is.
func (s *Source) whole(node store.Node) store.Node {
	if node.Class == graph.Block || node.Flags.Has(graph.Partial) {
		for _, e := range s.edgesFrom(node, graph.PartOf) {
			return s.node(e.Target)
		}
	}
	return node
}

// spans returns a node, and then its parts elsewhere: impl blocks, partial classes, or Go's methods.
func (s *Source) spans(node store.Node) []store.Node {
	if !node.Class.HasMembers() {
		return []store.Node{node}
	}
	keys := each(s.edgesTo(node.Key, graph.PartOf), sourceOf)
	s.load(keys)
	parts := each(keys, s.node)
	slices.SortFunc(parts, func(a, b store.Node) int {
		return cmp.Or(compareBools(a.File != node.File, b.File != node.File), s.byPlace(a, b))
	})
	return slices.Insert(parts, 0, node)
}

// family returns a node's spans, and all that is inside them.
func (s *Source) family(node store.Node) []store.Node { return s.within(s.spans(node)) }

func (s *Source) within(spans []store.Node) (nodes []store.Node) {
	isIn, isRead := map[graph.Key]bool{}, map[int64]bool{}
	for _, span := range spans {
		isIn[span.Key] = true
	}
	for _, span := range spans {
		if !isRead[span.File] {
			isRead[span.File] = true
			inFile := s.nodesIn(s.file(span.File))
			slices.SortStableFunc(inFile, func(a, b store.Node) int { return a.Depth - b.Depth })
			for _, inner := range inFile {
				if isIn[inner.Key] = isIn[inner.Key] || isIn[inner.Parent]; isIn[inner.Key] {
					nodes = append(nodes, inner)
				}
			}
		}
	}
	return nodes
}

// members returns what a node Contains.
func (s *Source) members(node store.Node) []store.Node {
	spans, isSpan := s.spans(node), map[graph.Key]bool{}
	for _, span := range spans {
		isSpan[span.Key] = span.Key == node.Key || span.Class.HasMembers()
	}
	members := slices.DeleteFunc(s.within(spans), func(inner store.Node) bool {
		holds, isPart := isSpan[inner.Key]
		return holds || !isPart && !isSpan[inner.Parent]
	})
	slices.SortFunc(members, s.byPlace)
	return members
}

// overridden returns the members that one replaces, at any remove.
func (s *Source) overridden(member store.Node) []store.Node {
	all := []store.Node{member}
	for i := 0; i < len(all); i++ {
		for _, e := range s.edgesFrom(all[i], graph.Overrides) {
			if !isUnresolved(e) && !slices.ContainsFunc(all, func(seen store.Node) bool { return seen.Key == e.Target }) {
				all = append(all, s.node(e.Target))
			}
		}
	}
	return all[1:]
}
