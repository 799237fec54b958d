package rust

import (
	"slices"
	"strings"
	"unicode"

	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/syntax"
)

// local is a variable, and the steps that give its value. One of unknown type still hides an outer one.
type local struct {
	name  string
	steps []graph.Step
}

func valueOf(itsType graph.Type) []graph.Step {
	return []graph.Step{{Kind: graph.Value, Type: itsType}}
}

func then(steps []graph.Step, kind graph.StepKind, name string) []graph.Step {
	if len(steps) == 0 || len(steps) > maxLinks {
		steps = valueOf(graph.Type{})
	}
	return append(slices.Clip(steps), graph.Step{Kind: kind, Name: strings.TrimPrefix(name, "r#")})
}

// expression records the calls in a node, and the variables that it binds.
func (e *extractor) expression(node syntax.Node, kind string) {
	outer := len(e.locals)
	switch kind {
	case "call_expression":
		e.walkChildren(node)
		e.call(node)
		return
	case "let_declaration", "let_condition":
		e.walk(node.Field("value"))
		e.walk(node.Field("alternative"))
		steps := e.steps(node.Field("value"), 0)
		if declared := node.Field("type"); declared.Exists() {
			steps = valueOf(e.typeOf(declared, 0))
		}
		e.bind(node.Field("pattern"), steps, 0)
		return
	case "if_expression":
		e.walk(node.Field("condition"))
		e.walk(node.Field("consequence"))
		e.locals = e.locals[:outer]
		e.walk(node.Field("alternative"))
	case "for_expression":
		e.walk(node.Field("value"))
		e.bind(node.Field("pattern"), nil, 0)
		e.walk(node.Field("body"))
	case "match_expression":
		e.walk(node.Field("value"))
		matched := e.steps(node.Field("value"), 0)
		for _, arm := range node.Field("body").Children() {
			e.bind(arm.Field("pattern").First(), matched, 0)
			e.walk(arm.Field("pattern").Field("condition"))
			e.walk(arm.Field("value"))
			e.locals = e.locals[:outer]
		}
	case "closure_expression":
		e.bindParameters(node.Field("parameters"))
		e.walk(node.Field("body"))
	case "block", "while_expression":
		e.walkChildren(node)
	default:
		e.walkChildren(node)
		return
	}
	e.locals = e.locals[:outer]
}

func (e *extractor) call(node syntax.Node) {
	function := callee(node)
	steps := e.callSteps(function, 0)
	if len(steps) == 0 {
		return
	}
	line := function.Line()
	if method := function.Field("field"); method.Exists() {
		line = method.Line()
	}
	e.facts.Calls = append(e.facts.Calls, graph.Call{Caller: e.scope, Line: line, Steps: steps})
}

func callee(call syntax.Node) syntax.Node {
	function := call.Field("function")
	if function.Kind() == "generic_function" {
		return function.Field("function")
	}
	return function
}

func (e *extractor) callSteps(function syntax.Node, depth int) []graph.Step {
	if function.Kind() == "field_expression" {
		return then(e.steps(function.Field("value"), depth+1), graph.Method, function.Field("field").Text())
	}
	switch path := pathOf(function); {
	case len(path) == 1 && e.find(path[0]) >= 0: // a closure
	case len(path) > 0 && !slices.Contains(e.generics, path[0]):
		return []graph.Step{{Kind: graph.Function, Type: graph.Type{Path: path}}}
	case function.Kind() == "scoped_identifier": // T::f() or <T as Trait>::f()
		return then(nil, graph.Method, function.Field("name").Text())
	}
	return nil
}

// steps returns how an expression gets its value, or nil if that cannot be told.
func (e *extractor) steps(node syntax.Node, depth int) []graph.Step {
	if depth > maxLinks {
		return nil
	}
	switch node.Kind() {
	case "self":
		return valueOf(graph.Type{Path: graph.Path{"Self"}})
	case "identifier", "scoped_identifier":
		if i := e.find(node.Text()); i >= 0 {
			return e.locals[i].steps
		}
		if path := pathOf(node); len(path) > 0 && !slices.Contains(e.generics, path[0]) { // a constant, a unit struct or a variant
			return []graph.Step{{Kind: graph.Function, Type: graph.Type{Path: path}}}
		}
	case "struct_expression":
		return valueOf(e.typeOf(node.Field("name"), 0))
	case "call_expression":
		return e.callSteps(callee(node), depth)
	case "field_expression":
		return then(e.steps(node.Field("value"), depth+1), graph.Field, node.Field("field").Text())
	case "try_expression":
		return then(e.steps(node.First(), depth+1), graph.Unwrap, "")
	case "reference_expression":
		return e.steps(node.Field("value"), depth+1)
	case "parenthesized_expression", "await_expression":
		return e.steps(node.First(), depth+1)
	}
	return nil
}

func (e *extractor) find(name string) int {
	for i, variable := range slices.Backward(e.locals) {
		if variable.name == name {
			return i
		}
	}
	return -1
}

func (e *extractor) bindParameters(list syntax.Node) {
	for _, parameter := range list.Children() {
		if parameter.Kind() == "parameter" {
			e.bind(parameter.Field("pattern"), valueOf(e.typeOf(parameter.Field("type"), 0)), 0)
		} else {
			e.bind(parameter, nil, 0)
		}
	}
}

// bind declares the variables of a pattern that matches a value.
func (e *extractor) bind(pattern syntax.Node, steps []graph.Step, depth int) {
	children := pattern.Children()
	switch kind := pattern.Kind(); {
	case depth > maxLinks || kind == "scoped_identifier":
		return
	case kind == "identifier" || kind == "shorthand_field_identifier":
		if name := pattern.Text(); name != "" && !unicode.IsUpper(rune(name[0])) {
			e.locals = append(e.locals, local{name, steps})
		}
	case kind == "tuple_struct_pattern" && len(children) == 2 && (children[0].Text() == "Some" || children[0].Text() == "Ok"):
		steps = then(steps, graph.Unwrap, "")
	case kind != "mut_pattern" && kind != "ref_pattern" && kind != "reference_pattern":
		steps = nil
	}
	for _, child := range children {
		e.bind(child, steps, depth+1)
	}
}
