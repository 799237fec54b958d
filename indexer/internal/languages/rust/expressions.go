package rust

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"

	"rolekit/indexer/internal/extract"
	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/language"
	"rolekit/indexer/internal/syntax"
)

// feedingMethods hand their closure an item of the receiver.
const feedingMethods = `all and_then any filter filter_map find find_map flat_map for_each inspect is_ok_and is_some_and map map_or map_or_else
	max_by_key min_by_key partition position retain skip_while sort_by_key take_while try_for_each`

func member(space graph.Space) extract.Handler {
	return func(e *extract.Extractor, node syntax.Node) *graph.Expr {
		return e.Member(asValue(e.Visit(node.Field("value"))), node.Field("field"), space)
	}
}

// asValue makes a value of a path, which may name a unit struct or a variant.
func asValue(expr *graph.Expr) *graph.Expr {
	if expr != nil && (expr.Op == graph.OpName || expr.Op == graph.OpMember && expr.Space == graph.Values) {
		return expr.Instance()
	}
	return expr
}

func callee(e *extract.Extractor, node syntax.Node) *graph.Expr {
	if node.Kind() != "field_expression" {
		return e.Visit(node)
	}
	return e.Member(asValue(e.Visit(node.Field("value"))), node.Field("field"), graph.Values)
}

func genericFunction(e *extract.Extractor, node syntax.Node) *graph.Expr {
	return callee(e, node.Field("function")).Apply(typeArguments(e, node.Field("type_arguments"))...)
}

func call(e *extract.Extractor, node syntax.Node) *graph.Expr {
	mark, arguments := e.Here(), node.Field("arguments")
	function := callee(e, node.Field("function"))
	result := e.Promote(mark, graph.Calls, function.Call())
	if function != nil && function.Op == graph.OpSelf {
		e.Use(graph.Calls, node, result)
	}
	if head := function.Head(); head != nil && head.Op == graph.OpMember && language.OneOf(head.Name, feedingMethods) {
		e.Feed(arguments.Last(), head.Of.Derive(graph.ByCallback))
	}
	var first *graph.Expr
	for argument := range arguments.All() {
		if value := e.Visit(argument); argument == arguments.First() {
			first = value
		}
	}
	return cmp.Or(wrapped(function, first), result)
}

// wrapped returns the value of Some(x), Box::new(x) and their like, which need the argument's type.
func wrapped(function, argument *graph.Expr) *graph.Expr {
	switch {
	case function == nil || argument == nil:
	case function.Op == graph.OpName && (function.Name == "Some" || function.Name == "Ok"):
		return graph.Builtin("Option", argument).Instance()
	case function.Op != graph.OpMember || !language.OneOf(function.Of.HeadName(), pointers+" "+cells) || function.Of.Op == graph.OpCall:
	case function.Name == "new" || function.Name == "pin":
		return function.Of.Head().Apply(asValue(argument)).Instance()
	case function.Name == "clone":
		return argument
	}
	return nil
}

func structLiteral(e *extract.Extractor, node syntax.Node) *graph.Expr {
	value := e.Visit(node.Field("name")).Instance()
	for initializer := range node.Field("body").Children() {
		if initializer.Kind() != "base_field_initializer" && initializer.Kind() != "attribute_item" {
			e.Member(value, initializer.Field("field").Or(initializer.First()), graph.Fields)
		}
		e.Visit(initializer)
	}
	return value
}

func index(e *extract.Extractor, node syntax.Node) *graph.Expr {
	if node.Last().Kind() == "range_expression" {
		e.Visit(node.Last())
		return e.Visit(node.First())
	}
	return extract.Derived(graph.ByIndex)(e, node)
}

// byDereference is a way of graph.OpDerive.
const byDereference = "**"

// unary takes one star for that of a reference, which types here leave out, and a second for that of Deref.
func unary(e *extract.Extractor, node syntax.Node) *graph.Expr {
	operand := extract.Last(e, node)
	if strings.HasPrefix(node.Text(), byDereference) {
		return operand.Derive(byDereference)
	}
	return operand
}

func cast(e *extract.Extractor, node syntax.Node) *graph.Expr {
	e.Visit(node.Field("value"))
	return e.Visit(node.Field("type")).Instance()
}

func tuple(e *extract.Extractor, node syntax.Node) *graph.Expr {
	return graph.Builtin(graph.Tuple, e.VisitEach(node)...).Instance()
}

func block(e *extract.Extractor, node syntax.Node) (last *graph.Expr) {
	defer e.CloseBlock(e.OpenBlock())
	for child := range node.All() {
		if value := e.Visit(child); child.IsNamed() && !child.IsComment() {
			last = value
		}
	}
	return last
}

func closure(e *extract.Extractor, node syntax.Node) {
	item := e.Fed(node)
	e.Closure(func() {
		parameters(e, node.Field("parameters"), item)
		e.VisitExcept(node, "parameters")
	})
}

func let(e *extract.Extractor, node syntax.Node) {
	value := asValue(e.Visit(node.Field("value")))
	e.Visit(node.Field("alternative"))
	bind(e, node.Field("pattern"), cmp.Or(e.Visit(node.Field("type")).Instance(), value))
}

// conditional gives the value of the first branch: the others have the same type.
func conditional(e *extract.Extractor, node syntax.Node) *graph.Expr {
	mark := e.OpenBlock()
	e.Visit(node.Field("condition"))
	value := e.Visit(node.Field("consequence").Or(node.Field("body")))
	e.CloseBlock(mark)
	e.Visit(node.Field("alternative"))
	return value
}

func loop(e *extract.Extractor, node syntax.Node) {
	items := e.Visit(node.Field("value"))
	defer e.CloseBlock(e.OpenBlock())
	bind(e, node.Field("pattern"), items.Derive(graph.ByIteration))
	e.Visit(node.Field("body"))
}

func match(e *extract.Extractor, node syntax.Node) (result *graph.Expr) {
	value := e.Visit(node.Field("value"))
	for arm := range node.Field("body").Children() {
		mark := e.OpenBlock()
		if pattern := arm.Field("pattern"); pattern.First().Role() != "condition" {
			bind(e, pattern.First(), value)
		}
		e.Visit(arm.Field("pattern").Field("condition"))
		result = cmp.Or(result, e.Visit(arm.Field("value")))
		e.CloseBlock(mark)
	}
	return result
}

// bind declares the variables of a pattern that matches a value.
func bind(e *extract.Extractor, pattern syntax.Node, value *graph.Expr) {
	if !pattern.Exists() || !e.Descend() {
		return
	}
	defer e.Ascend()
	switch name := extract.Spelling(pattern); pattern.Kind() {
	case "identifier", "shorthand_field_identifier":
		if name != "" && unicode.IsUpper(rune(name[0])) {
			e.Visit(pattern) // a constant or a variant
		} else {
			e.Bind(name, value)
		}
	case "scoped_identifier", "macro_invocation":
		e.Visit(pattern)
	case "struct_pattern":
		owner := e.Visit(pattern.Field("type")).Instance()
		for field := range pattern.Children() {
			if field.Kind() == "field_pattern" {
				bind(e, field.Field("pattern").Or(field.Field("name")), e.Member(owner, field.Field("name"), graph.Fields))
			}
		}
	case "tuple_struct_pattern":
		if head := pattern.Field("type"); head.Text() == "Some" || head.Text() == "Ok" {
			bind(e, pattern.Last(), value.Derive(graph.ByUnwrap))
		} else {
			bindPositions(e, pattern, e.Visit(head).Instance())
		}
	case "tuple_pattern":
		bindPositions(e, pattern, value)
	case "slice_pattern":
		value = nil
		fallthrough
	default:
		for child := range pattern.Children() {
			bind(e, child, value)
		}
	}
}

func bindPositions(e *extract.Extractor, pattern syntax.Node, value *graph.Expr) {
	position := 0
	for child := range pattern.All() {
		switch {
		case child.Kind() == ",":
			position++
		case child.Kind() == "remaining_field_pattern":
			value = nil
		case child.IsNamed() && child.Role() != "type":
			bind(e, child, value.Member(strconv.Itoa(position), graph.Fields))
		}
	}
}
