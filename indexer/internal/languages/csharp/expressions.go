package csharp

import (
	"cmp"

	"rolekit/indexer/internal/extract"
	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/language"
	"rolekit/indexer/internal/syntax"
)

// feedingMethods hand their lambda an item of the receiver.
const feedingMethods = `All Any Count Exists Find FindAll First FirstOrDefault ForEach GroupBy Last LastOrDefault Max Min OrderBy OrderByDescending RemoveAll
	Select SelectMany Single SingleOrDefault Sum ThenBy ToDictionary Where`

// value is Visit for a place where `this` or `base` may stand, which the grammar has as keywords.
func value(e *extract.Extractor, node syntax.Node) *graph.Expr {
	switch node.Kind() {
	case "this":
		return e.Self().Instance()
	case "base":
		return e.Self().Super().Instance()
	}
	return e.Visit(node)
}

func memberAccess(e *extract.Extractor, node syntax.Node) *graph.Expr {
	of, name := value(e, node.Field("expression").Or(node.Field("condition"))), node.Field("name").Or(node.Child("member_binding_expression").Field("name"))
	if !name.Exists() {
		e.Visit(node.Last())
		return of.Derive(graph.ByIndex)
	}
	return visitName(e, func(name syntax.Node) *graph.Expr { return e.Member(of, name, graph.Types|graph.Values) }, name, 0)
}

func argument(e *extract.Extractor, node syntax.Node) *graph.Expr {
	return value(e, node.Child("this").Or(node.Last()))
}

func invocation(e *extract.Extractor, node syntax.Node) *graph.Expr {
	function, arguments := node.Field("function"), node.Field("arguments")
	if function.Text() == "nameof" {
		e.VisitChildren(arguments)
		return graph.Builtin("string").Instance()
	}
	mark := e.Here()
	callee := e.Visit(function)
	if head := callee.Head(); head != nil && head.Op == graph.OpMember && language.OneOf(head.Name, feedingMethods) {
		e.Feed(arguments.First().Last(), head.Of.Derive(graph.ByCallback))
	}
	return e.Promote(mark, graph.Calls, callee.Call(e.VisitEach(arguments)...))
}

func creation(e *extract.Extractor, node syntax.Node) *graph.Expr {
	return create(e, node, node.Field("type"))
}

// create records `new T(…) {…}`, or `new(…)` where the type is declared elsewhere.
func create(e *extract.Extractor, node, itsType syntax.Node) *graph.Expr {
	mark := e.Here()
	created := visitType(e, itsType)
	e.Promote(mark, graph.Calls, created.Call(e.VisitEach(node.Child("argument_list"))...))
	for item := range node.Child("initializer_expression").Children() {
		if left := item.Field("left"); left.Kind() == "identifier" && item.Kind() == "assignment_expression" {
			e.Member(created.Instance(), left, graph.Values)
			item = item.Field("right")
		}
		e.Visit(item)
	}
	return created.Instance()
}

func initializerOf(declarator syntax.Node) syntax.Node {
	if !declarator.Has("=") {
		return syntax.Node{}
	}
	return declarator.Child("this").Or(declarator.Last())
}

func initialValue(e *extract.Extractor, node, declared syntax.Node) *graph.Expr {
	if node.Kind() == "implicit_object_creation_expression" {
		return create(e, node, declared)
	}
	return value(e, node)
}

func variables(e *extract.Extractor, node syntax.Node) {
	declared := visitType(e, node.Field("type")).Instance()
	for declarator := range node.Children() {
		if declarator.Kind() == "variable_declarator" {
			e.Bind(extract.Spelling(declarator.Field("name")), cmp.Or(declared, initialValue(e, initializerOf(declarator), node.Field("type"))))
			bindAll(e, declarator.Child("tuple_pattern"))
		}
	}
}

// bindAll declares the variables of a tuple, whose types are not worked out.
func bindAll(e *extract.Extractor, pattern syntax.Node) {
	for name := range pattern.Descendants() {
		if name.Role() == "name" {
			e.Bind(name.Text(), nil)
		}
	}
}

// declaration handles a variable that an argument, a pattern or a catch declares.
func declaration(e *extract.Extractor, node syntax.Node) *graph.Expr {
	declared := visitType(e, node.Field("type")).Instance()
	e.Bind(node.Field("name").Text(), declared)
	e.VisitExcept(node, "type", "name")
	return declared
}

func loop(e *extract.Extractor, node syntax.Node) {
	name, items := node.Field("left").Or(node.Field("name")), node.Field("right").Or(node.Last())
	item := cmp.Or(visitType(e, node.Field("type")).Instance(), value(e, items).Derive(graph.ByIteration))
	if node.Kind() == "foreach_statement" {
		defer e.CloseBlock(e.OpenBlock())
	}
	e.Bind(name.Text(), item)
	bindAll(e, name)
	e.Visit(node.Field("body"))
}

func lambda(e *extract.Extractor, node syntax.Node) {
	item, list := e.Fed(node), node.Field("parameters")
	e.Closure(func() {
		e.Bind(list.Text(), item)
		for _, p := range parameters(e, list) {
			e.Bind(p.name.Text(), cmp.Or(p.value, item))
			item = nil
		}
		e.VisitExcept(node, "parameters")
	})
}

func cast(typeRole string) extract.Handler {
	return func(e *extract.Extractor, node syntax.Node) *graph.Expr {
		e.VisitExcept(node, typeRole)
		return visitType(e, node.Field(typeRole)).Instance()
	}
}

func typeOf(e *extract.Extractor, node syntax.Node) { visitType(e, node.Field("type")) }

func binary(e *extract.Extractor, node syntax.Node) *graph.Expr {
	left, right := e.Visit(node.Field("left")), e.Visit(node.Field("right"))
	if node.Field("operator").Kind() == "??" {
		return cmp.Or(left, right)
	}
	return nil
}
