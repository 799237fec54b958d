package typescript

import (
	"cmp"

	"rolekit/indexer/internal/extract"
	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/language"
	"rolekit/indexer/internal/syntax"
)

// maxFields bounds the fields that are kept of a record with no name.
const maxFields = 32

func generics(e *extract.Extractor, node syntax.Node) {
	for parameter := range node.Field("type_parameters").Children() {
		e.Generic(parameter.Field("name").Text())
	}
	for parameter := range node.Field("type_parameters").Children() {
		if bound := e.Visit(parameter.Field("constraint")); bound != nil {
			e.Bound(parameter.Field("name").Text(), bound)
		}
		e.Visit(parameter.Field("value"))
	}
}

func interfaceType(e *extract.Extractor, d extract.Definition, node syntax.Node) {
	d.Kind, d.Class = "interface", graph.Interface
	e.Define(d, func() {
		generics(e, node)
		for base := range node.Child("extends_type_clause").Children() {
			e.Base(base)
		}
		e.VisitChildren(d.Body)
	})
}

// alias gives an alias of an object type, or of an intersection, members and bases of its own.
func alias(e *extract.Extractor, d extract.Definition, node syntax.Node) {
	value := node.Field("value")
	if d.Kind, d.Class = "type", graph.Type; value.Kind() == "object_type" {
		d.Body = value
	}
	e.Define(d, func() {
		if generics(e, node); value.Kind() != "object_type" && value.Kind() != "intersection_type" {
			e.Closure(func() { e.SetType(cmp.Or(e.Visit(value), graph.Either())) })
			return
		}
		for parts := []syntax.Node{value}; len(parts) > 0; parts = parts[1:] {
			switch part := parts[0]; part.Kind() {
			case "intersection_type":
				parts = append(parts, part.First(), part.Last())
			case "object_type":
				e.VisitChildren(part)
			default:
				e.Closure(func() { e.Base(part) })
			}
		}
	})
}

func nestedType(e *extract.Extractor, node syntax.Node) *graph.Expr {
	return e.Member(e.Visit(node.Field("module")), node.Field("name"), graph.Types)
}

func genericType(e *extract.Extractor, node syntax.Node) *graph.Expr {
	name, args := e.Visit(node.Field("name")), e.VisitEach(node.Field("type_arguments"))
	if len(args) > 0 && language.OneOf(node.Field("name").Text(), "NonNullable Omit Partial Pick Readonly Required") {
		return args[0]
	}
	if language.OneOf(node.Field("name").Text(), "Awaited Exclude Extract InstanceType Parameters ReturnType") {
		return nil // some type of the workspace, perhaps
	}
	return name.Apply(args...)
}

func predefinedType(e *extract.Extractor, node syntax.Node) *graph.Expr {
	if language.OneOf(node.Text(), "any never object unknown") {
		return nil
	}
	return extract.BuiltinType(e, node)
}

func union(e *extract.Extractor, node syntax.Node) *graph.Expr {
	return graph.Either(e.VisitEach(node)...)
}

func typeQuery(e *extract.Extractor, node syntax.Node) *graph.Expr {
	return e.Visit(node.First()).TypeOf()
}

func thisType(e *extract.Extractor, _ syntax.Node) *graph.Expr { return e.Self() }

func recordType(e *extract.Extractor, node syntax.Node) *graph.Expr {
	var fields []*graph.Expr
	e.Closure(func() {
		for member := range node.Children() {
			if member.Kind() != "property_signature" {
				e.Visit(member)
			} else if field := e.Visit(member.Field("type")); field != nil && len(fields) < maxFields {
				fields = append(fields, field.Instance().Label(member.Field("name").Text()))
			}
		}
	})
	return graph.Builtin(graph.Record, fields...)
}

func functionType(e *extract.Extractor, node syntax.Node) (itsType *graph.Expr) {
	e.Closure(func() {
		itsType = function(e, node, nil)
		e.Visit(node.Field("type"))
	})
	return itsType
}
