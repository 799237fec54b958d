package csharp

import (
	"slices"
	"strconv"
	"strings"

	"rolekit/indexer/internal/extract"
	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/syntax"
)

// compilationUnit puts all that follows `namespace N;` into it.
func compilationUnit(e *extract.Extractor, node syntax.Node) {
	children := slices.Collect(node.All())
	for i, child := range children {
		if child.Kind() == "file_scoped_namespace_declaration" {
			defineNamespace(e, child, func() {
				e.Extend(node)
				for _, rest := range children[i+1:] {
					e.Visit(rest)
				}
			})
			return
		}
		e.Visit(child)
	}
}

func namespace(e *extract.Extractor, node syntax.Node) {
	defineNamespace(e, node, func() { e.VisitChildren(node.Field("body")) })
}

func defineNamespace(e *extract.Extractor, node syntax.Node, inside func()) {
	d := extract.Definition{Name: node.Field("name").Text(), Kind: "namespace", Class: graph.Module, Space: graph.Unseen, Flags: graph.Public | graph.Exported, Node: node, Body: node.Field("body")}
	e.Define(d, func() {
		for name := e.Detail().Local; name != ""; name = name[:max(strings.LastIndexByte(name, '.'), 0)] {
			e.Share(namespaceGroup+name, "")
		}
		inside()
	})
}

func using(e *extract.Extractor, node syntax.Node) {
	mark := e.Here()
	target := visitType(e, node.Last())
	e.File.Sites = e.File.Sites[:mark] // the steps on the way are no uses
	if e.Import(node, node.Field("name").Text(), target, graph.Visible.When(node.Has("global"))); node.Has("global") {
		e.Share(usingsGroup, "")
	}
}

func typeDeclaration(e *extract.Extractor, node syntax.Node) {
	d := definition(e, node, strings.TrimSuffix(node.Kind(), "_declaration"), graph.Struct)
	if d.Kind == "interface" {
		d.Class = graph.Interface
	}
	d.Space, d.Overload, d.Flags = graph.Types, arity(node), d.Flags|graph.Partial.When(hasModifier(node, "partial"))
	container := e.Detail().Local
	define(e, d, func() {
		e.Share(typeGroup+d.Name, container)
		for base := range node.Child("base_list").Children() {
			if mark := e.Here(); base.Kind() == "argument_list" || d.Kind == "enum" {
				e.Visit(base)
			} else {
				e.AddBase(mark, visitType(e, base.Field("type").Or(base)))
			}
		}
		for _, p := range parameters(e, node.Child("parameter_list")) {
			if d.Kind != "record" {
				e.Bind(p.name.Text(), p.value)
			} else {
				e.Field(extract.Definition{Name: p.name.Text(), Kind: "property", Flags: graph.Public | graph.Exported | graph.Entry, Node: p.whole}, p.value, true)
			}
		}
		e.VisitChildren(d.Body)
	})
}

// arity tells Task from Task<T>.
func arity(node syntax.Node) string {
	if count := len(slices.Collect(node.Child("type_parameter_list").Children())); count > 0 {
		return "`" + strconv.Itoa(count)
	}
	return ""
}

func delegate(e *extract.Extractor, node syntax.Node) {
	d, container := definition(e, node, "delegate", graph.Type), e.Detail().Local
	d.Overload = arity(node)
	define(e, d, func() {
		e.Share(typeGroup+d.Name, container)
		visitType(e, node.Field("type"))
		parameters(e, node.Field("parameters"))
	})
}

func generics(e *extract.Extractor, node syntax.Node) {
	for parameter := range node.Child("type_parameter_list").Children() {
		e.Generic(parameter.Field("name").Text())
	}
	for clause := range node.Children() {
		if clause.Kind() == "type_parameter_constraints_clause" {
			for constraint := range clause.Children() {
				if bound := visitType(e, constraint.Field("type")); bound != nil {
					e.Bound(clause.First().Text(), bound)
				}
			}
		}
	}
}

func visitType(e *extract.Extractor, node syntax.Node) *graph.Expr {
	if !node.Exists() || !e.Descend() {
		return nil
	}
	defer e.Ascend()
	switch node.Kind() {
	case "implicit_type":
		return nil
	case "predefined_type":
		return graph.Builtin(node.Text())
	case "nullable_type", "ref_type", "scoped_type", "pointer_type":
		return visitType(e, node.Field("type"))
	case "array_type":
		e.Visit(node.Field("rank"))
		return graph.Builtin(graph.List, visitType(e, node.Field("type")))
	case "tuple_type":
		for element := range node.Children() {
			visitType(e, element.Field("type"))
		}
		return nil
	}
	if node.Text() == "dynamic" {
		return nil
	}
	return visitName(e, nil, node, graph.Types)
}

func nameIn(space graph.Space) extract.Handler {
	return func(e *extract.Extractor, node syntax.Node) *graph.Expr { return visitName(e, nil, node, space) }
}

// visitName returns a name that may be qualified or generic. lookUp finds a simple one, and is e.Name for nil.
func visitName(e *extract.Extractor, lookUp func(syntax.Node) *graph.Expr, node syntax.Node, space graph.Space) *graph.Expr {
	memberOf := func(of *graph.Expr) func(syntax.Node) *graph.Expr {
		return func(name syntax.Node) *graph.Expr { return e.Member(of, name, space) }
	}
	switch node.Kind() {
	case "qualified_name":
		return visitName(e, memberOf(visitType(e, node.Field("qualifier"))), node.Field("name"), space)
	case "alias_qualified_name":
		return visitName(e, memberOf(e.Open("")), node.Field("name"), space)
	case "generic_name":
		name := visitName(e, lookUp, node.First(), space)
		var args []*graph.Expr
		for argument := range node.Last().Children() {
			args = append(args, visitType(e, argument))
		}
		return e.Retarget(name, name.Apply(args...))
	case "identifier":
		if lookUp != nil {
			return lookUp(node)
		}
		return e.Name(node, space)
	}
	e.VisitChildren(node)
	return nil
}
