package resolve

import (
	"strconv"

	"rolekit/indexer/internal/graph"
)

// maxTypeSize bounds the work on one type, which substitution could otherwise double again and again.
const maxTypeSize = 64

// bindings give type parameters their arguments.
type bindings []binding

type binding struct {
	name  string
	value Value
}

// bind matches a declared type, such as Foo<T>, with an actual one.
func (b *bindings) bind(pattern, actual Value) {
	switch {
	case len(*b) >= maxTypeSize:
	case pattern.Kind == Param:
		if actual.Kind == Unknown {
			// With no argument, all that is known of it are its bounds.
			actual = Value{Kind: Param, Args: pattern.Args}
		}
		*b = append(*b, binding{pattern.Name, actual})
	default:
		for i, arg := range pattern.Args {
			b.bind(arg, actual.Arg(i))
		}
	}
}

// bindGenerics matches a symbol's own type parameters with arguments.
func (s *Session) bindGenerics(b *bindings, def Def, args []Value) {
	for i, param := range def.Symbol().Generics {
		b.bind(s.Eval(def.File, param), Value{Args: args}.Arg(i))
	}
}

func (b bindings) apply(v Value) Value {
	budget := maxTypeSize
	return b.substitute(v, &budget)
}

func (b bindings) substitute(v Value, budget *int) Value {
	if len(b) == 0 || v.Kind == Function {
		return v
	}
	if *budget--; *budget < 0 {
		return Value{}
	}
	if v.Kind == Param {
		for _, bound := range b {
			if bound.name == v.Name {
				result := bound.value
				result.Named, result.Label, result.IsInstance = v.Named, v.Label, v.IsInstance
				return result
			}
		}
	}
	if args := v.Args; len(args) > 0 {
		v.Args = make([]Value, len(args))
		for i, arg := range args {
			v.Args[i] = b.substitute(arg, budget)
		}
	}
	return v
}

// seenFrom returns a member's declared type as it is for a receiver, and for the member's own type arguments.
func (s *Session) seenFrom(member Def, receiver Value, args []Value) Value {
	return s.specialised(s.Eval(member.File, member.Symbol().Type), member, receiver, args)
}

// expected returns the type of a parameter of a function, or of a class's constructor.
func (s *Session) expected(callee Value, position string) Value {
	functions, receiver, args := callee.Named, callee, []Value(nil)
	switch {
	case callee.Kind == Function:
		receiver, args = callee.Args[0], callee.Args[1:]
	case callee.Kind == Type && !callee.IsInstance:
		functions = s.rules.Constructors(s, callee)
	default:
		return Value{}
	}
	i, _ := strconv.Atoi(position)
	if len(functions) != 1 || i >= len(functions[0].Symbol().Params) {
		return Value{}
	}
	return s.specialised(s.Eval(functions[0].File, functions[0].Symbol().Params[i]), functions[0], receiver, args)
}

// specialised gives the type parameters in a part of a member's declaration their arguments.
func (s *Session) specialised(declared Value, member Def, receiver Value, args []Value) Value {
	if declared.Kind != Param && len(declared.Args) == 0 {
		return declared
	}
	var b bindings
	if receiver.Kind != Unknown {
		b.bind(s.Self(member), receiver)
	}
	s.bindGenerics(&b, member, args)
	return b.apply(declared)
}

// apply gives a type, an alias or a function its type arguments.
func (s *Session) apply(v Value, args []Value) Value {
	switch {
	case len(v.Named) > 1 && v.Kind != Function:
		// C# tells Task from Task<T> by the number of arguments.
		for _, def := range v.Named {
			if len(def.Symbol().Generics) == len(args) {
				return s.apply(s.Meaning([]Def{def}, Value{}), args)
			}
		}
	case v.Kind == Function:
		v.Args = append(v.Args[:1:1], args...)
	case len(v.Named) == 1 && isAlias(v.Named[0].Symbol()):
		named := v.Named
		v = s.seenFrom(named[0], Value{}, args)
		v.Named = named
	case v.Kind == Type || v.Kind == Foreign || v.Kind == Missing:
		v.Args = args
	case v.Kind == Opaque:
		v.Args = nil
	}
	return v
}

func isAlias(symbol *graph.Symbol) bool { return symbol.Class == graph.Type && symbol.Type != nil }
