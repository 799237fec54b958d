package csharp

import (
	"cmp"
	"strings"

	"rolekit/indexer/internal/extract"
	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/language"
	"rolekit/indexer/internal/syntax"
)

const (
	testAttributes = "Fact Test TestCase TestCaseSource TestMethod Theory"
	// inertAttributes give a member no user. Any other may be how a framework finds it.
	inertAttributes = "Conditional DebuggerDisplay DebuggerStepThrough Flags MethodImpl Obsolete Pure Serializable"
)

func hasModifier(node syntax.Node, modifiers string) bool {
	for child := range node.Children() {
		if child.Kind() == "modifier" && language.OneOf(child.Text(), modifiers) {
			return true
		}
	}
	return false
}

func definition(e *extract.Extractor, node syntax.Node, kind string, class graph.Class) extract.Definition {
	d := extract.Definition{Name: extract.Spelling(node.Field("name")), Kind: kind, Class: class, Node: node}
	d.Body = node.Field("body").Or(node.Field("accessors")).Or(node.Field("value"))
	isPublic := hasModifier(node, "public protected") || e.Symbol().Class == graph.Interface || kind == "variant"
	d.Flags = graph.Visible | (graph.Public | graph.Exported).When(isPublic) | graph.Abstract.When(hasModifier(node, "abstract"))
	d.Flags |= graph.Standalone.When(!hasModifier(node, "override")) | graph.Entry.When(hasModifier(node, "override extern"))
	for child := range node.All() {
		if child.Kind() != "attribute_list" {
			d.From = d.From.Or(child)
			continue
		}
		for item := range child.Children() {
			name := item.Field("name").Field("name").Or(item.Field("name")).Text()
			d.Flags |= (graph.Test | graph.TestCase).When(language.OneOf(name, testAttributes)) | graph.Entry.When(!language.OneOf(name, inertAttributes))
		}
	}
	if specifier := node.Child("explicit_interface_specifier"); specifier.Exists() {
		d.Space, d.Flags = graph.Unseen, d.Flags|graph.Entry
	}
	return d
}

// define records a declaration, with its attributes, and with its generics in scope for inside.
func define(e *extract.Extractor, d extract.Definition, inside func()) {
	e.Define(d, func() {
		for child := range d.Node.Children() {
			if child.Kind() == "attribute_list" {
				e.Visit(child)
			}
		}
		generics(e, d.Node)
		inside()
	})
}

func attribute(e *extract.Extractor, node syntax.Node) {
	name := node.Field("name")
	if name = name.Field("name").Or(name); strings.HasSuffix(name.Text(), "Attribute") {
		e.Use(graph.References, name, e.Free(name.Text(), graph.Types))
	} else {
		e.Use(graph.References, name, e.Free(name.Text()+"Attribute", graph.Types))
	}
	e.VisitExcept(node, "name")
}

type parameter struct {
	whole, name, itsType   syntax.Node
	value                  *graph.Expr
	isOptional, isVariadic bool
}

// parameters visits the types in a list. The grammar leaves the parts of a `params` one loose among the others.
func parameters(e *extract.Extractor, list syntax.Node) (all []parameter) {
	add := func(whole, parts syntax.Node, isVariadic bool) {
		p := parameter{whole: whole, name: parts.Field("name"), itsType: parts.Field("type"), isOptional: parts.Has("="), isVariadic: isVariadic}
		mark := e.Here()
		e.AsAccepted(func() { p.value = visitType(e, p.itsType).Instance() })
		if hasModifier(parts, "this") {
			e.Promote(mark, graph.Extends, p.value)
		}
		all = append(all, p)
	}
	for child := range list.Children() {
		if child.Kind() == "parameter" {
			add(child, child, false)
		}
	}
	if list.Has("params") {
		add(list.Field("name"), list, true)
	}
	return all
}

// overload returns the parameter types, which are part of a method's identity.
func overload(list syntax.Node) string {
	var types []string
	for child := range list.Children() {
		if child.Kind() == "parameter" || child.Role() == "type" {
			passing, itsType := strings.TrimPrefix(child.Child("modifier").Text(), "this"), child
			if child.Kind() == "parameter" {
				itsType = child.Field("type")
			}
			types = append(types, passing+strings.Join(strings.Fields(itsType.Text()), ""))
		}
	}
	return "(" + strings.Join(types, ",") + ")"
}

func method(e *extract.Extractor, node syntax.Node) {
	d, list := definition(e, node, "method", graph.Method), node.Field("parameters")
	d.Overload, d.Flags = arity(node)+overload(list), d.Flags|graph.Overloadable|graph.Entry.When(d.Name == "Main")
	switch node.Kind() {
	case "constructor_declaration":
		d.Kind, d.Class, d.Space, d.Body = "constructor", graph.Constructor, graph.Unseen, node.Child("constructor_initializer").Or(d.Body)
		if hasModifier(node, "static") {
			d.Name, d.Flags = "static "+d.Name, d.Flags|graph.Entry
		}
	case "destructor_declaration":
		d.Name, d.Flags = "~"+d.Name, d.Flags|graph.Entry
	case "operator_declaration", "conversion_operator_declaration":
		d.Name, d.Kind, d.Flags = cmp.Or(node.Child("implicit").Text(), node.Child("explicit").Text(), "operator"+node.Field("operator").Text()), "operator", d.Flags|graph.Entry
		d.Overload += node.Field("type").Text()
	}
	namespace := e.File.Details[e.Symbol().Parent].Local
	define(e, d, func() {
		e.SetType(visitType(e, node.Field("returns").Or(node.Field("type"))).Instance())
		all := parameters(e, list)
		symbol := e.Symbol()
		for i, p := range all {
			if symbol.Params, symbol.Flags = append(symbol.Params, p.value), symbol.Flags|graph.Variadic.When(p.isVariadic); !p.isOptional && !p.isVariadic {
				symbol.Required = int32(i + 1)
			}
			e.Bind(extract.Spelling(p.name), p.value)
		}
		if len(all) > 0 && hasModifier(list.First(), "this") {
			symbol.Flags |= graph.Extension
			e.Share(extensionGroup+d.Name, namespace)
		}
		if initializer := node.Child("constructor_initializer"); initializer.Has("base") {
			e.Use(graph.Calls, initializer, e.Self().Super().Call(e.VisitEach(initializer.First())...))
		} else if initializer.Exists() {
			e.Use(graph.Calls, initializer, e.Self().Call(e.VisitEach(initializer.First())...))
		}
		e.Visit(node.Field("body"))
	})
}

func property(e *extract.Extractor, node syntax.Node) {
	d := definition(e, node, strings.TrimSuffix(node.Kind(), "_declaration"), graph.Property)
	if d.Kind == "indexer" {
		d.Name, d.Overload, d.Flags = "this[]", overload(node.Field("parameters")), d.Flags|graph.Entry
	}
	define(e, d, func() {
		itsType := visitType(e, node.Field("type"))
		e.SetType(itsType.Instance())
		e.Bind("value", itsType.Instance())
		for _, p := range parameters(e, node.Field("parameters")) {
			e.Bind(p.name.Text(), p.value)
		}
		for accessor := range node.Field("accessors").Children() {
			e.Visit(accessor.Field("body"))
		}
		initialValue(e, node.Field("value"), node.Field("type"))
	})
}

func fields(e *extract.Extractor, node syntax.Node) {
	declared := node.Child("variable_declaration")
	for declarator := range declared.Children() {
		if declarator.Kind() != "variable_declarator" {
			continue
		}
		d := definition(e, node, "field", graph.Property)
		if d.Name, d.Body = extract.Spelling(declarator.Field("name")), declarator.Child("="); hasModifier(node, "const") {
			d.Kind = "const"
		}
		define(e, d, func() {
			e.SetType(visitType(e, declared.Field("type")).Instance())
			initialValue(e, initializerOf(declarator), declared.Field("type"))
		})
	}
}

func enumMember(e *extract.Extractor, node syntax.Node) {
	define(e, definition(e, node, "variant", graph.Property), func() {
		e.SetType(e.Self().Instance())
		e.Visit(node.Field("value"))
	})
}
