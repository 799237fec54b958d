package extract

import (
	"strings"

	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/syntax"
)

// nameOffset returns where a definition spells its name.
func nameOffset(definition syntax.Node, name string) int32 {
	for _, role := range []string{"name", "attribute", "property"} {
		if field := definition.Field(role); field.Text() == name {
			return int32(field.Start())
		}
	}
	const mostSearched = 200 // it comes early, or not at all
	searched := 0
	for node := range definition.Descendants() {
		if node.IsLeaf() && Spelling(node) == name {
			return int32(node.Start())
		} else if searched++; searched > mostSearched {
			break
		}
	}
	return int32(definition.Start())
}

// siteOffset returns where the name of a use stands within a node, or graph.Nowhere.
func siteOffset(at syntax.Node, expr *graph.Expr) int32 {
	head := expr.Head()
	if head == nil || head.Op == graph.OpOpen || strings.Contains(at.Kind(), "string") {
		return graph.Nowhere
	}
	if at.Exists() && at.IsLeaf() {
		return int32(at.Start())
	}
	offset := graph.Nowhere
	for node := range at.Descendants() {
		switch text := Spelling(node); {
		case !node.IsLeaf():
		case head.Name == "" && (text == "super" || text == "base" || text == "this"):
			return int32(node.Start())
		case head.Name == "" && IsWord(text):
			return graph.Nowhere
		case text == head.Name:
			offset = int32(node.Start())
		}
	}
	return offset
}
