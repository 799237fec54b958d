package syntax

import "iter"

// flatNode mirrors FlatNode in flatten.h.
type flatNode struct {
	start, end, after uint32
	kind, field       uint16
}

// Tree is a parsed text.
type Tree struct {
	HasError bool
	grammar  *Grammar
	text     string
	nodes    []flatNode
}

// Root returns the node that holds all others.
func (t *Tree) Root() Node { return Node{t, 0} }

// Node is a syntax node. The zero Node is "none", and safe to use.
type Node struct {
	tree  *Tree
	index uint32
}

func (n Node) flat() flatNode {
	if n.tree == nil {
		return flatNode{}
	}
	return n.tree.nodes[n.index]
}

// Exists reports whether there is a node.
func (n Node) Exists() bool { return n.tree != nil }

// Or returns n if it exists, and else other.
func (n Node) Or(other Node) Node {
	if n.tree == nil {
		return other
	}
	return n
}

// KindID returns the index of an existing node's kind in Grammar.Kinds.
func (n Node) KindID() int { return min(int(n.tree.nodes[n.index].kind), len(n.tree.grammar.kinds)-1) }

// Kind returns the grammar's name for the node. That of a keyword or a sign is its text.
func (n Node) Kind() string {
	if n.tree == nil {
		return ""
	}
	return n.tree.grammar.kinds[n.KindID()]
}

// IsNamed tells a construct from a keyword or a sign.
func (n Node) IsNamed() bool { return n.tree != nil && n.tree.grammar.isNamed[n.KindID()] }

// IsLeaf reports whether the node has no children.
func (n Node) IsLeaf() bool { return n.flat().after <= n.index+1 }

// IsComment reports whether the node is a comment, which may stand anywhere.
func (n Node) IsComment() bool {
	kind := n.Kind()
	return kind == "comment" || kind == "line_comment" || kind == "block_comment"
}

// Role returns the field of its parent that the node is in.
func (n Node) Role() string {
	if n.tree == nil {
		return ""
	}
	return n.tree.grammar.fields[n.flat().field]
}

// Start returns the offset of the node's first byte.
func (n Node) Start() int { return int(n.flat().start) }

// End returns the offset after the node's last byte.
func (n Node) End() int { return int(n.flat().end) }

// Text returns the node's source.
func (n Node) Text() string {
	if n.tree == nil {
		return ""
	}
	return n.tree.text[n.Start():n.End()]
}

// All yields the children, with keywords, signs and comments.
func (n Node) All() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for i, end := n.index+1, n.flat().after; i < end && yield(Node{n.tree, i}); {
			i = n.tree.nodes[i].after
		}
	}
}

// Descendants yields all that is below the node, each before its children.
func (n Node) Descendants() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for i, end := n.index+1, n.flat().after; i < end && yield(Node{n.tree, i}); {
			i++
		}
	}
}

// Children yields the named children that are not comments.
func (n Node) Children() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for child := range n.All() {
			if child.IsNamed() && !child.IsComment() && !yield(child) {
				return
			}
		}
	}
}

// Fields yields the named children in a field.
func (n Node) Fields(role string) iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for child := range n.All() {
			if child.Role() == role && child.IsNamed() && !yield(child) {
				return
			}
		}
	}
}

// Field returns the first child in a field.
func (n Node) Field(role string) Node {
	for child := range n.All() {
		if child.Role() == role {
			return child
		}
	}
	return Node{}
}

// Child returns the first child of a kind, which may be a keyword.
func (n Node) Child(kind string) Node {
	for child := range n.All() {
		if child.Kind() == kind {
			return child
		}
	}
	return Node{}
}

// Has reports whether there is a child of a kind.
func (n Node) Has(kind string) bool { return n.Child(kind).Exists() }

// First returns the first of Children.
func (n Node) First() Node {
	for child := range n.Children() {
		return child
	}
	return Node{}
}

// Last returns the last of Children.
func (n Node) Last() (last Node) {
	for child := range n.Children() {
		last = child
	}
	return last
}
