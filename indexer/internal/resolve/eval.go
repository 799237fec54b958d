package resolve

import (
	"unicode"

	"rolekit/indexer/internal/graph"
)

// maxDepth bounds a chain of declarations that each need the next.
const maxDepth = 400

// Eval returns what an expression of a file means. One that depends on itself is Unknown.
func (s *Session) Eval(file *File, e *graph.Expr) Value {
	if e == nil || s.depth >= maxDepth {
		return Value{}
	}
	if known, ok := s.values[e]; ok {
		return *known
	}
	result := new(Value)
	s.values[e] = result
	s.depth++
	*result = s.eval(file, e, e.Space)
	s.depth--
	return *result
}

func (s *Session) evalEach(file *File, exprs []*graph.Expr) []Value {
	if len(exprs) == 0 {
		return nil
	}
	values := make([]Value, len(exprs))
	for i, e := range exprs {
		values[i] = s.Eval(file, e)
	}
	return values
}

func (s *Session) eval(file *File, e *graph.Expr, space graph.Space) Value {
	from := Def{file, e.Scope}
	switch e.Op {
	case graph.OpName:
		return s.Lookup(from, e.Name, space)
	case graph.OpOpen:
		return s.Once(Fact{from, "open " + e.Name}, func() Value { return s.rules.Open(s, from, e.Name) })
	case graph.OpSymbol:
		s.note(file.key, e.Name)
		return s.Meaning([]Def{from}, Value{})
	case graph.OpSelf:
		return s.Self(from)
	case graph.OpParam:
		return Value{Kind: Param, Name: e.Name, Args: s.evalEach(file, e.Args)}
	case graph.OpBuiltin:
		return Value{Kind: Foreign, Name: e.Name, Args: s.evalEach(file, e.Args)}
	case graph.OpEither:
		return agreed(s.evalEach(file, e.Args))
	}
	switch of := s.Eval(file, e.Of); e.Op {
	case graph.OpMember:
		return s.Member(from, of, e.Name, space)
	case graph.OpApply:
		return s.apply(of, s.evalEach(file, e.Args))
	case graph.OpInstance:
		return of.Instance()
	case graph.OpTypeOf:
		of.Named, of.IsInstance = nil, false
		return of
	case graph.OpSuper:
		bases := Value{Kind: Param, Args: s.Supertypes(of)}
		if second := bases.Arg(1); second.Kind == Type && second.Def.Symbol().Class == graph.Struct {
			return bases // any of them may have the member
		}
		first := bases.Arg(0)
		first.IsInstance = false
		return first
	case graph.OpCall:
		return s.call(file, of, e)
	case graph.OpExpected:
		return s.expected(of, e.Name)
	case graph.OpDerive:
		return s.rules.Derive(s, of, e.Name)
	default:
		of.Label = e.Name
		return of
	}
}

// Meaning returns what naming some symbols gives. A member needs its receiver, for the type arguments.
func (s *Session) Meaning(defs []Def, receiver Value) (v Value) {
	if len(defs) == 0 {
		return v
	}
	def := defs[0]
	for _, other := range defs {
		if other.Symbol().Class.HasMembers() && len(other.Symbol().Generics) < len(def.Symbol().Generics) {
			def = other
		}
	}
	switch symbol := def.Symbol(); {
	case symbol.Class.IsCallable():
		v = Value{Kind: Function, Args: []Value{receiver}}
	case symbol.Flags.Has(graph.Holder):
		v = Value{Kind: Type, Def: def, IsInstance: true}
	case symbol.Class == graph.Module && symbol.Type == nil || symbol.Class == graph.Source:
		v = Value{Kind: Module, Def: def}
	case symbol.Class == graph.Module || symbol.Class == graph.Property || isAlias(symbol):
		v = s.seenFrom(def, receiver, nil)
	default:
		v = Value{Kind: Type, Def: s.rules.Whole(s, def)}
	}
	if v.Kind == Function && !def.Symbol().Class.IsCallable() {
		v = Value{} // what a variable holds may change
	}
	v.Named, v.IsOutside, v.IsInferred = defs, false, false
	return v
}

// Self returns the type that a symbol is, or belongs to, with its own parameters as its arguments.
func (s *Session) Self(def Def) Value {
	for ; def.Index != 0; def = def.Parent() {
		switch symbol := def.Symbol(); {
		case symbol.Owner != nil:
			self := s.Eval(def.File, symbol.Owner).Instance()
			self.IsInstance = false
			return self
		case symbol.Class.HasMembers() || symbol.Flags.Has(graph.Holder):
			return Value{Kind: Type, Def: s.rules.Whole(s, def), Args: s.evalEach(def.File, symbol.Generics)}
		}
	}
	return Value{}
}

// call returns the result of a call. Its Named are the symbols that are called.
func (s *Session) call(file *File, callee Value, e *graph.Expr) (result Value) {
	named := callee.Named
	switch {
	case callee.Kind == Function:
		if named = s.choose(file, named, callee.Arg(0), e.Args); len(named) > 0 {
			result = s.seenFrom(named[0], callee.Args[0], callee.Args[1:])
		}
		if len(named) > 0 && named[0].Symbol().Class == graph.Constructor {
			result = s.Self(named[0]).Instance()
		}
	case callee.Kind == Type && !callee.IsInstance:
		if result = callee.Instance(); len(named) == 0 {
			named = []Def{callee.Def}
		}
	case callee.Kind == Foreign && callee.Name == graph.Func:
		result, callee.Kind = callee.Arg(0), Unknown // any function may be behind it
	case callee.Kind == Opaque && len(callee.Args) > 0:
		result = callee.Args[0]
	case callee.Kind == Foreign && !callee.IsInstance && callee.Name != "" && unicode.IsUpper(rune(callee.Name[0])):
		result = callee.Instance() // a constructor, by every convention
	}
	result.Named, result.IsInferred = named, callee.IsInferred
	result.IsOutside = len(named) == 0 && (callee.Kind == Opaque || callee.Kind == Foreign || callee.IsOutside)
	return result
}
