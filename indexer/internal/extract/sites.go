package extract

import (
	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/syntax"
)

// Name returns the value of a variable, or records the use of any other name.
func (e *Extractor) Name(node syntax.Node, space graph.Space) *graph.Expr {
	name := Spelling(node)
	if variable := e.find(name, space); variable != nil {
		if value := variable.value; value != nil && value.Op == graph.OpSymbol && value.Name == name {
			return e.Use(e.useKind, node, value)
		}
		return variable.value
	}
	if name == "" || name == "_" {
		return nil
	}
	return e.Use(e.useKind, node, e.Free(name, space))
}

// Free returns a name that is looked up from where the walk is. It records no use.
func (e *Extractor) Free(name string, space graph.Space) *graph.Expr {
	return &graph.Expr{Op: graph.OpName, Name: name, Scope: e.Scope, Space: space}
}

// Member records the use of a name in a value, type or module.
func (e *Extractor) Member(of *graph.Expr, name syntax.Node, space graph.Space) *graph.Expr {
	if name.Text() == "" {
		return nil
	}
	member := of.Member(Spelling(name), space)
	member.Scope = e.Scope // which decides the extensions that are seen
	return e.Use(e.useKind, name, member)
}

// Spelling returns a name without the mark that lets it be a keyword.
func Spelling(node syntax.Node) string {
	switch name := node.Text(); {
	case len(name) > 2 && name[:2] == "r#":
		return name[2:]
	case len(name) > 1 && name[0] == '@':
		return name[1:]
	default:
		return name
	}
}

// Use records a site.
func (e *Extractor) Use(kind graph.EdgeKind, at syntax.Node, expr *graph.Expr) *graph.Expr {
	if expr != nil {
		e.File.Sites = append(e.File.Sites, graph.Site{Kind: kind, From: e.Scope, Line: int32(e.Line(at)), Offset: siteOffset(at, expr), Expr: expr})
	}
	return expr
}

// Mention records a word that may name any symbol, as one in a string or a macro's body does. It keeps them off the dead-code list.
func (e *Extractor) Mention(at syntax.Node, word string) {
	if len(word) < maxSignature && IsWord(word) {
		e.Use(graph.References, at, (*graph.Expr)(nil).Member(word, graph.AnySpace))
	}
}

// Mark is a point in the walk.
type Mark int

// Here returns the point that the walk is at.
func (e *Extractor) Here() Mark { return Mark(len(e.File.Sites)) }

// Promote turns the use of expr's head, if there was one since a mark, into a site of another kind for all of expr.
func (e *Extractor) Promote(since Mark, kind graph.EdgeKind, expr *graph.Expr) *graph.Expr {
	head := expr.Head()
	for i := len(e.File.Sites) - 1; i >= int(since) && head != nil; i-- {
		if site := &e.File.Sites[i]; site.Kind != graph.Calls && site.Expr.Head() == head {
			site.Kind, site.Expr = kind, expr
			break
		}
	}
	return expr
}

// Call visits a callee and its arguments, and records the call.
func (e *Extractor) Call(function, typeArguments, arguments syntax.Node) *graph.Expr {
	mark := e.Here()
	callee := e.Visit(function)
	call := e.Promote(mark, graph.Calls, callee.Apply(e.VisitEach(typeArguments)...).Call())
	e.Visit(arguments)
	return call
}

// Base visits a type that the symbol around the walk inherits from or implements.
func (e *Extractor) Base(node syntax.Node) {
	mark := e.Here()
	e.AddBase(mark, e.Visit(node))
}

// AddBase is for a base that was visited since a mark. Its names are looked up outside the type, whose members depend on it.
func (e *Extractor) AddBase(since Mark, base *graph.Expr) {
	for _, site := range e.File.Sites[since:] {
		if head := site.Expr.Head(); head != nil && head.Op == graph.OpName && head.Scope == e.Scope {
			head.Scope = e.Symbol().Parent
		}
	}
	base = e.Promote(since, graph.Inherits, base)
	e.Symbol().Bases = append(e.Symbol().Bases, base)
}

// Accepted visits the type of a parameter.
func (e *Extractor) Accepted(node syntax.Node) (accepted *graph.Expr) {
	e.AsAccepted(func() { accepted = e.Visit(node) })
	return accepted
}

// AsAccepted makes the names that visit uses the types of a parameter.
func (e *Extractor) AsAccepted(visit func()) {
	useKind := e.useKind
	if !e.inClosure {
		e.useKind = graph.Accepts
	}
	visit()
	e.useKind = useKind
}

// Retarget makes the use of a name one of that name with its type arguments, where their number decides what it means.
func (e *Extractor) Retarget(name, applied *graph.Expr) *graph.Expr {
	const mostBetween = 32
	for i := len(e.File.Sites) - 1; i >= max(len(e.File.Sites)-mostBetween, 0); i-- {
		if site := &e.File.Sites[i]; site.Expr == name {
			site.Expr = applied
		}
	}
	return applied
}

// Open returns the module that a specifier names.
func (e *Extractor) Open(specifier string) *graph.Expr {
	return &graph.Expr{Op: graph.OpOpen, Name: specifier, Scope: e.Scope}
}

// Import brings target into the scope under an alias, or all of its names for "".
func (e *Extractor) Import(at syntax.Node, alias string, target *graph.Expr, flags graph.Flags) {
	if target != nil {
		e.File.Imports = append(e.File.Imports, graph.Import{Scope: e.Scope, Alias: alias, Target: target, Flags: flags})
		if flags.Has(graph.Public) {
			e.Use(graph.Reexports, at, target)
		} else {
			e.Use(graph.Imports, at, target)
		}
	}
}
