package typescript

import (
	"cmp"
	"strconv"
	"unicode"

	"rolekit/indexer/internal/extract"
	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/language"
	"rolekit/indexer/internal/syntax"
)

func this(e *extract.Extractor, node syntax.Node) *graph.Expr {
	if !e.IsLocal("this") {
		return nil
	}
	return e.Name(node, graph.Values)
}

func super(e *extract.Extractor, _ syntax.Node) *graph.Expr { return e.Self().Super().Instance() }

func member(e *extract.Extractor, node syntax.Node) *graph.Expr {
	if target := required(e, node); target != nil {
		return e.Use(graph.Imports, node, target)
	}
	return e.Member(e.Visit(node.Field("object")), node.Field("property"), graph.Values)
}

func call(e *extract.Extractor, node syntax.Node) *graph.Expr {
	function, arguments := node.Field("function"), node.Field("arguments")
	switch target := required(e, node); {
	case target != nil:
		e.Use(graph.Imports, node, target.Of)
		return target
	case function.Kind() == "import" && arguments.First().Kind() == "string":
		return e.Use(graph.Imports, node, e.Open(unquoted(arguments.First())))
	case function.Kind() == "super":
		e.Use(graph.Calls, node, e.Self().Super().Call())
		return e.Visit(arguments)
	case function.Kind() == "await_expression": // how the grammar reads `await f<T>()`
		return invoke(e, function.First(), node).Derive(graph.ByAwait)
	}
	return invoke(e, function, node)
}

func construct(e *extract.Extractor, node syntax.Node) *graph.Expr {
	call := invoke(e, node.Field("constructor"), node)
	if call == nil {
		return nil
	}
	return call.Of.Instance()
}

// element makes a component of the function around it, and a call of <Component>.
func element(e *extract.Extractor, node syntax.Node) {
	if outer := e.Symbol(); outer.Class == graph.Method && e.Detail().Kind == "function" && (unicode.IsUpper(rune(outer.Name[0])) || outer.Name == "default") {
		outer.Class, e.Detail().Kind = graph.Component, "component"
	}
	if name := node.Field("name"); name.Kind() == "member_expression" || name.Text() != "" && unicode.IsUpper(rune(name.Text()[0])) {
		e.Call(name, node.Field("type_arguments"), syntax.Node{})
	}
	e.VisitExcept(node, "name", "type_arguments")
}

func object(e *extract.Extractor, node syntax.Node) *graph.Expr {
	var fields []*graph.Expr
	e.Closure(func() {
		for entry := range node.Children() {
			e.Visit(entry.Field("key"))
			if value := e.Visit(entry.Field("value").Or(entry)); value != nil && len(fields) < maxFields {
				fields = append(fields, value.Label(entry.Field("key").Or(entry).Text()))
			}
		}
	})
	return graph.Builtin(graph.Record, fields...).Instance()
}

func binary(e *extract.Extractor, node syntax.Node) *graph.Expr {
	left, right := e.Visit(node.Field("left")), e.Visit(node.Field("right"))
	if operator := node.Field("operator").Kind(); operator == "??" || operator == "||" {
		return graph.Either(left, right)
	}
	return nil
}

func assertion(e *extract.Extractor, node syntax.Node) *graph.Expr {
	values := e.VisitEach(node)
	switch {
	case len(values) == 0:
		return nil
	case len(values) == 1 || node.Kind() == "satisfies_expression":
		return values[0]
	}
	return values[1].Instance()
}

func assignment(e *extract.Extractor, node syntax.Node) *graph.Expr {
	if e.AtTop() && commonExport(e, node) {
		return nil
	}
	left, value := node.Field("left"), e.Visit(node.Field("right"))
	if left.Field("object").Kind() == "this" && left.Kind() == "member_expression" && e.Symbol().Class == graph.Constructor && isJavaScript(e) {
		e.Field(extract.Definition{Name: left.Field("property").Text(), Kind: "property", Flags: graph.Public, Node: left}, value, false)
	} else if !e.Assign(left.Text(), value) {
		e.Visit(left)
	}
	return value
}

// isJavaScript tells a file whose classes need not declare their fields.
func isJavaScript(e *extract.Extractor) bool {
	return language.OneOf(e.File.Path[max(len(e.File.Path)-3, 0):], ".js jsx mjs cjs")
}

// block keeps the variables of a top-level block from being symbols.
func block(e *extract.Extractor, node syntax.Node) {
	if e.AtTop() {
		e.Closure(func() { e.VisitChildren(node) })
	} else {
		extract.Block(e, node)
	}
}

func loop(e *extract.Extractor, node syntax.Node) {
	item := e.Visit(node.Field("right")).Derive(graph.ByIteration)
	if node.Field("operator").Kind() != "of" {
		item = nil
	}
	defer e.CloseBlock(e.OpenBlock())
	bind(e, node.Field("left"), item)
	e.Visit(node.Field("body"))
}

func catch(e *extract.Extractor, node syntax.Node) {
	defer e.CloseBlock(e.OpenBlock())
	bind(e, node.Field("parameter"), nil)
	e.Visit(node.Field("body"))
}

// bind declares the variables of a pattern that takes a value apart.
func bind(e *extract.Extractor, pattern syntax.Node, value *graph.Expr) {
	if !pattern.Exists() || !e.Descend() {
		return
	}
	defer e.Ascend()
	switch pattern.Kind() {
	case "identifier", "this", "shorthand_property_identifier_pattern":
		e.Bind(pattern.Text(), value)
	case "assignment_pattern", "object_assignment_pattern":
		bind(e, pattern.Field("left"), cmp.Or(value, e.Visit(pattern.Field("right"))))
		if value != nil {
			e.Visit(pattern.Field("right"))
		}
	case "rest_pattern":
		bind(e, pattern.First(), value)
	case "object_pattern":
		for entry := range pattern.Children() {
			if entry.Kind() == "rest_pattern" {
				bind(e, entry, nil)
			} else {
				bind(e, entry.Field("value").Or(entry), e.Member(value, entry.Field("key").Or(entry.Field("left")).Or(entry), graph.Values))
			}
		}
	case "array_pattern":
		position := 0
		for entry := range pattern.All() {
			switch entry.Kind() {
			case ",":
				position++
			case "rest_pattern":
				bind(e, entry, value)
			default:
				bind(e, entry, value.Derive(strconv.Itoa(position)))
			}
		}
	}
}
