package resolve

import (
	"slices"

	"rolekit/indexer/internal/graph"
)

// choose returns the functions that a call reaches: one, or its variants under other build
// conditions. If it could be either of two overloads it returns none, as a wrong edge is worse than a missing one.
func (s *Session) choose(file *File, functions []Def, receiver Value, args []*graph.Expr) []Def {
	if len(functions) == 0 || areVariants(functions) && !functions[0].Symbol().Flags.Has(graph.Overloadable) {
		return functions
	}
	var best []Def
	bestFit := 0
	for _, function := range functions {
		if !function.Symbol().Flags.Has(graph.Overloadable) {
			return nil
		}
		values := s.evalEach(file, args)
		if function.Symbol().Flags.Has(graph.Extension) && receiver.Def != function.Parent() {
			values = slices.Insert(values, 0, receiver)
		}
		switch fit := s.fit(function, values); {
		case fit > bestFit:
			best, bestFit = []Def{function}, fit
		case fit == bestFit && fit > 0 && function.Parent().Symbol().Name == best[0].Parent().Symbol().Name: // else it is a base's
			best = append(best, function)
		}
	}
	if !areVariants(best) {
		return nil
	}
	return best
}

func areVariants(functions []Def) bool {
	return !slices.ContainsFunc(functions, func(other Def) bool { return other.Symbol().Overload != functions[0].Symbol().Overload })
}

// fit is 0 if a function cannot take the arguments, and grows with each one that is known to suit it.
func (s *Session) fit(function Def, args []Value) int {
	symbol := function.Symbol()
	isVariadic := symbol.Flags.Has(graph.Variadic)
	if len(args) < int(symbol.Required) || len(args) > len(symbol.Params) && !isVariadic {
		return 0
	}
	fit := 1
	for i, arg := range args[:min(len(args), len(symbol.Params))] {
		switch param := s.Eval(function.File, symbol.Params[i]); {
		case arg.TypeName() == "" || arg.TypeName() == graph.Nothing || param.TypeName() == "" || !arg.IsInstance:
		case arg.Def == param.Def && arg.Name == param.Name:
			fit += 2
		case param.Kind == Type && arg.Kind == Type && s.IsA(arg, param.Def):
			fit++
		case param.Kind == Type && arg.Kind == Foreign && !s.HasMember(param, "implicit"):
			return 0
		}
	}
	return fit
}

// IsA reports whether a type is, or derives from, another.
func (s *Session) IsA(v Value, ancestor Def) bool {
	return slices.ContainsFunc(s.Lineage(v), func(t Value) bool { return t.Def == ancestor })
}
