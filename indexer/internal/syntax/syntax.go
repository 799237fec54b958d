// Package syntax is a thin layer over tree-sitter, shared by all languages.
package syntax

/*
#include <stddef.h>
extern void ts_set_allocator(void *, void *, void *, void *);
*/
import "C"

import (
	"context"
	"strings"
	"time"

	sitter "github.com/tree-sitter/go-tree-sitter"
)

// The binding sends each malloc through a Go callback. Giving tree-sitter
// libc's own back makes parsing more than half again as fast.
func init() { C.ts_set_allocator(nil, nil, nil, nil) }

// parseTimeout ends the rare error recovery that would take minutes.
const parseTimeout = 10 * time.Second

// Node is a syntax node with its text. The zero Node is "none", and safe to use.
type Node struct {
	node   *sitter.Node
	source *source
}

type source struct {
	text      []byte
	firstLine int
}

// Parse calls use with the root of text's tree, which lives until use returns. Lines count from firstLine.
// It reports false if parsing was given up.
func Parse(ctx context.Context, language *sitter.Language, text []byte, firstLine int, use func(root Node)) bool {
	parser := sitter.NewParser()
	defer parser.Close()
	if parser.SetLanguage(language) != nil {
		return false
	}
	deadline := time.Now().Add(parseTimeout)
	const chunk = 32 << 10 // the binding copies whatever it is handed, at every read
	read := func(offset int, _ sitter.Point) []byte {
		return text[min(offset, len(text)):min(offset+chunk, len(text))]
	}
	tree := parser.ParseWithOptions(read, nil, &sitter.ParseOptions{
		ProgressCallback: func(sitter.ParseState) bool { return ctx.Err() != nil || time.Now().After(deadline) },
	})
	if tree == nil {
		return false
	}
	defer tree.Close()
	use(Node{tree.RootNode(), &source{text, firstLine}})
	return true
}

// Exists reports whether there is a node.
func (n Node) Exists() bool { return n.node != nil }

// Kind returns the grammar's name for the node.
func (n Node) Kind() string {
	if n.node == nil {
		return ""
	}
	return n.node.Kind()
}

// HasError reports whether there is a syntax error in the node.
func (n Node) HasError() bool { return n.node != nil && n.node.HasError() }

// Field returns the child in a named field.
func (n Node) Field(name string) Node {
	if n.node == nil {
		return n
	}
	return Node{n.node.ChildByFieldName(name), n.source}
}

// Children returns the named children.
func (n Node) Children() []Node {
	if n.node == nil || n.node.NamedChildCount() == 0 {
		return nil
	}
	cursor := n.node.Walk()
	defer cursor.Close()
	named := n.node.NamedChildren(cursor)
	children := make([]Node, len(named))
	for i := range named {
		children[i] = Node{&named[i], n.source}
	}
	return children
}

// First returns the first named child.
func (n Node) First() Node {
	if n.node == nil {
		return n
	}
	return Node{n.node.NamedChild(0), n.source}
}

// Text returns the node's source.
func (n Node) Text() string {
	if n.node == nil {
		return ""
	}
	return string(n.source.text[n.node.StartByte():n.node.EndByte()])
}

// TextBefore returns the node's source up to a child, if that exists, on one line.
func (n Node) TextBefore(child Node) string {
	const longest = 1000
	end := n.node.EndByte()
	if child.node != nil {
		end = child.node.StartByte()
	}
	return strings.Join(strings.Fields(string(n.source.text[n.node.StartByte():min(end, n.node.StartByte()+longest)])), " ")
}

// Line returns the line that the node starts on.
func (n Node) Line() int { return n.source.firstLine + int(n.node.StartPosition().Row) }

// EndLine returns the line that the node ends on.
func (n Node) EndLine() int { return n.source.firstLine + int(n.node.EndPosition().Row) }
