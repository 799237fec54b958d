package rust

import (
	"slices"
	"strings"

	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/syntax"
)

// maxLinks bounds a path, a type's nesting and a chain of calls.
const maxLinks = 24

// pathOf returns a name's segments without generic arguments, or nil if it is no plain path.
func pathOf(node syntax.Node) (path graph.Path) {
	for range maxLinks {
		switch node.Kind() {
		case "identifier", "type_identifier", "primitive_type", "self", "super", "crate":
			return append(graph.Path{strings.TrimPrefix(node.Text(), "r#")}, path...)
		case "scoped_identifier", "scoped_type_identifier":
			if path = append(graph.Path{strings.TrimPrefix(node.Field("name").Text(), "r#")}, path...); !node.Field("path").Exists() {
				return path
			}
			node = node.Field("path")
		case "generic_type", "generic_type_with_turbofish":
			node = node.Field("type")
		case "generic_function":
			node = node.Field("function")
		default:
			return nil
		}
	}
	return nil
}

func lastOf(path graph.Path) string {
	if len(path) == 0 {
		return ""
	}
	return path[len(path)-1]
}

// typeOf returns the type whose methods a value of the written type has.
func (e *extractor) typeOf(node syntax.Node, depth int) graph.Type {
	switch kind := node.Kind(); {
	case depth > maxLinks:
		return graph.Type{}
	case kind == "reference_type":
		return e.typeOf(node.Field("type"), depth+1)
	case kind == "dynamic_type" || kind == "abstract_type":
		return e.typeOf(node.Field("trait"), depth+1)
	case kind == "bounded_type":
		return e.typeOf(node.First(), depth+1)
	}
	path := pathOf(node)
	if len(path) == 0 || slices.Contains(e.generics, path[0]) {
		return graph.Type{}
	}
	argument := node.Field("type_arguments").First()
	switch name := lastOf(path); {
	case !argument.Exists():
	case name == "Box" || name == "Rc" || name == "Arc":
		inner := e.typeOf(argument, depth+1)
		inner.IsShared = inner.IsShared || name != "Box"
		return inner
	case name == "Option" || name == "Result":
		inner := e.typeOf(argument, depth+1)
		return graph.Type{Path: path, Inner: &inner}
	}
	return graph.Type{Path: path}
}
