package extract

import (
	"slices"

	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/syntax"
)

// maxVisible bounds the search for a variable, so that a generated function with very many stays linear.
const maxVisible = 2000

// local is a variable, a type parameter or a nested definition. One of unknown value still hides an outer name.
type local struct {
	name       string
	value      *graph.Expr
	block      int
	isDeclared bool // with a type, which no assignment changes
	space      graph.Space
}

// OpenBlock starts a block. CloseBlock takes what it returns.
func (e *Extractor) OpenBlock() int {
	e.block++
	return len(e.locals)
}

// CloseBlock forgets the block's variables.
func (e *Extractor) CloseBlock(mark int) {
	e.block--
	e.locals = e.locals[:mark]
}

// Branch visits code that may not run, and whose variables outlive it.
func (e *Extractor) Branch(node syntax.Node) {
	mark := e.OpenBlock()
	e.VisitChildren(node)
	e.block--
	for i := mark; i < len(e.locals); i++ {
		e.locals[i].block = e.block
	}
}

// Bind declares a variable whose type is fixed.
func (e *Extractor) Bind(name string, value *graph.Expr) {
	e.locals = append(e.locals, local{name: name, value: value, block: e.block, isDeclared: true, space: graph.Values})
}

// BindLoosely declares a variable that an assignment may give another type.
func (e *Extractor) BindLoosely(name string, value *graph.Expr) {
	e.locals = append(e.locals, local{name: name, value: value, block: e.block, space: graph.Values})
}

// Assign changes a variable, and reports whether there is one. After a branch it may hold the old value or the new.
func (e *Extractor) Assign(name string, value *graph.Expr) bool {
	variable := e.find(name, graph.Values)
	switch {
	case variable == nil:
		return false
	case variable.isDeclared:
	case variable.block == e.block:
		variable.value = value
	default:
		variable.value = graph.Either(variable.value, value)
	}
	return true
}

// Generic declares a type parameter of the symbol that the walk is in.
func (e *Extractor) Generic(name string) {
	param := &graph.Expr{Op: graph.OpParam, Name: name}
	e.locals = append(e.locals, local{name: name, value: param, block: e.block, isDeclared: true, space: graph.AnySpace})
	if !e.inClosure {
		e.Symbol().Generics = append(e.Symbol().Generics, param)
	}
}

// Bound says that a type parameter has the members of some types.
func (e *Extractor) Bound(name string, bounds ...*graph.Expr) {
	variable := e.find(name, graph.Types)
	if variable == nil || variable.value.Op != graph.OpParam {
		return
	}
	unbound := variable.value
	bound := graph.Build(graph.Expr{Op: graph.OpParam, Name: name, Args: slices.Concat(unbound.Args, bounds)})
	e.locals = append(e.locals, local{name: name, value: bound, block: e.block, isDeclared: true, space: graph.AnySpace})
	if i := slices.Index(e.Symbol().Generics, unbound); i >= 0 {
		e.Symbol().Generics[i] = bound
	}
}

// IsLocal reports whether a name is a variable here.
func (e *Extractor) IsLocal(name string) bool { return e.find(name, graph.Values) != nil }

// Local returns the value of a variable, or nil.
func (e *Extractor) Local(name string) *graph.Expr {
	if variable := e.find(name, graph.Values); variable != nil {
		return variable.value
	}
	return nil
}

func (e *Extractor) find(name string, space graph.Space) *local {
	for i := len(e.locals) - 1; i >= max(len(e.locals)-maxVisible, 0); i-- {
		if variable := &e.locals[i]; variable.name == name && variable.space&space != 0 {
			return variable
		}
	}
	return nil
}

// callback is a closure that is the argument of a method, and the value that the method may hand it.
type callback struct {
	closure syntax.Node
	item    *graph.Expr
}

// Feed says what is known of a closure from where it stands, such as its first parameter, for Fed to pick up.
func (e *Extractor) Feed(closure syntax.Node, item *graph.Expr) { e.callback = callback{closure, item} }

// Fed returns what Feed said of a closure.
func (e *Extractor) Fed(closure syntax.Node) *graph.Expr {
	if e.callback.closure != closure {
		return nil
	}
	return e.callback.item
}

// Closure runs inside in the block of a function that is no symbol.
func (e *Extractor) Closure(inside func()) {
	inClosure, useKind, mark := e.inClosure, e.useKind, e.OpenBlock()
	e.inClosure, e.useKind = true, graph.References
	inside()
	e.CloseBlock(mark)
	e.inClosure, e.useKind = inClosure, useKind
}

// Returns sets the declared result of the function around the walk.
func (e *Extractor) Returns(value *graph.Expr) {
	if !e.inClosure {
		e.SetType(value)
	}
}

// Takes sets the declared types of the parameters of the function around the walk.
func (e *Extractor) Takes(params []*graph.Expr) {
	if !e.inClosure {
		e.Symbol().Params = params
	}
}

// Return notes a value that the function around the walk returns.
func (e *Extractor) Return(value *graph.Expr) {
	const mostCompared = 16
	switch function := e.Symbol(); {
	case !e.InFunction() || e.inClosure:
	case function.Type == nil:
		function.Type = graph.Either(value)
	case function.Type.Op == graph.OpEither && len(function.Type.Args) < mostCompared:
		function.Type = graph.Either(append(slices.Clip(function.Type.Args), value)...)
	}
}
