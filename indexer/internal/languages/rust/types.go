package rust

import (
	"slices"

	"rolekit/indexer/internal/extract"
	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/syntax"
)

func pathIn(space graph.Space) extract.Handler {
	return func(e *extract.Extractor, node syntax.Node) *graph.Expr { return visitPath(e, node, space) }
}

// visitPath records each segment of a path. The last is in space, and those before it are types or modules.
func visitPath(e *extract.Extractor, node syntax.Node, space graph.Space) *graph.Expr {
	if !e.Descend() {
		return nil
	}
	defer e.Ascend()
	switch node.Kind() {
	case "scoped_identifier", "scoped_type_identifier":
		if prefix := node.Field("path"); prefix.Exists() {
			return e.Member(visitPath(e, prefix, graph.Types), node.Field("name"), space)
		}
		return e.Open(externPrefix + node.Field("name").Text())
	case "bracketed_type":
		if qualified := node.Child("qualified_type"); qualified.Exists() {
			// <T as Trait>::f is T's f, unless T could be anything.
			itsType, itsTrait := e.Visit(qualified.Field("type")), e.Visit(qualified.Field("alias"))
			if itsType != nil && itsType.Op != graph.OpParam {
				return itsType
			}
			return itsTrait
		}
		return e.Visit(node.First())
	case "identifier", "type_identifier", "self", "super", "crate":
		return segment(e, node, space)
	}
	return e.Visit(node)
}

// segment returns what the first name of a path means.
func segment(e *extract.Extractor, node syntax.Node, space graph.Space) *graph.Expr {
	switch name := node.Text(); {
	case name == "Self":
		return self(e)
	case name == "self" && space == graph.Values:
		return self(e).Instance()
	case isModuleKeyword(name):
		return e.Open(name)
	}
	return e.Name(node, space)
}

// self returns the enum for a variant's fields.
func self(e *extract.Extractor) *graph.Expr {
	if at := e.EnclosingType(); e.File.Details[at].Kind == "variant" && len(e.File.Symbols[at].Bases) > 0 {
		return e.File.Symbols[at].Bases[0]
	}
	return e.Self()
}

func genericType(e *extract.Extractor, node syntax.Node) *graph.Expr {
	return visitPath(e, node.Field("type"), graph.Types).Apply(typeArguments(e, node.Field("type_arguments"))...)
}

// typeArguments takes the Item of an iterator and the Output of a future as arguments like any other.
func typeArguments(e *extract.Extractor, list syntax.Node) (args []*graph.Expr) {
	for argument := range list.Children() {
		switch argument.Kind() {
		case "lifetime":
		case "type_binding":
			args = append(args, e.Visit(argument.Field("type")))
		default:
			args = append(args, e.Visit(argument))
		}
	}
	return args
}

func boundedType(e *extract.Extractor, node syntax.Node) *graph.Expr {
	if bounds := slices.DeleteFunc(e.VisitEach(node), isNil); len(bounds) > 0 {
		return bounds[0]
	}
	return nil
}

func generics(e *extract.Extractor, item syntax.Node) {
	list := item.Field("type_parameters")
	for parameter := range list.Children() {
		if kind := parameter.Kind(); kind == "type_parameter" || kind == "const_parameter" {
			e.Generic(parameter.Field("name").Text())
		}
	}
	bound := func(name, bounds syntax.Node) {
		if bounds.Exists() {
			e.Bound(name.Text(), slices.DeleteFunc(e.VisitEach(bounds), isNil)...)
		}
	}
	for parameter := range list.Children() {
		bound(parameter.Field("name"), parameter.Field("bounds"))
		e.Visit(parameter.Field("default_type"))
	}
	for predicate := range item.Child("where_clause").Children() {
		e.Visit(predicate.Field("left"))
		bound(predicate.Field("left"), predicate.Field("bounds"))
	}
}

// typeName returns the name that a written type goes by.
func typeName(node syntax.Node) string {
	for {
		switch node.Kind() {
		case "generic_type", "reference_type":
			node = node.Field("type")
		case "dynamic_type":
			node = node.Field("trait")
		case "scoped_type_identifier":
			node = node.Field("name")
		case "array_type":
			return graph.List
		default:
			return extract.Tidy(extract.Spelling(node))
		}
	}
}
