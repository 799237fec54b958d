package golang

import (
	"slices"
	"strconv"

	"rolekit/indexer/internal/extract"
	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/syntax"
)

const channel = "chan"

func selector(operand, field string) extract.Handler {
	return func(e *extract.Extractor, node syntax.Node) *graph.Expr {
		if of := node.Field(operand); of.Kind() != "package_identifier" {
			return e.Member(e.Visit(of), node.Field(field), graph.AnySpace|methodSpace)
		}
		return e.Member(e.Free(node.Field(operand).Text(), graph.Types), node.Field(field), graph.AnySpace)
	}
}

func call(e *extract.Extractor, node syntax.Node) *graph.Expr {
	function, arguments := node.Field("function"), node.Field("arguments")
	if name := function.Text(); (name == "new" || name == "make" || name == "append") && !e.IsLocal(name) {
		if values := e.VisitEach(arguments); len(values) > 0 {
			return values[0].Instance()
		}
		return nil
	}
	mark := e.Here()
	callee := e.Visit(function)
	if function.Kind() == "index_expression" && callee != nil {
		callee = callee.Of // F[T](), unless it is an element of a list of functions, which then is as good as called
	}
	result := e.Promote(mark, graph.Calls, callee.Apply(e.VisitEach(node.Field("type_arguments"))...).Call())
	e.Visit(arguments)
	return result
}

func conversion(e *extract.Extractor, node syntax.Node) *graph.Expr {
	mark, itsType := e.Here(), node.Field("type")
	named := e.Visit(itsType)
	if node.Kind() == "type_conversion_expression" && itsType.Kind() == "generic_type" {
		e.Visit(node.Field("operand"))
		return e.Promote(mark, graph.Calls, named.Call()) // the grammar cannot tell F[T](x) from a conversion
	}
	e.Visit(node.Field("operand"))
	return named.Instance()
}

func compositeLiteral(e *extract.Extractor, node syntax.Node) *graph.Expr {
	value := e.Visit(node.Field("type")).Instance()
	elements(e, node.Field("body"), value)
	return value
}

// elements visits the body of a literal. Whether a key is a field or a variable depends on the type, so it counts as both.
func elements(e *extract.Extractor, body syntax.Node, value *graph.Expr) {
	if !e.Descend() {
		return
	}
	defer e.Ascend()
	isCollection := value != nil && value.Op == graph.OpInstance && value.Of != nil && value.Of.Op == graph.OpBuiltin
	for element := range body.Children() {
		if key := element.Field("key").First(); key.Kind() == "identifier" && !isCollection {
			e.Member(value, key, graph.AnySpace)
			e.Mention(key, key.Text())
		} else {
			e.Visit(key)
		}
		if item := element.Field("value").Or(element).First(); item.Kind() == "literal_value" {
			elements(e, item, value.Derive(graph.ByIndex))
		} else {
			e.Visit(item)
		}
	}
}

func closure(e *extract.Extractor, node syntax.Node) {
	e.Closure(func() {
		signature(e, node)
		e.Visit(node.Field("body"))
	})
}

func unary(e *extract.Extractor, node syntax.Node) *graph.Expr {
	operand := e.Visit(node.Field("operand"))
	if node.Field("operator").Kind() == "<-" {
		return operand.Derive(graph.ByIndex)
	}
	return operand
}

// spread returns a value for each of some variables, from a list of expressions or from one call.
func spread(e *extract.Extractor, list syntax.Node, count int) []*graph.Expr {
	values := make([]*graph.Expr, count)
	if list.Kind() != "expression_list" {
		copy(values, []*graph.Expr{e.Visit(list)})
		return values
	}
	given := e.VisitEach(list)
	if copy(values, given); len(given) == 1 && count > 1 && list.First().Kind() == "call_expression" {
		for i := range values {
			values[i] = given[0].Member(strconv.Itoa(i), graph.Fields)
		}
	}
	return values
}

func declare(e *extract.Extractor, statement syntax.Node, values func(count int) []*graph.Expr) {
	names := slices.Collect(statement.Field("left").Children())
	for i, value := range values(len(names))[:len(names)] {
		if statement.Has(":=") {
			e.Bind(names[i].Text(), value)
		} else {
			e.Visit(names[i])
		}
	}
}

func shortDeclaration(e *extract.Extractor, node syntax.Node) {
	declare(e, node, func(count int) []*graph.Expr { return spread(e, node.Field("right"), count) })
}

func rangeClause(e *extract.Extractor, node syntax.Node) {
	declare(e, node, func(count int) []*graph.Expr {
		items := e.Visit(node.Field("right"))
		return append([]*graph.Expr{items.Derive(graph.ByKey), items.Derive(graph.ByIteration)}, make([]*graph.Expr, count)...)
	})
}

func typeSwitch(e *extract.Extractor, node syntax.Node) {
	defer e.CloseBlock(e.OpenBlock())
	e.Visit(node.Field("initializer"))
	value := e.Visit(node.Field("value"))
	for clause := range node.Children() {
		if clause.Role() != "" {
			continue
		}
		var types []*graph.Expr
		for itsType := range clause.Fields("type") {
			types = append(types, e.Visit(itsType).Instance())
		}
		mark := e.OpenBlock()
		if e.Bind(node.Field("alias").Text(), value); len(types) == 1 {
			e.Bind(node.Field("alias").Text(), types[0])
		}
		e.VisitExcept(clause, "type")
		e.CloseBlock(mark)
	}
}
