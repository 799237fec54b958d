package resolve

import (
	"slices"

	"rolekit/indexer/internal/graph"
)

// maxLineage bounds the supertypes that are searched for a member.
const maxLineage = 200

// Member returns what a name means in a module, a type or a value. from is where it is written.
func (s *Session) Member(from Def, of Value, name string, space graph.Space) Value {
	switch of.Kind {
	case Module, Package:
		return s.rules.InModule(s, of, name, space)
	case Missing:
		of.Kind = Foreign
	case Unknown, Function, Opaque:
		return Value{}
	}
	if of.Name == graph.Nothing {
		return Value{} // something that was not seen gives it a value
	}
	found, isOpen := s.Inherited(of, name, space)
	if !found.IsFound() && s.depth < maxDepth {
		s.depth++
		found = s.rules.Beyond(s, from, of, name, space)
		s.depth--
	}
	if found.Kind == Missing {
		found = Value{}
	} else if !found.IsFound() && isOpen {
		if found = (Value{Kind: Opaque}); !of.IsInstance && of.Kind == Foreign {
			found = Outside(name)
		}
	}
	found.IsInferred = of.IsInstance
	return found
}

// Inherited returns a member that a type or its supertypes declare. isOpen says that one of those is outside the workspace.
func (s *Session) Inherited(of Value, name string, space graph.Space) (found Value, isOpen bool) {
	if of.Kind == Type {
		if defs := s.Own(of.Def, name, space); len(defs) > 0 && !defs[0].Symbol().Flags.Has(graph.Overloadable) {
			return s.Meaning(defs, of), false
		}
	}
	for _, ancestor := range s.Lineage(of) {
		if ancestor.Kind != Type {
			isOpen = isOpen || ancestor.Kind == Foreign && of.Kind != Param
			continue
		}
		switch defs := s.Own(ancestor.Def, name, space); {
		case len(defs) == 0:
		case !found.IsFound():
			if found = s.Meaning(defs, ancestor); !defs[0].Symbol().Flags.Has(graph.Overloadable) {
				return found, false
			}
		default: // a base's overloads are still there, unless they are overridden
			found.Named = slices.Concat(found.Named, slices.DeleteFunc(defs, func(def Def) bool {
				return slices.ContainsFunc(found.Named, func(other Def) bool { return other.Symbol().Overload == def.Symbol().Overload })
			}))
		}
	}
	return found, isOpen && !found.IsFound()
}

// HasMember reports whether a type declares or inherits a name.
func (s *Session) HasMember(of Value, name string) bool {
	found, _ := s.Inherited(of, name, graph.AnySpace)
	return found.IsFound()
}

// Own returns the members of a name that a type has without inheriting them.
func (s *Session) Own(owner Def, name string, space graph.Space) []Def {
	defs := s.Children(owner, name, space)
	for _, def := range s.rules.Attached(s, owner, name) {
		if def.Symbol().Space&space != 0 {
			defs = append(defs, def)
		}
	}
	return defs
}

// Supertypes returns the bases of a type, with the arguments that it gives them, or the bounds of a parameter.
func (s *Session) Supertypes(of Value) []Value {
	if of.Kind == Param {
		return of.Args
	}
	if of.Kind != Type {
		return nil
	}
	bases := s.OnceList(Fact{of.Def, "bases"}, func() []Value { return s.evalEach(of.Def.File, of.Def.Symbol().Bases) })
	if whole := of.Def.Symbol(); whole.Flags.Has(graph.Partial) {
		bases = slices.Concat(bases, s.rules.Implied(s, of.Def))
	}
	var b bindings
	s.bindGenerics(&b, of.Def, of.Args)
	supertypes := make([]Value, len(bases))
	for i, base := range bases {
		supertypes[i] = b.apply(base).Instance()
	}
	return supertypes
}

// Lineage returns a type and its supertypes. Classes come before interfaces, and each before its own bases.
func (s *Session) Lineage(of Value) []Value {
	if of.Kind != Type || len(of.Args) > 0 {
		return s.lineage(of)
	}
	return s.OnceList(Fact{of.Def, "lineage"}, func() []Value { return s.lineage(of) })
}

func (s *Session) lineage(of Value) (all []Value) {
	var visit func(Value, int)
	visit = func(t Value, depth int) {
		if len(all) >= maxLineage || depth > maxTypeSize {
			return
		}
		// A base that is reached twice stands after all that derive from it.
		if i := slices.IndexFunc(all, func(seen Value) bool { return t.Kind == Type && seen.Def == t.Def }); i == 0 {
			return
		} else if i > 0 {
			all = append(slices.Delete(all, i, i+1), t)
			return
		}
		all = append(all, t)
		for _, base := range s.Supertypes(t) {
			visit(base, depth+1)
		}
	}
	visit(of, 0)
	rank := func(t Value) int {
		if t.Kind == Type && t.Def != of.Def && t.Def.Symbol().Class == graph.Interface {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(all, func(a, b Value) int { return rank(a) - rank(b) })
	return all
}
