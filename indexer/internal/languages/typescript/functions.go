package typescript

import (
	"cmp"
	"slices"
	"strconv"

	"rolekit/indexer/internal/extract"
	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/language"
	"rolekit/indexer/internal/syntax"
)

// feedingMethods hand their callback an item of the receiver.
const feedingMethods = "every filter find findIndex findLast flatMap forEach map some sort then"

// resultVariable holds the type that the function around the walk has to return. As a keyword, it hides no other.
const resultVariable = "return"

// expecting visits an expression that has to have a type. If it is a closure, that gives its parameters theirs.
func expecting(e *extract.Extractor, node syntax.Node, expected *graph.Expr) *graph.Expr {
	e.Feed(node, expected)
	return e.Visit(node)
}

// invoke records a call or a `new`, and visits its arguments.
func invoke(e *extract.Extractor, callee, whole syntax.Node) *graph.Expr {
	call, position := e.Call(callee, whole.Field("type_arguments"), syntax.Node{}), 0
	for argument := range whole.Field("arguments").Children() {
		var expected *graph.Expr
		switch head := call.Head(); {
		case call == nil || !functionIn(argument).Exists():
		case position == 0 && head != nil && head.Op == graph.OpMember && language.OneOf(head.Name, feedingMethods):
			expected = graph.Builtin(graph.Func, nil, head.Of.Derive(graph.ByCallback))
		default:
			expected = call.Of.Expected(position)
		}
		expecting(e, argument, expected)
		position++
	}
	return call
}

func closure(e *extract.Extractor, node syntax.Node) {
	expected := e.Fed(node)
	e.Closure(func() {
		if node.Kind() != "arrow_function" {
			e.Bind("this", nil)
			e.Bind(node.Field("name").Text(), nil)
		}
		function(e, node, expected)
	})
}

// function visits the parameters and body of the function that the walk is in, and returns its declared type.
// expected is the type that it has to have where it stands, if that is known.
func function(e *extract.Extractor, node syntax.Node, expected *graph.Expr) *graph.Expr {
	generics(e, node)
	bind(e, node.Field("parameter"), expected.Derive("1"))
	params := parameters(e, node.Field("parameters"), expected)
	e.Takes(params)
	declared := node.Field("return_type")
	returned := e.Visit(declared).Instance()
	e.Bind(resultVariable, cmp.Or(returned, expected.Derive("0")))
	if body := node.Field("body"); body.Kind() == "statement_block" {
		e.VisitChildren(body)
	} else if body.Exists() {
		e.Return(expecting(e, body, e.Local(resultVariable)))
	}
	if declared.Exists() {
		e.Returns(returned)
	}
	return graph.Builtin(graph.Func, slices.Insert(slices.Clip(params), 0, returned)...)
}

// parameters declares them, and returns their declared types.
func parameters(e *extract.Extractor, list syntax.Node, expected *graph.Expr) (types []*graph.Expr) {
	for parameter := range list.Children() {
		for item := range parameter.Fields("decorator") {
			e.Visit(item.First())
		}
		pattern, declared := parameter.Field("pattern").Or(parameter), parameter.Field("type")
		value, itsType := e.Visit(parameter.Field("value")), e.Accepted(declared).Instance()
		if declared.Exists() {
			value = itsType
		} else if expected != nil && pattern.Kind() != "rest_pattern" {
			value = expected.Derive(strconv.Itoa(len(types) + 1))
		}
		if bind(e, pattern, value); pattern.Kind() != "this" {
			types = append(types, itsType)
		}
		if parameter.Has("accessibility_modifier") || parameter.Has("readonly") {
			flags := graph.Public.When(parameter.Child("accessibility_modifier").Text() != "private")
			e.Field(extract.Definition{Name: pattern.Text(), Kind: "property", Flags: flags, Node: parameter}, value, true)
		}
	}
	return types
}

func returnStatement(e *extract.Extractor, node syntax.Node) {
	if node.First().Exists() {
		e.Return(expecting(e, node.First(), e.Local(resultVariable)))
	}
}
