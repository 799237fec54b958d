package extract

import (
	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/syntax"
)

// Skip handles a node that holds nothing of interest.
func Skip(*Extractor, syntax.Node) *graph.Expr { return nil }

// Statement makes a Handler of a function that has no value to give.
func Statement(handle func(*Extractor, syntax.Node)) Handler {
	return func(e *Extractor, node syntax.Node) *graph.Expr {
		handle(e, node)
		return nil
	}
}

// Block handles a node whose variables end with it.
func Block(e *Extractor, node syntax.Node) *graph.Expr {
	defer e.CloseBlock(e.OpenBlock())
	e.VisitChildren(node)
	return nil
}

// Last handles a node that evaluates to its last child, such as parentheses.
func Last(e *Extractor, node syntax.Node) (result *graph.Expr) {
	for child := range node.Children() {
		result = e.Visit(child)
	}
	return result
}

// Through handles a node that evaluates to the child in a field.
func Through(role string) Handler {
	return func(e *Extractor, node syntax.Node) *graph.Expr {
		e.VisitExcept(node, role)
		return e.Visit(node.Field(role))
	}
}

// Derived handles a node that takes something out of its first child, such as an await or an index.
func Derived(way string) Handler {
	return func(e *Extractor, node syntax.Node) *graph.Expr {
		if operands := e.VisitEach(node); len(operands) > 0 {
			return operands[0].Derive(way)
		}
		return nil
	}
}

// Literal handles a value of a built-in type.
func Literal(typeName string) Handler {
	value := graph.Builtin(typeName).Instance()
	return func(e *Extractor, node syntax.Node) *graph.Expr {
		e.VisitChildren(node)
		return value
	}
}

// BuiltinType handles a keyword that is a type.
func BuiltinType(_ *Extractor, node syntax.Node) *graph.Expr { return graph.Builtin(node.Text()) }

// Container handles a built-in type whose children are its arguments.
func Container(typeName string) Handler {
	return func(e *Extractor, node syntax.Node) *graph.Expr { return graph.Builtin(typeName, e.VisitEach(node)...) }
}

// Collection handles a list of values. It has a type argument if its first few items agree on one.
func Collection(e *Extractor, node syntax.Node) *graph.Expr {
	const mostCompared = 16
	items := e.VisitEach(node)
	return graph.Builtin(graph.List, graph.Either(items[:min(len(items), mostCompared)]...)).Instance()
}

// Conditional handles `condition ? a : b`.
func Conditional(e *Extractor, node syntax.Node) *graph.Expr {
	e.Visit(node.Field("condition"))
	return graph.Either(e.Visit(node.Field("consequence")), e.Visit(node.Field("alternative")))
}

// Identifier handles a name.
func Identifier(space graph.Space) Handler {
	return func(e *Extractor, node syntax.Node) *graph.Expr { return e.Name(node, space) }
}

// salvage finds definitions among tokens that the parser could make nothing of.
func salvage(e *Extractor, node syntax.Node) *graph.Expr {
	var keyword syntax.Node
	for child := range node.All() {
		class, follows := e.reader.spec.Keywords[keyword.Text()]
		if follows && child.IsLeaf() && child.IsNamed() && IsWord(child.Text()) {
			end := len(e.Text)
			if line := e.Line(child); line < len(e.lineStarts) {
				end = e.lineStarts[line] - 1
			}
			e.add(Definition{Name: child.Text(), Kind: keyword.Text(), Class: class, Flags: graph.Visible | graph.Entry}, span{keyword.Start(), child.End()}, end)
		} else {
			e.Visit(child)
		}
		if keyword = child; !child.IsLeaf() {
			keyword = syntax.Node{}
		}
	}
	return nil
}

// IsWord reports whether text could be an identifier.
func IsWord(text string) bool {
	for i := range len(text) {
		if c := text[i]; c != '_' && c != '$' && c < 0x80 && (c|0x20 < 'a' || c|0x20 > 'z') && (i == 0 || c < '0' || c > '9') {
			return false
		}
	}
	return text != ""
}
