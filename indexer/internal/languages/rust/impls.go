package rust

import (
	"slices"

	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/language"
	"rolekit/indexer/internal/resolve"
)

// inImpls returns a type's impl blocks for the name "", and else their members of a name.
func inImpls(s *resolve.Session, of resolve.Value, name string) (found []resolve.Def) {
	typeName := of.TypeName()
	for _, written := range append([]string{typeName}, s.SharedNames(aliasGroup+typeName)...) {
		for _, def := range s.Shared(implGroup+written, name) {
			if self := s.Self(def); self.Kind == of.Kind && self.Def == of.Def && self.TypeName() == typeName && !slices.Contains(found, def) {
				found = append(found, def)
			}
		}
	}
	// A type's own function hides a trait's.
	isFromTrait := func(def resolve.Def) bool { return len(def.Parent().Symbol().Bases) > 0 }
	if name != "" && slices.ContainsFunc(found, func(def resolve.Def) bool { return !isFromTrait(def) }) {
		return slices.DeleteFunc(found, isFromTrait)
	}
	return found
}

func (rules) Attached(s *resolve.Session, owner resolve.Def, name string) []resolve.Def {
	if owner.Symbol().Class == graph.Interface && len(s.Children(owner, name, graph.AnySpace)) > 0 {
		return nil // an impl for `dyn Trait` says nothing of the trait's own methods
	}
	return inImpls(s, resolve.Value{Kind: resolve.Type, Def: owner}, name)
}

// Beyond tries the workspace's impls for outside types, traits' default methods, the standard library, and what the receiver dereferences to.
func (rules) Beyond(s *resolve.Session, from resolve.Def, receiver resolve.Value, name string, space graph.Space) resolve.Value {
	if receiver.Kind == resolve.Type && len(receiver.Def.Symbol().Bases) > 0 && receiver.Def.Symbol().Class == graph.Struct {
		isInstance := receiver.IsInstance
		receiver = resolve.Value{Args: s.Supertypes(receiver)}.Arg(0) // a variant's enum
		receiver.IsInstance = isInstance
	}
	if space == graph.Fields && receiver.Name == graph.Tuple {
		return receiver.Field(name)
	}
	if space != graph.Fields && receiver.TypeName() != "" {
		if found := fromImpls(s, from, receiver, name, space); found.IsFound() {
			return found
		}
		if found := standard(receiver, name); found.IsFound() {
			return found
		}
	}
	if space != graph.Fields && receiver.Kind == resolve.Param {
		return fromBlanketImpl(s, from, receiver, name)
	}
	if target, ok := dereferenced(s, receiver); ok && receiver.IsInstance {
		return s.Member(from, target, name, space).Or(resolve.Value{Kind: resolve.Missing})
	}
	switch {
	case space == graph.Fields:
	case s.HasGroup(traitGroup + name):
		return resolve.Value{Kind: resolve.Missing} // a blanket impl may give it to any type
	case receiver.Kind == resolve.Type && language.OneOf(name, "cmp eq fmt hash into ne partial_cmp to_string try_into"):
		return resolve.Value{Kind: resolve.Opaque}
	}
	return resolve.Value{}
}

func fromImpls(s *resolve.Session, from resolve.Def, receiver resolve.Value, name string, space graph.Space) resolve.Value {
	if receiver.Kind == resolve.Foreign {
		found := slices.DeleteFunc(inImpls(s, receiver, name), func(def resolve.Def) bool {
			return def.Symbol().Space&space == 0 || !surelyApplies(s, from, def.Parent(), receiver)
		})
		if len(found) > 0 {
			return s.Meaning(found, receiver)
		}
	}
	if !s.HasGroup(traitGroup + name) {
		return resolve.Value{}
	}
	for _, trait := range traitsOf(s, receiver) {
		if found, _ := s.Inherited(trait, name, space); found.IsFound() && (receiver.Kind != resolve.Foreign || isDefault(s, from, trait, receiver, name)) {
			return found
		}
	}
	return fromBlanketImpl(s, from, receiver, name)
}

// fromBlanketImpl finds the method of an extension trait: one in scope that is implemented for whatever has some traits that the receiver has.
func fromBlanketImpl(s *resolve.Session, from resolve.Def, receiver resolve.Value, name string) resolve.Value {
	has := traitsOf(s, receiver)
	if receiver.Kind == resolve.Param {
		has = s.Lineage(receiver)
	}
	applies := func(block resolve.Def) bool {
		bounds := slices.DeleteFunc(slices.Clone(s.Self(block).Args), func(bound resolve.Value) bool { return bound.Kind != resolve.Type })
		return len(bounds) > 0 && !slices.ContainsFunc(bounds, func(bound resolve.Value) bool {
			return !slices.ContainsFunc(has, func(trait resolve.Value) bool { return trait.Def == bound.Def })
		})
	}
	var found []resolve.Def
	for _, method := range s.Shared(traitGroup+name, "") {
		trait := resolve.Value{Kind: resolve.Type, Def: method.Parent()}
		if slices.ContainsFunc(s.Shared(blanketGroup+trait.TypeName(), ""), applies) && isInScope(s, from, trait) {
			found = append(found, method)
		}
	}
	if len(found) != 1 {
		return resolve.Value{}
	}
	return s.Meaning(found, resolve.Value{})
}

// surelyApplies is for an impl on a type from outside, which may have a method of that name itself, or many impls of an outside trait.
// The trait must be the workspace's and in scope, and the type arguments that the impl names must be the receiver's.
func surelyApplies(s *resolve.Session, from, block resolve.Def, receiver resolve.Value) bool {
	if len(block.Symbol().Bases) == 0 {
		return true // the workspace is the standard library
	}
	for i, wanted := range s.Self(block).Args {
		if given := receiver.Arg(i); wanted.TypeName() != "" && (wanted.TypeName() != given.TypeName() || wanted.Def != given.Def) {
			return false
		}
	}
	return isInScope(s, from, s.Eval(block.File, block.Symbol().Bases[0]))
}

func isInScope(s *resolve.Session, from resolve.Def, trait resolve.Value) bool {
	return trait.Kind == resolve.Type && (s.Lookup(from, trait.TypeName(), graph.Types).Def == trait.Def || s.Lookup(from, "_", graph.Types).Def == trait.Def)
}

// isDefault reports whether an outside type has a method from a trait in scope, and no impl of its own for it.
func isDefault(s *resolve.Session, from resolve.Def, trait, receiver resolve.Value, name string) bool {
	return isInScope(s, from, trait) && len(inImpls(s, receiver, name)) == 0
}

// traitsOf returns the workspace's traits that a type implements, each once.
func traitsOf(s *resolve.Session, of resolve.Value) []resolve.Value {
	return s.OnceList(resolve.Fact{Of: of.Def, Name: "traits of " + of.TypeName()}, func() (traits []resolve.Value) {
		for _, block := range inImpls(s, of, "") {
			for _, base := range block.Symbol().Bases {
				trait := s.Eval(block.File, base)
				if trait.Kind == resolve.Type && !slices.ContainsFunc(traits, func(known resolve.Value) bool { return known.Def == trait.Def }) {
					traits = append(traits, trait)
				}
			}
		}
		return traits
	})
}

func dereferenced(s *resolve.Session, receiver resolve.Value) (target resolve.Value, ok bool) {
	switch {
	case receiver.Kind == resolve.Foreign && language.OneOf(receiver.Name, pointers):
		return receiver.Arg(0), true
	case receiver.Kind == resolve.Type:
		if defs := s.Own(receiver.Def, "Target", graph.Types); len(defs) > 0 {
			target = s.Meaning(defs, receiver).Instance()
			return target, target.Def != receiver.Def
		}
	}
	return target, false
}
