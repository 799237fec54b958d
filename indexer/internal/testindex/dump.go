package testindex

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/query"
	"rolekit/indexer/internal/store"
)

// Edge is one that is resolved, by where it is written and what it leads to.
type Edge struct {
	Path   string
	Line   int
	Kind   graph.EdgeKind
	Target string
}

// Dump is all that an index holds, apart from its history: row numbers, stamps, inherited ids and the journal.
type Dump struct {
	Records []string
	Edges   []Edge
}

func (d Dump) String() string { return strings.Join(d.Records, "\n") }

// Dump reads the whole index, once that is up to date.
func (w *Workspace) Dump() Dump {
	w.Helper()
	return Ask(w, dump, query.Request{})
}

func dump(s *query.Source, _ query.Request) (d Dump, err error) {
	record := func(values ...any) { d.Records = append(d.Records, fmt.Sprintln(values...)) }
	nodes, targets := map[graph.Key]store.Node{}, map[graph.Key]bool{}
	for _, file := range s.Catalog.ByPath {
		record("file", file.Path, file.Hash, file.Language, file.IsText, file.Lines, file.Symbols, file.Skipped, file.Trouble, file.Resolution, s.Store.Blob(store.Ngrams, file.ID))
		for _, node := range s.Store.NodesWithPrints(file.ID) {
			record("node", file.Path, node.Key, node.Parent, node.Name, node.Class, node.Flags, node.Detail)
			nodes[node.Key], targets[node.Key] = node, true
		}
	}
	record("nodes", len(s.Store.Briefs()))
	s.Store.EachFileEdges(func(id int64, edges []graph.Edge) {
		for _, edge := range edges {
			record("out", s.Catalog.ByID[id].Path, edge)
			targets[edge.Target] = true
			if target, ok := nodes[edge.Target]; ok {
				name := s.Catalog.ByID[target.File].Prefix + cmp.Or(target.Local, target.Name)
				d.Edges = append(d.Edges, Edge{s.Catalog.ByID[id].Path, cmp.Or(int(edge.Line), nodes[edge.Source].Line), edge.Kind, name})
			}
		}
	})
	for target := range targets {
		for _, run := range s.Store.EdgesTo(target) {
			record("in", s.Catalog.ByID[run.File].Path, run.Edges)
		}
		for _, hit := range s.Store.Search(strings.Fields(strings.ToLower(nodes[target].Name)), true, len(nodes)) {
			record("found", nodes[target].Name, hit.Key)
		}
	}
	slices.Sort(d.Records)
	return d, nil
}
