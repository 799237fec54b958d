package typescript

import (
	"cmp"
	"strings"

	"rolekit/indexer/internal/extract"
	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/language"
	"rolekit/indexer/internal/syntax"
)

const declarationKinds = `ambient_declaration function_declaration generator_function_declaration function_signature class_declaration abstract_class_declaration
	interface_declaration type_alias_declaration enum_declaration internal_module module lexical_declaration variable_declaration`

// wrappers return the function that they are given, as far as its callers can tell.
const wrappers = "React.forwardRef React.memo React.useCallback forwardRef memo observer useCallback"

func declaration(e *extract.Extractor, node syntax.Node) { declare(e, node, node, 0) }

// declare records a declaration. whole is the export statement around it, if there is one.
func declare(e *extract.Extractor, node, whole syntax.Node, flags graph.Flags) {
	d := extract.Definition{Name: unquoted(node.Field("name")), Flags: flags, Node: whole, From: afterDecorators(whole), Body: node.Field("body")}
	switch node.Kind() {
	case "ambient_declaration":
		declare(e, node.First(), whole, flags)
	case "function_declaration", "generator_function_declaration", "function_signature":
		d.Kind, d.Class = "function", graph.Method
		e.Overload(d, isSignature, func() {
			e.Bind("this", nil)
			function(e, node, nil)
		})
	case "class_declaration", "abstract_class_declaration":
		class(e, d, node)
	case "interface_declaration":
		interfaceType(e, d, node)
	case "type_alias_declaration":
		alias(e, d, node)
	case "enum_declaration":
		enum(e, d)
	case "internal_module", "module":
		d.Kind, d.Class, d.Space = "namespace", graph.Module, graph.Types|graph.Values
		e.Define(d, func() { e.VisitChildren(d.Body) })
	case "statement_block": // of `declare global`, whose declarations add to those elsewhere
		for inner := range node.Children() {
			declare(e, inner, inner, graph.Entry)
		}
	case "lexical_declaration", "variable_declaration":
		for declarator := range node.Children() {
			if d.Node = whole; declarator != node.First() || declarator != node.Last() {
				d.Node, d.From = declarator, declarator
			}
			d.Kind = cmp.Or(node.Field("kind").Text(), "var")
			variable(e, d, declarator)
		}
	default:
		e.Visit(node)
	}
}

func isSignature(source string) bool { return !strings.HasSuffix(source, "}") }

func afterDecorators(node syntax.Node) syntax.Node {
	for child := range node.All() {
		if child.Kind() != "decorator" && !child.IsComment() {
			return child
		}
	}
	return node
}

func decorator(e *extract.Extractor, node syntax.Node) {
	mark := e.Here()
	if value := e.Visit(node.First()); value != nil && value.Op != graph.OpCall {
		e.Promote(mark, graph.Calls, value.Call())
	}
	e.Annotate(node)
}

// functionIn returns the function that an expression is, or wraps.
func functionIn(node syntax.Node) syntax.Node {
	for node.Kind() == "call_expression" && language.OneOf(node.Field("function").Text(), wrappers) {
		node = node.Field("arguments").First()
	}
	if language.OneOf(node.Kind(), "arrow_function function_expression generator_function method_definition") {
		return node
	}
	return syntax.Node{}
}

func variable(e *extract.Extractor, d extract.Definition, declarator syntax.Node) {
	pattern, declared, value := declarator.Field("name"), declarator.Field("type"), declarator.Field("value")
	isSymbol := pattern.Kind() == "identifier" && (e.AtTop() || functionIn(value).Exists())
	switch target := required(e, value); {
	case target != nil && e.AtTop():
		importRequired(e, pattern, target)
	case isSymbol:
		d.Name = pattern.Text()
		defineValue(e, d, declared, value)
	case pattern.Kind() == "identifier" && !declared.Exists() && d.Kind != "const":
		e.BindLoosely(pattern.Text(), initial(e, value))
	default:
		bind(e, pattern, typed(e, declared, value))
	}
}

// typed returns a value of the declared type, or else the initial value.
func typed(e *extract.Extractor, declared, value syntax.Node) *graph.Expr {
	if !declared.Exists() {
		return e.Visit(value)
	}
	itsType := e.Visit(declared)
	expecting(e, value, itsType)
	return itsType.Instance()
}

func initial(e *extract.Extractor, value syntax.Node) *graph.Expr {
	if !value.Exists() {
		return graph.Builtin(graph.Nothing)
	}
	return e.Visit(value)
}

// defineValue records a name for a value, as the kind of symbol that the value makes it.
func defineValue(e *extract.Extractor, d extract.Definition, declared, value syntax.Node) {
	inner := value
	for inner.Kind() == "as_expression" && inner.Has("const") || inner.Kind() == "satisfies_expression" {
		inner = inner.First()
	}
	switch body := functionIn(inner); {
	case body.Exists():
		if d.Class, d.Body = graph.Method, body.Field("body"); d.Kind != "method" {
			d.Kind = "function"
		}
		e.Define(d, func() {
			function(e, body, e.Visit(declared))
			for wrapper := inner; wrapper != body; wrapper = wrapper.Field("arguments").First() {
				e.Call(wrapper.Field("function"), wrapper.Field("type_arguments"), syntax.Node{})
				for argument := range wrapper.Field("arguments").Children() {
					if argument != wrapper.Field("arguments").First() {
						e.Visit(argument)
					}
				}
			}
		})
	case inner.Kind() == "class":
		d.Body = inner.Field("body")
		class(e, d, inner)
	case inner.Kind() == "object" && hasFunctions(inner):
		d.Class, d.Flags, d.Body = graph.Property, d.Flags|graph.Holder, inner
		e.Define(d, func() { holder(e, declared, inner) })
	default:
		d.Class, d.Body = graph.Property, value
		e.Define(d, func() { e.SetType(typed(e, declared, value)) })
	}
}

func enum(e *extract.Extractor, d extract.Definition) {
	d.Kind, d.Class = "enum", graph.Struct
	e.Define(d, func() {
		for member := range d.Body.Children() {
			variant := extract.Definition{Name: unquoted(member.Field("name").Or(member)), Kind: "variant", Class: graph.Property, Flags: graph.Public, Node: member}
			e.Define(variant, func() { e.Visit(member.Field("value")) })
		}
	})
}
