package typescript

import (
	"strings"

	"rolekit/indexer/internal/extract"
	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/language"
	"rolekit/indexer/internal/syntax"
)

func class(e *extract.Extractor, d extract.Definition, node syntax.Node) {
	d.Kind, d.Class = "class", graph.Struct
	d.Flags |= graph.Entry.When(node.Has("decorator") || d.Node.Has("decorator"))
	e.Define(d, func() {
		for item := range node.Fields("decorator") {
			e.Visit(item.First())
		}
		generics(e, node)
		for clause := range node.Child("class_heritage").Children() {
			switch mark := e.Here(); clause.Kind() {
			case "extends_clause":
				e.AddBase(mark, e.Visit(clause.Field("value")).Apply(e.VisitEach(clause.Field("type_arguments"))...))
			case "implements_clause":
				for implemented := range clause.Children() {
					e.Base(implemented)
				}
			default:
				e.Base(clause)
			}
		}
		e.Bind("this", e.Self().Instance())
		e.VisitChildren(d.Body)
	})
}

func anonymousClass(e *extract.Extractor, node syntax.Node) {
	e.Closure(func() {
		e.Bind("this", nil)
		e.VisitExcept(node, "name")
	})
}

func memberDefinition(e *extract.Extractor, node syntax.Node) extract.Definition {
	name := unquoted(node.Field("name").Or(node.Field("property")))
	isPrivate := strings.HasPrefix(name, "#") || node.Child("accessibility_modifier").Text() == "private"
	isRegistered := len(e.Attributes(node)) > 0 || node.Has("decorator") || language.OneOf(name, "then toJSON toString valueOf") || strings.HasPrefix(name, "[")
	return extract.Definition{
		Name: name, Node: node, From: afterDecorators(node), Body: node.Field("body"),
		Flags: graph.Public.When(!isPrivate) | graph.Abstract.When(node.Has("abstract")) | graph.Entry.When(isRegistered),
	}
}

func method(e *extract.Extractor, node syntax.Node) {
	if !e.AtTop() { // of an object or a type that has no name
		closure(e, node)
		return
	}
	d := memberDefinition(e, node)
	switch d.Kind, d.Class = "method", graph.Method; {
	case d.Name == "constructor":
		d.Kind, d.Class = "constructor", graph.Constructor
	case node.Has("get"):
		d.Kind, d.Class = "getter", graph.Property
	case node.Has("set"):
		if d.Kind, d.Class = "setter", graph.Property; hasGetter(e, d.Name) {
			d.Space, d.Flags = graph.Unseen, d.Flags|graph.Entry
		}
	}
	e.Overload(d, isSignature, func() {
		e.Visit(node.Field("name"))
		function(e, node, nil)
	})
}

func hasGetter(e *extract.Extractor, name string) bool {
	_, ok := e.Defined(e.Scope, name)
	return ok
}

func property(e *extract.Extractor, node syntax.Node) {
	if !e.AtTop() {
		e.VisitChildren(node)
		return
	}
	d, declared := memberDefinition(e, node), node.Field("type")
	for item := range node.Fields("decorator") {
		e.Visit(item.First())
	}
	switch d.Kind = "property"; {
	case declared.First().Kind() == "function_type" && !node.Field("value").Exists():
		d.Kind, d.Class = "method", graph.Method
		e.Define(d, func() { function(e, declared.First(), nil) })
		return
	case functionIn(node.Field("value")).Exists():
		d.Kind = "method"
	}
	defineValue(e, d, declared, node.Field("value"))
}

func hasFunctions(object syntax.Node) bool {
	for entry := range object.Children() {
		if functionIn(entry.Field("value").Or(entry)).Exists() {
			return true
		}
	}
	return false
}

// holder records the members of an object that has functions. Code that is handed the object may call any of them.
func holder(e *extract.Extractor, declared, object syntax.Node) {
	if declared.Exists() {
		e.Base(declared)
	}
	e.Bind("this", e.Self().Instance())
	for entry := range object.All() {
		d := extract.Definition{Name: unquoted(entry.Field("key").Or(entry.Field("name")).Or(entry)), Kind: "property", Flags: graph.Public | graph.Entry, Node: entry}
		value := entry.Field("value").Or(entry)
		if functionIn(value).Exists() {
			d.Kind = "method"
		}
		if language.OneOf(entry.Kind(), "pair method_definition shorthand_property_identifier") && extract.IsWord(d.Name) {
			defineValue(e, d, syntax.Node{}, value)
		} else {
			e.Closure(func() { e.Visit(entry) })
		}
	}
}
