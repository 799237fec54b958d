package python

import (
	"strconv"
	"strings"

	"rolekit/indexer/internal/extract"
	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/language"
	"rolekit/indexer/internal/syntax"
)

func attribute(e *extract.Extractor, node syntax.Node) *graph.Expr {
	return e.Member(e.Visit(node.Field("object")), node.Field("attribute"), graph.AnySpace)
}

func call(e *extract.Extractor, node syntax.Node) *graph.Expr {
	function, arguments := node.Field("function"), node.Field("arguments")
	switch name := function.Text(); {
	case name == "super":
		return e.Self().Super().Instance()
	case language.OneOf(name, "list reversed set sorted") && arguments.Kind() == "argument_list" && !e.IsLocal(name):
		if values := e.VisitEach(arguments); len(values) > 0 {
			return graph.Builtin(graph.List, values[0].Derive(graph.ByIteration)).Instance()
		}
		return graph.Builtin(graph.List).Instance()
	}
	mark := e.Here()
	result := e.Call(function, syntax.Node{}, arguments)
	if function.Kind() == "subscript" && result != nil && result.Of != nil {
		e.Promote(mark, graph.Calls, result.Of.Of.Call()) // Generic[T](), or else a table of functions, which is as good as called
	}
	if result != nil && result.Of != nil && result.Of.Op == graph.OpSelf { // cls()
		e.Use(graph.Calls, node, result)
	}
	return result
}

// stringLiteral notes a name or a dotted path in a string: Python finds much of its code that way.
func stringLiteral(e *extract.Extractor, node syntax.Node) *graph.Expr {
	text := node.Child("string_content").Text()
	e.Mention(node, text[strings.LastIndexAny(text, ".:")+1:])
	e.VisitChildren(node)
	return graph.Builtin("str").Instance()
}

func conditional(e *extract.Extractor, node syntax.Node) *graph.Expr {
	if values := e.VisitEach(node); len(values) == 3 {
		return graph.Either(values[0], values[2])
	}
	return nil
}

func either(e *extract.Extractor, node syntax.Node) *graph.Expr {
	return graph.Either(e.VisitEach(node)...)
}

func tuple(e *extract.Extractor, node syntax.Node) *graph.Expr {
	const mostKept = 10
	values := e.VisitEach(node)
	return graph.Builtin(graph.Tuple, values[:min(len(values), mostKept)]...).Instance()
}

func lambda(e *extract.Extractor, node syntax.Node) {
	e.Closure(func() {
		parameters(e, node.Field("parameters"), nil)
		e.Visit(node.Field("body"))
	})
}

func namedExpression(e *extract.Extractor, node syntax.Node) *graph.Expr {
	value := e.Visit(node.Field("value"))
	assign(e, node.Field("name"), value, false)
	return value
}

func comprehension(e *extract.Extractor, node syntax.Node) (result *graph.Expr) {
	e.Closure(func() {
		for clause := range node.Children() {
			if clause.Kind() == "for_in_clause" {
				item := e.Visit(clause.Field("right")).Derive(graph.ByIteration)
				eachTarget(e, clause.Field("left"), item, func(target syntax.Node, value *graph.Expr) { e.BindLoosely(target.Text(), value) })
			} else if clause.Role() != "body" {
				e.Visit(clause)
			}
		}
		result = graph.Builtin(graph.List, e.Visit(node.Field("body"))).Instance()
	})
	return result
}

func returnStatement(e *extract.Extractor, node syntax.Node) {
	if node.First().Exists() {
		e.Return(e.Visit(node.First()))
	}
}

func loop(e *extract.Extractor, node syntax.Node) {
	assign(e, node.Field("left"), e.Visit(node.Field("right")).Derive(graph.ByIteration), false)
	e.VisitExcept(node, "left", "right")
}

// asPattern handles `with value as name` and `except Type as name`.
func asPattern(e *extract.Extractor, node syntax.Node) {
	value := e.Visit(node.First())
	if strings.HasSuffix(strings.TrimRight(e.Text[:node.Start()], " "), "except") {
		value = value.Instance()
	} else {
		value = value.Member("__enter__", graph.Values).Call()
	}
	assign(e, node.Field("alias").First(), value, false)
}

// patternName handles a name in a `case`: a class, a constant, or a variable that it binds.
func patternName(e *extract.Extractor, node syntax.Node) {
	if node.First() == node.Last() && !strings.HasPrefix(e.Text[node.End():], "(") {
		e.BindLoosely(node.Text(), nil)
		return
	}
	value := e.Visit(node.First())
	for name := range node.Children() {
		if name != node.First() {
			value = e.Member(value, name, graph.AnySpace)
		}
	}
}

func assign(e *extract.Extractor, targets syntax.Node, value *graph.Expr, isDeclared bool) {
	eachTarget(e, targets, value, func(target syntax.Node, value *graph.Expr) {
		name := target.Text()
		index, isDefined := e.Defined(e.Scope, name)
		switch field := target.Field("attribute"); {
		case target.Kind() == "identifier" && e.AtTop() && isDefined:
			if symbol := &e.File.Symbols[index]; symbol.Class == graph.Property && symbol.Type != nil && symbol.Type.Op == graph.OpEither {
				symbol.Type = graph.Either(symbol.Type, value)
			}
		case target.Kind() == "identifier":
			if !e.Assign(name, value) {
				e.BindLoosely(name, value)
			}
		case target.Field("object").Text() == "self" && e.File.Symbols[e.Symbol().Parent].Class.HasMembers():
			e.Field(extract.Definition{Name: field.Text(), Kind: "field", Flags: visibility(field.Text()), Node: target}, value, isDeclared)
			fallthrough
		default:
			e.Visit(target)
		}
	})
}

// eachTarget takes a value apart as a pattern of targets does.
func eachTarget(e *extract.Extractor, pattern syntax.Node, value *graph.Expr, visit func(syntax.Node, *graph.Expr)) {
	if !pattern.Exists() || !e.Descend() {
		return
	}
	defer e.Ascend()
	if !language.OneOf(pattern.Kind(), "list list_pattern list_splat_pattern pattern_list tuple tuple_pattern") {
		visit(pattern, value)
		return
	}
	position := 0
	for target := range pattern.Children() {
		if target.Kind() == "list_splat_pattern" {
			value = nil
		}
		eachTarget(e, target, value.Derive(strconv.Itoa(position)), visit)
		position++
	}
}
