package rust

import (
	"slices"

	"rolekit/indexer/internal/graph"
)

// namespace tells `mod parse` from `fn parse`.
type namespace int

const (
	types namespace = iota
	values
)

func (n namespace) holds(s *scope) bool {
	switch s.kind() {
	case "struct", "variant":
		return true
	case "fn", "const", "static":
		return n == values
	case "field", "macro":
		return false
	}
	return n == types
}

// resolver follows names through scopes and imports. No result means outside the workspace, or unknown.
type resolver struct {
	*crates
	members map[memberKey][]*scope // what is known, and nil for what is being looked up
}

type memberKey struct {
	in    *scope
	name  string
	space namespace
}

// member returns what a name means within one scope: its items, else its imports, else its globs.
func (r *resolver) member(in *scope, name string, space namespace) (found []*scope) {
	key := memberKey{in, name, space}
	if known, ok := r.members[key]; ok {
		return known
	}
	r.members[key] = nil // imports can form a cycle
	defer func() { r.members[key] = found }()
	for _, item := range in.names[name] {
		if space.holds(item) {
			found = append(found, item)
		}
	}
	if len(found) > 0 {
		return found
	}
	for _, path := range in.imports[name] {
		found = append(found, r.path(in, path, space)...)
	}
	if len(in.imports[name]) > 0 { // even one from outside hides the globs
		return found
	}
	for _, glob := range in.imports[""] {
		if source := r.only(r.path(in, glob, types)); source != nil && len(found) == 0 {
			found = r.member(source, name, space)
		}
	}
	return found
}

// only returns the module or type that a path names, through `mod name;` and aliases.
func (r *resolver) only(found []*scope) *scope {
	for range maxLinks {
		switch {
		case len(found) == 0:
			return nil
		case found[0].kind() == "mod" && found[0].symbol != nil && found[0].symbol.IsExternal:
			return found[0].body
		case found[0].kind() != "type":
			return found[0]
		}
		key := memberKey{in: found[0]}
		if _, isCycle := r.members[key]; isCycle {
			return nil
		}
		r.members[key] = nil
		found = r.path(found[0].parent, found[0].symbol.Type.Path, types)
		delete(r.members, key)
	}
	return nil
}

// path returns what a path means when it is written in a scope.
func (r *resolver) path(from *scope, path graph.Path, space namespace) []*scope {
	var found []*scope
	for i, name := range path {
		wanted := types
		if i == len(path)-1 {
			wanted = space
		}
		switch in := r.only(found); {
		case i == 0:
			found = r.head(from, name, wanted)
		case in == nil:
			return nil
		case name == "super":
			found = listOf(in.outerModule())
		case in.kind() == "mod":
			found = r.member(in, name, wanted)
		default:
			found = associated(in, name)
		}
	}
	return found
}

func listOf(s *scope) []*scope {
	if s == nil {
		return nil
	}
	return []*scope{s}
}

// head looks a path's first name up in the functions around it, then its module, then the crates.
func (r *resolver) head(from *scope, name string, space namespace) []*scope {
	switch name {
	case "crate":
		return listOf(from.root())
	case "self":
		return listOf(from.module())
	case "super":
		return listOf(from.outerModule())
	}
	for at := from; ; at = at.parent {
		switch kind := at.kind(); {
		case name == "Self" && kind == "impl":
			return listOf(at.body)
		case name == "Self" && slices.Contains([]string{"trait", "struct", "enum"}, kind):
			return listOf(at)
		case kind == "fn" || kind == "mod" || kind == "const":
			found := r.member(at, name, space)
			// An import hides what is further out, unless it is the one being followed: `use name;`.
			if len(found) > 0 || slices.ContainsFunc(at.imports[name], func(path graph.Path) bool { return path[0] != name }) {
				return found
			}
			if kind == "mod" {
				return listOf(r.libraries[name])
			}
		}
	}
}

// associated returns a type's function or variant: its own, else one from a trait impl, else a trait's default.
func associated(owner *scope, name string) []*scope {
	isFromTrait := func(method *scope) bool { return len(method.parent.symbol.Trait) > 0 }
	found := slices.DeleteFunc(slices.Clone(owner.names[name]), func(s *scope) bool { return s.kind() == "field" })
	if len(found) == 0 {
		found = slices.DeleteFunc(slices.Clone(owner.methods[name]), isFromTrait)
	}
	if len(found) == 0 {
		found = owner.methods[name]
	}
	if len(found) == 0 {
		for _, trait := range owner.traits {
			found = append(found, trait.names[name]...)
		}
	}
	return found
}
