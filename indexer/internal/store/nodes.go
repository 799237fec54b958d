package store

import (
	"database/sql"
	"slices"
	"strconv"
	"strings"

	"rolekit/indexer/internal/codec"
	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/lineage"
)

// Node is a stored symbol. Only NodesWithPrints fills in its Print.
type Node struct {
	Row, File       int64
	Key, ID, Parent graph.Key
	Name            string
	Class           graph.Class
	Flags           graph.Flags
	graph.Detail
	storedSum int64
}

// NodesOf returns the nodes of a file's facts, by the index of their symbols.
func NodesOf(facts *graph.File) []Node {
	nodes := make([]Node, len(facts.Symbols))
	for i, symbol := range facts.Symbols {
		if nodes[i] = (Node{Key: symbol.Key, ID: symbol.Key, Name: symbol.Name, Class: symbol.Class, Flags: symbol.Flags, Detail: facts.Details[i]}); i > 0 {
			nodes[i].Parent = facts.Symbols[symbol.Parent].Key
		}
	}
	return nodes
}

// Entity returns the node as one version of a symbol in a file.
func (n *Node) Entity(path string) lineage.Entity {
	return lineage.Entity{Path: path, Name: n.Name, Class: n.Class, Detail: n.Detail}
}

const nodeColumns = "row, file, key, coalesce(id, key), parent, name, class, flags, kind, local, line, end_line, depth, signature, doc, checksum"

// places returns where nodeColumns are scanned into.
func (n *Node) places() []any {
	return []any{
		number(&n.Row), number(&n.File), number(&n.Key), number(&n.ID), number(&n.Parent), &n.Name, number(&n.Class), number(&n.Flags),
		&n.Kind, &n.Local, number(&n.Line), number(&n.EndLine), number(&n.Depth), &n.Signature, &n.Doc, number(&n.storedSum),
	}
}

func (s *Store) nodes(condition string, args ...any) (nodes []Node) {
	var n Node
	s.each("SELECT "+nodeColumns+" FROM nodes WHERE "+condition, args, n.places(), func() {
		s.verify(n.storedSum == n.sum())
		nodes = append(nodes, n)
	})
	return nodes
}

// NodesWithPrints returns a file's nodes, in no order.
func (s *Store) NodesWithPrints(file int64) (nodes []Node) {
	var n Node
	var tokens sql.RawBytes
	s.each("SELECT "+nodeColumns+", text_hash, shape_hash, tokens FROM nodes WHERE file = ?", []any{file}, append(n.places(), number(&n.Text), number(&n.Shape), &tokens), func() {
		s.verify(n.storedSum == n.sum())
		n.Tokens = codec.ReadTokens(tokens)
		nodes = append(nodes, n)
	})
	return nodes
}

// NodesIn returns a file's nodes, in no order.
func (s *Store) NodesIn(file int64) []Node { return s.nodes("file = ?", file) }

// Headings is NodesIn without the Key, Parent, Flags and Doc. Each column of a long outline costs time.
func (s *Store) Headings(file *File) []Node {
	n, nodes := Node{File: file.ID}, make([]Node, 0, file.Symbols+1)
	into := []any{number(&n.Row), number(&n.ID), &n.Name, number(&n.Class), &n.Kind, &n.Local, number(&n.Line), number(&n.EndLine), number(&n.Depth), &n.Signature, number(&n.storedSum)}
	s.each("SELECT row, coalesce(id, key), name, class, kind, local, line, end_line, depth, signature, checksum FROM nodes WHERE file = ?", []any{file.ID}, into, func() {
		s.verify(uint32(n.storedSum) == n.headingSum())
		nodes = append(nodes, n)
	})
	return nodes
}

// NodesNamed returns those of a name, in any case.
func (s *Store) NodesNamed(name string) []Node { return s.nodes("name = ? COLLATE NOCASE", name) }

// NodesEndingIn is NodesNamed for those at the top of a file, and those whose name within it has an ending.
func (s *Store) NodesEndingIn(name, ending string) []Node {
	return s.nodes("name = ?1 COLLATE NOCASE AND (local = name OR substr(replace(local, '::', '.'), -length(?2)) = ?2 COLLATE NOCASE)", name, ending)
}

// NodesStarting returns the shortest names that start with a text, in any case.
func (s *Store) NodesStarting(text string, most int) []Node {
	return s.nodes(`row IN (SELECT row FROM nodes WHERE name >= ?1 COLLATE NOCASE AND name < ?2 COLLATE NOCASE ORDER BY length(name), name, key LIMIT ?3)`, text, text+"\xff", most)
}

// NodesWithID returns the node that has an identity, if there is one.
func (s *Store) NodesWithID(id graph.Key) []Node {
	return s.nodes("row IN (SELECT row FROM nodes WHERE id = ?1 UNION ALL SELECT row FROM nodes WHERE key = ?1 AND id IS NULL)", int64(id))
}

// NodesByKey returns the nodes that have some keys.
func (s *Store) NodesByKey(keys []graph.Key) []Node {
	return s.nodes("key IN (SELECT value FROM json_each(?))", jsonList(keys))
}

func jsonList(keys []graph.Key) string {
	numbers := make([]string, len(keys))
	for i, key := range keys {
		numbers[i] = strconv.FormatInt(int64(key), 10)
	}
	return "[" + strings.Join(numbers, ",") + "]"
}

// NodesOfClass returns those of a class whose names hold a text, in any case. A negative class is any.
func (s *Store) NodesOfClass(class int, text string) []Node {
	return s.nodes("(?1 < 0 OR class = ?1) AND instr(lower(local || ' ' || name), lower(?2))", class, text)
}

// Brief is as much of a node as a pass over the whole graph needs.
type Brief struct {
	Key, Parent, Name graph.Key
	File              int64
	Class             graph.Class
	Flags             graph.Flags
}

// Briefs returns every node.
func (s *Store) Briefs() []Brief {
	briefs := make([]Brief, 0, one[int](s, "SELECT count(*) FROM nodes"))
	var b Brief
	var name sql.RawBytes
	s.each("SELECT key, parent, file, class, flags, name FROM nodes", nil, []any{number(&b.Key), number(&b.Parent), number(&b.File), number(&b.Class), number(&b.Flags), &name}, func() {
		b.Name = graph.NameKey(string(name))
		briefs = append(briefs, b)
	})
	return briefs
}

// TextHashes returns the hash of each definition's own text, but for fields, variants and what only holds others.
func (s *Store) TextHashes() map[graph.Key]int64 {
	hashes := map[graph.Key]int64{}
	var key graph.Key
	var hash int64
	s.each("SELECT key, text_hash FROM nodes WHERE class NOT IN (?, ?, ?, ?) AND kind NOT IN ('field', 'variant')",
		[]any{int64(graph.Project), int64(graph.Source), int64(graph.Module), int64(graph.Block)}, []any{number(&key), number(&hash)}, func() { hashes[key] = hash })
	return hashes
}

// InsertNodes writes new nodes, and gives each its Row. Words are by the index of their node.
func (s *Store) InsertNodes(nodes []Node, words []Words) {
	first := one[int64](s, "SELECT coalesce(max(row), 0) + 1 FROM nodes")
	for i := range nodes {
		n := &nodes[i]
		n.Row = first + int64(i)
		s.exec("INSERT INTO nodes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL)",
			n.Row, int64(n.Key), n.File, int64(n.Parent), n.Name, n.Local, n.Kind, int64(n.Class), int64(n.Flags), n.Line, n.EndLine, n.Depth,
			n.Signature, n.Doc, int64(n.Text), int64(n.Shape), codec.Tokens(n.Tokens), n.sum())
	}
	for i, node := range nodes {
		s.insertWords(node.Row, words[i])
	}
}

// UpdateNode changes a node to another version with the same key.
func (s *Store) UpdateNode(old, n Node, words Words) {
	if old.Name != n.Name { // a project, whose key is its manifest's path
		s.exec("UPDATE nodes SET name = ?, local = ? WHERE row = ?", n.Name, n.Local, old.Row)
	}
	if old.Name != n.Name || old.Signature != n.Signature || old.Doc != n.Doc {
		s.deleteWords(old.Row)
		s.insertWords(old.Row, words)
	}
	switch old.Line, old.EndLine = n.Line, n.EndLine; {
	case old.sum() != n.sum() || old.Text != n.Text || old.Shape != n.Shape || !slices.Equal(old.Tokens, n.Tokens):
		s.exec(`UPDATE nodes SET parent = ?, kind = ?, class = ?, flags = ?, line = ?, end_line = ?, depth = ?, signature = ?, doc = ?,
			text_hash = ?, shape_hash = ?, tokens = ?, checksum = ? WHERE row = ?`,
			int64(n.Parent), n.Kind, int64(n.Class), int64(n.Flags), n.Line, n.EndLine, n.Depth, n.Signature, n.Doc,
			int64(n.Text), int64(n.Shape), codec.Tokens(n.Tokens), n.sum(), old.Row)
	case old.storedSum != n.sum(): // it has only shifted, as most below an edit have
		s.exec("UPDATE nodes SET line = ?, end_line = ?, checksum = ? WHERE row = ?", n.Line, n.EndLine, n.sum(), old.Row)
	}
}

// DeleteNode removes a node.
func (s *Store) DeleteNode(n Node) {
	s.deleteWords(n.Row)
	s.exec("DELETE FROM nodes WHERE row = ?", n.Row)
}

// SetID gives a node an identity.
func (s *Store) SetID(row int64, id graph.Key) {
	s.exec("UPDATE nodes SET id = nullif(?, key) WHERE row = ?", int64(id), row)
}

// InheritedIDs returns the identities that are not the keys of their nodes.
func (s *Store) InheritedIDs() []int64 {
	return column[int64](s, "SELECT id FROM nodes WHERE id IS NOT NULL")
}
