package golang

import (
	"slices"

	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/resolve"
)

// Implied returns the interfaces whose methods a type has.
func (rules) Implied(s *resolve.Session, owner resolve.Def) []resolve.Value {
	if owner.Symbol().Class != graph.Struct {
		return nil
	}
	return s.OnceList(resolve.Fact{Of: owner, Name: "interfaces"}, func() (implemented []resolve.Value) {
		self := resolve.Value{Kind: resolve.Type, Def: owner}
		names, tried := methodNames(s, self), map[resolve.Def]bool{}
		for i := 0; i < len(names); i++ {
			for _, def := range s.Shared(interfaceGroup+names[i], "") {
				if candidate := (resolve.Value{Kind: resolve.Type, Def: def}); !tried[def] && isSeen(def, owner) && satisfies(s, self, candidate) {
					implemented, names = append(implemented, candidate), append(names, def.Symbol().Name) // others may embed it
				}
				tried[def] = true
			}
		}
		return implemented
	})
}

// isSeen leaves out the private interfaces of other packages: a type may fit one, but that tells a reader little.
func isSeen(candidate, from resolve.Def) bool {
	return candidate.Symbol().Flags.Has(graph.Visible) && candidate.Symbol().Parent == 0 && !candidate.Symbol().Flags.Has(graph.Test) ||
		packageOf(candidate.File.File) == packageOf(from.File.File)
}

func methodNames(s *resolve.Session, of resolve.Value) (names []string) {
	for _, t := range s.Lineage(of) {
		if t.Kind == resolve.Type {
			names = append(names, s.SharedNames(methodsOf(t.Def.File.File, t.Def.Symbol().Name))...)
		}
	}
	return names
}

func satisfies(s *resolve.Session, self, wanted resolve.Value) bool {
	// What an interface from outside asks for is not known, and a list of types is no set of methods. A pointer is comparable.
	if slices.ContainsFunc(s.Lineage(wanted), func(t resolve.Value) bool {
		return t.Name != "comparable" && (t.Kind != resolve.Type || t.Def.Symbol().Class != graph.Interface)
	}) {
		return false
	}
	for _, name := range methodNames(s, wanted) {
		required, _ := s.Inherited(wanted, name, methodSpace)
		offered, _ := s.Inherited(self, name, methodSpace)
		if len(required.Named) > 0 && (offered.Kind != resolve.Function || !fits(offered.Named[0], required.Named[0])) {
			return false
		}
	}
	return true
}

// fits compares shapes, unless a type parameter may stand in one.
func fits(method, required resolve.Def) bool {
	isGeneric := len(required.Parent().Symbol().Generics) > 0
	isReachable := required.Symbol().Flags.Has(graph.Visible) || packageOf(method.File.File) == packageOf(required.File.File)
	return isReachable && (isGeneric || method.Symbol().Overload == required.Symbol().Overload)
}
