package csharp

import (
	"path"
	"slices"
	"strings"

	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/resolve"
)

// maxProjects bounds the projects that one can see.
const maxProjects = 500

type rules struct{}

func shareProject(file *graph.File) []graph.Share {
	return []graph.Share{{Group: projectGroup + path.Dir(file.Path)}}
}

// projectOf returns the nearest project file above a file. Its File is nil if there is none.
func projectOf(s *resolve.Session, file *resolve.File) resolve.Def {
	return s.Once(resolve.Fact{Of: file.Top(), Name: "project"}, func() resolve.Value {
		for dir := path.Dir(file.Path); ; dir = path.Dir(dir) {
			if projects := s.Shared(projectGroup+dir, ""); len(projects) > 0 {
				return resolve.Value{Def: projects[0]}
			}
			if dir == "." {
				return resolve.Value{}
			}
		}
	}).Def
}

func (rules) Place(s *resolve.Session, file *resolve.File) (string, *resolve.File) {
	return "", projectOf(s, file).File
}

// referenced returns a project and all that it refers to, the nearest first.
func referenced(s *resolve.Session, project resolve.Def) []resolve.Value {
	return s.OnceList(resolve.Fact{Of: project, Name: "references"}, func() []resolve.Value {
		seen := []resolve.Value{{Def: project}}
		for i := 0; i < len(seen) && i < maxProjects && project.File != nil; i++ {
			for _, reference := range seen[i].Def.File.Manifest.Table("references") {
				other := s.File(path.Join(path.Dir(seen[i].Def.File.Path), reference.Value))
				if other != nil && !slices.ContainsFunc(seen, func(v resolve.Value) bool { return v.Def.File == other }) {
					seen = append(seen, resolve.Value{Def: other.Top()})
				}
			}
		}
		return seen
	})
}

// inSight narrows declarations that several projects have to those of the nearest that the file being resolved can see.
// One that only a single project has is taken as it is: references can come from files that are not read.
func inSight(s *resolve.Session, defs []resolve.Def) []resolve.Def {
	in := func(project resolve.Def) []resolve.Def {
		return slices.DeleteFunc(slices.Clone(defs), func(def resolve.Def) bool { return projectOf(s, def.File) != project })
	}
	if len(defs) < 2 || len(in(projectOf(s, defs[0].File))) == len(defs) {
		return defs
	}
	for _, project := range referenced(s, projectOf(s, s.Subject)) {
		if found := in(project.Def); len(found) > 0 {
			return found
		}
	}
	return nil
}

func join(outer, name string) string { return strings.TrimPrefix(outer+"."+name, ".") }

// qualified returns the full name of a namespace or a type.
func qualified(def resolve.Def) string {
	if def.Index == 0 {
		return ""
	}
	return join(qualified(def.Parent()), def.Symbol().Name)
}

func (rules) Open(*resolve.Session, resolve.Def, string) resolve.Value {
	return resolve.Value{Kind: resolve.Package} // global::
}

func (rules) InModule(s *resolve.Session, namespace resolve.Value, name string, _ graph.Space) resolve.Value {
	if types := inSight(s, s.Shared(typeGroup+name, namespace.Name)); len(types) > 0 {
		return s.Meaning(types, resolve.Value{})
	}
	if inner := join(namespace.Name, name); s.HasGroup(namespaceGroup + inner) {
		return resolve.Value{Kind: resolve.Package, Name: inner}
	}
	return resolve.Value{Kind: resolve.Missing, Name: name} // a namespace may have more in other assemblies
}

// enclosing returns the namespaces that a declaration opens, the innermost first: A.B and A for `namespace A.B`.
func enclosing(scope resolve.Def) (names []string) {
	if scope.Index == 0 {
		return []string{""}
	}
	for name, outer := qualified(scope), qualified(scope.Parent()); len(name) > len(outer); name = name[:max(strings.LastIndexByte(name, '.'), 0)] {
		names = append(names, name)
	}
	return names
}

func (r rules) Lookup(s *resolve.Session, from resolve.Def, name string, space graph.Space) resolve.Value {
	for at := from; ; at = at.Parent() {
		var found resolve.Value
		switch class := at.Symbol().Class; {
		case class.HasMembers():
			found, _ = s.Inherited(s.Self(at), name, space)
		case class == graph.Module || at.Index == 0:
			for _, namespace := range enclosing(at) {
				if found = r.InModule(s, resolve.Value{Name: namespace}, name, space); found.IsFound() {
					return found
				}
			}
			fallthrough
		default:
			found = s.Within(at, name, space, false)
		}
		if found.IsFound() {
			return found
		}
		if at.Index == 0 {
			break
		}
	}
	for _, file := range globalUsingFiles(s, from.File) {
		if found := s.Within(file.Def, name, space, true); found.IsFound() {
			return found
		}
	}
	for _, namespace := range projectUsings(s, from.File) {
		if found := r.InModule(s, resolve.Value{Name: namespace}, name, space); len(found.Named) > 0 {
			return found
		}
	}
	return resolve.Value{Kind: resolve.Missing, Name: name}
}

func globalUsingFiles(s *resolve.Session, from *resolve.File) []resolve.Value {
	return s.OnceList(resolve.Fact{Of: from.Top(), Name: "global usings"}, func() (files []resolve.Value) {
		for _, def := range slices.Compact(slices.Clone(s.Shared(usingsGroup, ""))) {
			if projectOf(s, def.File) == projectOf(s, from) {
				files = append(files, resolve.Value{Def: def})
			}
		}
		return files
	})
}

func projectUsings(s *resolve.Session, from *resolve.File) (namespaces []string) {
	if project := projectOf(s, from).File; project != nil {
		for _, using := range project.Manifest.Table("usings") {
			namespaces = append(namespaces, using.Value)
		}
	}
	return namespaces
}

// namespacesInScope returns those whose extension methods can be called from a place.
func namespacesInScope(s *resolve.Session, from resolve.Def) []string {
	namespaces, scopes := projectUsings(s, from.File), globalUsingFiles(s, from.File)
	for at := from; ; at = at.Parent() {
		if at.Symbol().Class == graph.Module || at.Index == 0 {
			namespaces, scopes = append(namespaces, enclosing(at)...), append(scopes, resolve.Value{Def: at})
		}
		if at.Index == 0 {
			break
		}
	}
	for _, scope := range scopes {
		for _, used := range s.GlobTargets(scope.Def) {
			if used.Kind == resolve.Package {
				namespaces = append(namespaces, used.Name)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(namespaces)))
}
