package python

import (
	"strings"

	"rolekit/indexer/internal/extract"
	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/language"
	"rolekit/indexer/internal/syntax"
)

// inertDecorators give a definition no user. Any other may register it somewhere.
const inertDecorators = "abstractmethod cache cached_property classmethod contextmanager dataclass final lru_cache overload property staticmethod wraps"

func visibility(name string) graph.Flags {
	if strings.HasPrefix(name, "__") && strings.HasSuffix(name, "__") {
		return graph.Entry | graph.Public.When(name != "__all__")
	}
	return (graph.Visible | graph.Public).When(!strings.HasPrefix(name, "_"))
}

func decorator(e *extract.Extractor, node syntax.Node) {
	if mark, value := e.Here(), node.First(); value.Kind() == "call" {
		e.Visit(value)
	} else {
		e.Promote(mark, graph.Calls, e.Visit(value).Call())
	}
	e.Annotate(node)
}

// decorated returns a definition's flags, and the last names of its decorators.
func decorated(e *extract.Extractor, node syntax.Node) (flags graph.Flags, names string) {
	flags = visibility(node.Field("name").Text())
	for _, item := range e.Attributes(node) {
		callee := item.First().Field("function").Or(item.First())
		name := callee.Field("attribute").Or(callee).Text()
		flags, names = flags|graph.Entry.When(!language.OneOf(name, inertDecorators)), names+" "+name
	}
	return flags, names
}

// body visits the statements of a function or class, after taking its docstring.
func body(e *extract.Extractor, block syntax.Node) {
	if text := block.First().First(); text.Kind() == "string" && block.First().Kind() == "expression_statement" {
		e.Detail().Doc = extract.Summary(strings.TrimLeft(text.Text(), "rRuU"))
	}
	e.VisitChildren(block)
}

// header returns where the signature of a definition ends.
func header(node syntax.Node) syntax.Node { return node.Child(":").Or(node.Field("body")) }

func function(e *extract.Extractor, node syntax.Node) {
	flags, decorators := decorated(e, node)
	name, isMethod := node.Field("name").Text(), e.Symbol().Class.HasMembers()
	d := extract.Definition{Name: name, Kind: "def", Class: graph.Method, Node: node, Body: header(node)}
	d.Flags = flags | graph.Abstract.When(language.OneOf("abstractmethod", decorators)) | graph.TestCase.When(e.Symbol().Flags.Has(graph.Test) && strings.HasPrefix(name, "test"))
	var receiver *graph.Expr
	switch {
	case !isMethod || language.OneOf("staticmethod", decorators):
	case language.OneOf("classmethod", decorators) || name == "__new__":
		receiver = e.Self()
	default:
		receiver = e.Self().Instance()
	}
	switch {
	case isMethod && name == "__init__":
		d.Class = graph.Constructor
	case strings.Contains(decorators, "property"):
		d.Kind, d.Class, d.Flags = "property", graph.Property, d.Flags|graph.Accessor
	case language.OneOf("setter", decorators) || language.OneOf("deleter", decorators):
		d.Kind, d.Class, d.Space, d.Flags = "setter", graph.Property, graph.Unseen, d.Flags|graph.Accessor
	}
	e.Overload(d, func(source string) bool {
		return strings.Contains(source, "overload\n") && (strings.HasSuffix(source, "...") || strings.HasSuffix(source, " pass"))
	}, func() {
		parameters(e, node.Field("parameters"), receiver)
		declared := node.Field("return_type")
		returned := e.Visit(declared)
		if body(e, node.Field("body")); declared.Exists() {
			e.Returns(returned)
		} else if strings.Contains(node.Field("body").Text(), "yield") {
			e.Returns(nil)
		}
	})
}

func parameters(e *extract.Extractor, list syntax.Node, receiver *graph.Expr) {
	for parameter := range list.Children() {
		e.Visit(parameter.Field("value"))
		name, declared := parameter.Field("name").Or(parameter.First()).Or(parameter), e.Accepted(parameter.Field("type"))
		switch {
		case receiver != nil:
			e.Bind(name.Text(), receiver)
		case name.Kind() != "identifier":
			e.BindLoosely(name.First().Text(), nil)
		case declared != nil:
			e.Bind(name.Text(), declared)
		default:
			e.BindLoosely(name.Text(), nil)
		}
		receiver = nil
	}
}

func class(e *extract.Extractor, node syntax.Node) {
	flags, _ := decorated(e, node)
	name, bases := node.Field("name").Text(), node.Field("superclasses")
	// Frameworks read a nested Meta or Config.
	flags |= graph.Entry.When(e.Symbol().Class.HasMembers() && language.OneOf(name, "Config Media Meta"))
	d := extract.Definition{Name: name, Kind: "class", Class: graph.Struct, Flags: flags, Node: node, Body: header(node)}
	if last := bases.Last().Field("value").Or(bases.Last()).Text(); last == "Protocol" || last == "typing.Protocol" {
		d.Class = graph.Interface
	}
	e.Define(d, func() {
		for base := range bases.Children() {
			head := base.Field("value").Or(base)
			if base.Kind() == "keyword_argument" || language.OneOf(head.Field("attribute").Or(head).Text(), "ABC Generic Protocol object") {
				e.Visit(base)
			} else {
				e.Base(head)
				e.Visit(base.Field("subscript"))
			}
		}
		body(e, node.Field("body"))
	})
}

func assignment(e *extract.Extractor, node syntax.Node) (value *graph.Expr) {
	left, declared, right := node.Field("left"), node.Field("type"), node.Field("right")
	evaluate := func() {
		if value = e.Visit(right); declared.Exists() {
			value = e.Visit(declared)
		}
	}
	switch _, isDefined := e.Defined(e.Scope, left.Text()); {
	case left.Text() == "__all__":
		listExports(e, right)
	case left.Kind() == "identifier" && e.AtTop() && !isDefined:
		kind := "variable"
		if e.Symbol().Class.HasMembers() {
			kind = "field"
		}
		e.Define(extract.Definition{Name: left.Text(), Kind: kind, Class: graph.Property, Flags: visibility(left.Text()), Node: node, Body: right}, func() {
			if evaluate(); declared.Exists() {
				e.SetType(value)
			} else {
				e.SetType(graph.Either(value))
			}
		})
	case left.Kind() == "identifier" && declared.Exists() && !e.AtTop():
		evaluate()
		e.Bind(left.Text(), value)
	default:
		evaluate()
		assign(e, left, value, declared.Exists())
	}
	return value
}

func augmentedAssignment(e *extract.Extractor, node syntax.Node) {
	if node.Field("left").Text() == "__all__" {
		listExports(e, node.Field("right"))
		return
	}
	e.VisitChildren(node)
}
