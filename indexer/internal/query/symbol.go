package query

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/store"
)

// Symbol is a node, as answers show it.
type Symbol struct {
	ID        int         `json:"-"`
	Identity  graph.Key   `json:"id"`
	Name      string      `json:"name"`
	Qualified string      `json:"qualified"`
	Kind      string      `json:"kind"`
	Class     graph.Class `json:"node_type"`
	Path      string      `json:"path"`
	Line      int         `json:"line"`
	EndLine   int         `json:"end_line"`
	Depth     int         `json:"depth"`
	Signature string      `json:"signature"`
}

func (s *Source) symbol(node store.Node) Symbol {
	return Symbol{
		ID: int(node.Row), Identity: node.ID, Name: node.Name, Qualified: s.qualified(node), Kind: node.Kind, Class: node.Class,
		Path: s.shownPath(node.File), Line: node.Line, EndLine: node.EndLine, Depth: max(node.Depth, 0), Signature: node.Signature,
	}
}

func (s Symbol) lines() string { return lineRange(s.Line, s.EndLine) }

func (s Symbol) place() string { return printable(s.Path) + ":" + s.lines() }

// heading is its line in an outline.
func (s Symbol) heading() string { return strings.Repeat(" ", s.Depth) + s.lines() + " " + s.Signature }

func (s Symbol) String() string {
	return fmt.Sprintf("%s %s: %s", s.place(), printable(s.Qualified), cmp.Or(s.Signature, s.Kind))
}

func lineRange(first, last int) string {
	if first >= last {
		return strconv.Itoa(first)
	}
	return strconv.Itoa(first) + "-" + strconv.Itoa(last)
}

// printable quotes a path that would break a line of an answer. The quoted form names the file in a question.
func printable(name string) string {
	if strings.ContainsFunc(name, func(c rune) bool { return unicode.IsControl(c) || c == unicode.ReplacementChar }) {
		return strconv.Quote(name)
	}
	return name
}

// file never returns nil: a node without its file means that the index is damaged.
func (s *Source) file(id int64) *store.File {
	file := s.Catalog.ByID[id]
	if file == nil {
		s.Store.Fail(store.ErrUnusable)
		return &store.File{}
	}
	return file
}

func (s *Source) shownPath(id int64) string {
	file := s.file(id)
	s.seen[file] = true
	return file.Path
}

func (s *Source) qualified(node store.Node) string {
	switch prefix := s.file(node.File).Prefix; node.Class {
	case graph.Project:
		return node.Name
	case graph.Source:
		return cmp.Or(strings.TrimRight(prefix, ":."), node.Name)
	default:
		return prefix + node.Local
	}
}

// load reads many nodes at once, for node to return.
func (s *Source) load(keys []graph.Key) {
	keys = slices.DeleteFunc(slices.Clone(keys), func(key graph.Key) bool { return s.nodes[key].Row != 0 })
	if len(keys) > 0 {
		s.remember(s.Store.NodesByKey(keys))
	}
}

func (s *Source) remember(nodes []store.Node) []store.Node {
	for _, node := range nodes {
		s.nodes[node.Key] = node
	}
	return nodes
}

// node returns the node that an edge or another node names.
func (s *Source) node(key graph.Key) store.Node {
	if _, ok := s.nodes[key]; !ok {
		s.load([]graph.Key{key})
	}
	return s.nodes[key]
}

// nodesIn returns a file's nodes in the order of the text, the file's own first.
func (s *Source) nodesIn(file *store.File) []store.Node {
	nodes := s.remember(s.Store.NodesIn(file.ID))
	slices.SortFunc(nodes, s.byPlace)
	return nodes
}

func (s *Source) byPlace(a, b store.Node) int {
	if a.File != b.File {
		return strings.Compare(s.file(a.File).Path, s.file(b.File).Path)
	}
	return cmp.Or(a.Line-b.Line, b.EndLine-a.EndLine, a.Depth-b.Depth, strings.Compare(a.Local, b.Local), cmp.Compare(a.Key, b.Key))
}

// isMinor knows what is seldom the thing that a reader is after.
func isMinor(node store.Node) bool { return node.Flags.Has(graph.Test | graph.Generated) }

// isDetail knows what a type's own source shows better than a list does.
func isDetail(node store.Node) bool { return node.Kind == "field" || node.Kind == "variant" }

func isWholeFile(node store.Node) bool {
	return node.Class == graph.Source || node.Class == graph.Project
}
