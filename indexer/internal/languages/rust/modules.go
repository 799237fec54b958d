package rust

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"

	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/language"
	"rolekit/indexer/internal/resolve"
)

// maxModuleDepth ends a cycle of #[path] attributes.
const maxModuleDepth = 64

const prelude = `AsMut AsRef Box Clone Copy Default DoubleEndedIterator Drop Eq Err ExactSizeIterator Extend Fn FnMut FnOnce From FromIterator Future
	Into IntoIterator Iterator None Ok Option Ord PartialEq PartialOrd Result Send Sized Some String Sync ToOwned ToString TryFrom TryInto Unpin Vec
	drop size_of size_of_val align_of`

type rules struct{ resolve.Defaults }

// declaration returns the `mod name;` whose body a file is. That of a crate's root has no File.
func declaration(s *resolve.Session, file *resolve.File) resolve.Def {
	return s.Once(resolve.Fact{Of: file.Top(), Name: "declaration"}, func() (found resolve.Value) {
		for _, def := range s.Shared(modGroup+file.Path, "") {
			isOwner := language.OneOf(path.Base(def.File.Path), "lib.rs main.rs mod.rs")
			if (found.Def.File == nil || isOwner && !language.OneOf(path.Base(found.Def.File.Path), "lib.rs main.rs mod.rs")) && s.Eval(def.File, def.Symbol().Type).Def.File == file {
				found.Def = def
			}
		}
		return found
	}).Def
}

// moduleOf returns the module that a symbol is, or is in.
func moduleOf(def resolve.Def) resolve.Def {
	for def.Index != 0 && def.Symbol().Class != graph.Module {
		def = def.Parent()
	}
	return def
}

// outer returns what `super` means in a module, and the module's name there.
func outer(s *resolve.Session, module resolve.Def) (_ resolve.Def, name string, ok bool) {
	if module.Index == 0 {
		if module = declaration(s, module.File); module.File == nil {
			return module, "", false
		}
	}
	return moduleOf(module.Parent()), module.Symbol().Name, true
}

// root returns the root file of a module's crate, and the names that lead from there.
func root(s *resolve.Session, module resolve.Def) (_ *resolve.File, names []string) {
	for range maxModuleDepth {
		next, name, ok := outer(s, module)
		if !ok {
			break
		}
		module, names = next, slices.Insert(names, 0, name)
	}
	return module.File, names
}

func library(s *resolve.Session, manifest *resolve.File) *resolve.File {
	if manifest == nil {
		return nil
	}
	dir := path.Dir(manifest.Path)
	return cmp.Or(s.File(path.Join(dir, cmp.Or(manifest.Manifest.Get("lib", "path"), "src/lib.rs"))), s.File(path.Join(dir, "lib.rs")))
}

func (rules) Place(s *resolve.Session, file *resolve.File) (string, *resolve.File) {
	top, names := root(s, file.Top())
	crate := strings.TrimSuffix(path.Base(top.Path), ".rs")
	if manifest := s.Above(path.Dir(top.Path), "Cargo.toml"); library(s, manifest) == top {
		crate = cmp.Or(manifest.Manifest.Name, crate)
	}
	return strings.Join(slices.Insert(names, 0, crate), "::"), s.Above(path.Dir(file.Path), "Cargo.toml")
}

// crate finds another crate: by the path that a manifest above gives it, else by its name.
func crate(s *resolve.Session, from *resolve.File, name string) resolve.Value {
	return s.Once(resolve.Fact{Of: from.Top(), Name: externPrefix + name}, func() resolve.Value {
		own, actual := s.Above(path.Dir(from.Path), "Cargo.toml"), name
		for manifest := own; manifest != nil; {
			dir := path.Dir(manifest.Path)
			if relative := manifest.Manifest.Get("path", name); relative != "" {
				if found := library(s, s.File(path.Join(dir, relative, "Cargo.toml"))); found != nil {
					return resolve.ModuleOf(found)
				}
			}
			if actual = cmp.Or(manifest.Manifest.Get("package", name), actual); dir == "." {
				break
			}
			manifest = s.Above(path.Dir(dir), "Cargo.toml")
		}
		if manifests := s.Shared(crateGroup+actual, ""); len(manifests) > 0 {
			return resolve.ModuleOf(library(s, resolve.Nearest(manifests, from.Path).File))
		}
		return resolve.Outside(name)
	})
}

func (r rules) Open(s *resolve.Session, from resolve.Def, specifier string) resolve.Value {
	here := resolve.Value{Kind: resolve.Module, Def: moduleOf(from), Named: []resolve.Def{moduleOf(from)}}
	if paths, ok := strings.CutPrefix(specifier, filesPrefix); ok {
		for candidate := range strings.SplitSeq(paths, "\n") {
			if file := s.File(candidate); file != nil {
				return resolve.ModuleOf(file)
			}
		}
		return resolve.Value{}
	}
	switch specifier {
	case "self":
		return here
	case "super":
		return r.InModule(s, here, "super", graph.Types)
	case "crate", externPrefix + "self":
		top, _ := root(s, here.Def)
		return resolve.ModuleOf(top)
	}
	return crate(s, from.File, strings.TrimPrefix(specifier, externPrefix))
}

func (rules) InModule(s *resolve.Session, module resolve.Value, name string, space graph.Space) resolve.Value {
	if name == "super" {
		if above, _, ok := outer(s, module.Def); ok {
			return resolve.Value{Kind: resolve.Module, Def: above, Named: []resolve.Def{above}}
		}
	}
	found := s.Within(module.Def, name, space, false)
	if !found.IsFound() && space&graph.Macros != 0 {
		return macro(s, module.Def.File, name)
	}
	return found
}

// Lookup searches the functions around a name and then its module. It does not see further out.
func (rules) Lookup(s *resolve.Session, from resolve.Def, name string, space graph.Space) resolve.Value {
	for at, module := from, moduleOf(from); ; at = at.Parent() {
		if !at.Symbol().Class.HasMembers() {
			if found := s.Within(at, name, space, false); found.IsFound() {
				return found
			}
		}
		if at == module {
			break
		}
	}
	if space&graph.Macros != 0 {
		if found := macro(s, from.File, name); !found.IsFound() && space == graph.Macros && s.HasGroup(macroGroup+name) {
			return resolve.Value{} // it may be any of several
		} else if found.IsFound() || space == graph.Macros {
			return found.Or(resolve.Outside(name))
		}
	}
	switch {
	case language.OneOf(name, prelude):
		return fromPrelude(s, from.File, name, space)
	case space&graph.Types != 0 && name != "" && !unicode.IsUpper(rune(name[0])) && space != graph.Types|graph.Values:
		return crate(s, from.File, name)
	}
	return resolve.Value{Kind: resolve.Missing, Name: name}
}

// fromPrelude leads into the standard library, if that is the workspace.
func fromPrelude(s *resolve.Session, from *resolve.File, name string, space graph.Space) resolve.Value {
	for _, library := range []string{"core", "std"} {
		if module := crate(s, from, library); module.Kind == resolve.Module {
			v1 := s.Member(from.Top(), s.Member(from.Top(), module, "prelude", graph.Types), "v1", graph.Types)
			if found := s.Member(from.Top(), v1, name, space); found.IsFound() {
				return found
			}
		}
	}
	return resolve.Outside(name)
}

// macro returns the macro of a name in the same file, else the only one in the crate, else the only exported one.
func macro(s *resolve.Session, from *resolve.File, name string) resolve.Value {
	all := s.Shared(macroGroup+name, "")
	if len(all) == 0 {
		return resolve.Value{}
	}
	project := s.Above(path.Dir(from.Path), "Cargo.toml")
	for _, isSeen := range []func(resolve.Def) bool{
		func(def resolve.Def) bool { return def.File == from },
		func(def resolve.Def) bool { return s.Above(path.Dir(def.File.Path), "Cargo.toml") == project },
		func(def resolve.Def) bool { return def.Symbol().Flags.Has(graph.Public) },
	} {
		if seen := slices.DeleteFunc(slices.Clone(all), func(def resolve.Def) bool { return !isSeen(def) }); len(seen) > 0 {
			if !areMacroVariants(seen) {
				break
			}
			return s.Meaning(seen, resolve.Value{})
		}
	}
	return resolve.Value{}
}

// areMacroVariants reports whether macros of one name stand side by side, as they do under #[cfg].
func areMacroVariants(defs []resolve.Def) bool {
	return !slices.ContainsFunc(defs, func(def resolve.Def) bool { return def.Parent() != defs[0].Parent() })
}
