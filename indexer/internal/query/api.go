package query

import (
	"fmt"
	"slices"

	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/store"
)

// API lists what a file, folder, module, project or type offers to other code, with what it re-exports.
func (s *Source) API(request Request) (fmt.Stringer, error) {
	l := apiList{Source: s, isListed: map[graph.Key]bool{}}
	files := s.sourcesOf(request.Subject)
	for _, file := range files {
		l.addFile(file)
	}
	if len(files) == 0 {
		node, subject, err := s.subject(request, func(node store.Node) bool { return node.Class.HasMembers() || node.Class == graph.Module })
		if subject.Symbol == nil {
			return subject, err
		}
		l.add(s.members(node))
	}
	answer := s.definitions(l.nodes, request.Cursor)
	answer.none = "nothing public"
	return answer, nil
}

type apiList struct {
	*Source
	nodes    []store.Node
	isListed map[graph.Key]bool
}

func (l *apiList) addFile(file *store.File) {
	if l.isListed[graph.FileKey(file.Path)] {
		return
	}
	l.isListed[graph.FileKey(file.Path)] = true
	nodes := l.nodesIn(file)
	if len(nodes) == 0 || nodes[0].Flags.Has(graph.Test) {
		return
	}
	l.add(slices.DeleteFunc(slices.Clone(nodes), func(node store.Node) bool { return !l.isInPublicScope(node) }))
	for _, e := range l.edgesFrom(nodes[0], graph.Reexports) {
		switch target := l.node(e.Target); {
		case isUnresolved(e):
		case target.Class == graph.Source:
			l.addFile(l.file(target.File))
		default:
			target.Flags |= graph.Public
			l.add([]store.Node{target})
		}
	}
}

// isInPublicScope is false for a public member of a private type.
func (l *apiList) isInPublicScope(node store.Node) bool {
	for node.Depth > 0 {
		if node = l.whole(l.node(node.Parent)); !node.Flags.Has(graph.Public) && node.Class != graph.Block && node.Kind != "namespace" {
			return false
		}
	}
	return true
}

func (l *apiList) add(nodes []store.Node) {
	for _, node := range nodes {
		if node.Flags.Has(graph.Public) && !node.Flags.Has(graph.Test) && !isWholeFile(node) && node.Kind != "namespace" && !l.isListed[node.Key] {
			l.isListed[node.Key], l.nodes = true, append(l.nodes, node)
		}
	}
}
