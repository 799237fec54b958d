package python

import (
	"cmp"
	"path"
	"strings"

	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/language"
	"rolekit/indexer/internal/resolve"
)

const builtins = `AssertionError AttributeError BaseException Exception ImportError IndexError KeyError LookupError NotImplementedError OSError RuntimeError
	StopIteration TypeError ValueError abs all any bool bytearray bytes callable chr classmethod delattr dict dir divmod enumerate filter float format
	frozenset getattr hasattr hash id int isinstance issubclass iter len list locals map max min next object open ord print property range repr
	reversed round set setattr slice sorted staticmethod str sum super tuple type vars zip`

type rules struct{ resolve.Defaults }

func initFile(s *resolve.Session, dir string) *resolve.File {
	return cmp.Or(s.File(path.Join(dir, "__init__.py")), s.File(path.Join(dir, "__init__.pyi")))
}

// sourceRoot returns the folder that holds a file's top-level package.
func sourceRoot(s *resolve.Session, file *resolve.File) string {
	dir := path.Dir(file.Path)
	for dir != "." && initFile(s, dir) != nil {
		dir = path.Dir(dir)
	}
	return dir
}

func (rules) Place(s *resolve.Session, file *resolve.File) (string, *resolve.File) {
	root := sourceRoot(s, file)
	name := strings.TrimPrefix(strings.TrimSuffix(file.Path, path.Ext(file.Path)), root+"/")
	if root == "." && initFile(s, root) != nil {
		name = s.RootName + "/" + name
	}
	return strings.ReplaceAll(strings.TrimSuffix(name, "/__init__"), "/", "."), s.Above(path.Dir(file.Path), "pyproject.toml")
}

// moduleAt returns the package or module at a path with no extension.
func moduleAt(s *resolve.Session, name string) resolve.Value {
	if file := cmp.Or(initFile(s, name), s.File(name+".py"), s.File(name+".pyi")); file != nil {
		return resolve.ModuleOf(file)
	}
	if name == "." || s.HasGroup(folderGroup+name) {
		return resolve.Value{Kind: resolve.Package, Name: name}
	}
	return resolve.Value{}
}

// searchPath returns the folders that an absolute import may start in, the nearest first.
func searchPath(s *resolve.Session, from *resolve.File) (dirs []string) {
	for dir := sourceRoot(s, from); ; dir = path.Dir(dir) {
		if initFile(s, dir) == nil {
			dirs = append(dirs, dir, path.Join(dir, "src"))
		}
		if dir == "." {
			break
		}
	}
	for _, project := range s.Shared(projectsGroup, "") {
		dir := path.Dir(project.File.Path)
		for _, root := range project.File.Manifest.Table("roots") {
			dirs = append(dirs, path.Join(dir, root.Value))
		}
		dirs = append(dirs, dir, path.Join(dir, "src"))
	}
	return dirs
}

func (rules) Open(s *resolve.Session, from resolve.Def, specifier string) resolve.Value {
	name := strings.TrimLeft(specifier, ".")
	relative := strings.ReplaceAll(name, ".", "/")
	if dots := len(specifier) - len(name); dots > 0 {
		return moduleAt(s, path.Join(path.Dir(from.File.Path), strings.Repeat("../", dots-1), relative))
	}
	top, below, _ := strings.Cut(relative, "/")
	if top == s.RootName && initFile(s, ".") != nil {
		return moduleAt(s, path.Join(".", below))
	}
	// A folder with no __init__.py is a package only if no other is found.
	var folder resolve.Value
	for _, dir := range searchPath(s, from.File) {
		switch found := moduleAt(s, path.Join(dir, top)); found.Kind {
		case resolve.Module:
			return moduleAt(s, path.Join(dir, relative))
		case resolve.Package:
			folder = folder.Or(moduleAt(s, path.Join(dir, relative)))
		}
	}
	return folder.Or(resolve.Outside(specifier[strings.LastIndexByte(specifier, '.')+1:]))
}

func (rules) InModule(s *resolve.Session, module resolve.Value, name string, _ graph.Space) resolve.Value {
	if module.Kind == resolve.Package {
		return moduleAt(s, path.Join(module.Name, name))
	}
	found := s.Within(module.Def, name, graph.AnySpace, false)
	if file := module.Def.File; !found.IsFound() && isPackage(file.Path) {
		return moduleAt(s, path.Join(path.Dir(file.Path), name))
	}
	return found
}

func isPackage(name string) bool { return strings.HasPrefix(path.Base(name), "__init__.") }

func (rules) Lookup(s *resolve.Session, from resolve.Def, name string, _ graph.Space) resolve.Value {
	// A class's names are seen by its own statements, and not by its methods.
	if body := from; body.Symbol().Class.HasMembers() || body.Symbol().Class == graph.Property && body.Symbol().Name != name && !body.Symbol().Flags.Has(graph.Accessor) {
		if !body.Symbol().Class.HasMembers() {
			body = body.Parent()
		}
		if found := s.Within(body, name, graph.AnySpace, false); found.IsFound() {
			return found
		}
	}
	switch found := s.Lexical(from, name, graph.AnySpace); {
	case found.IsFound():
		return found
	case language.OneOf(name, builtins):
		return resolve.Outside(name)
	}
	return resolve.Value{Kind: resolve.Missing, Name: name}
}

func (rules) Constructors(s *resolve.Session, of resolve.Value) []resolve.Def {
	found, _ := s.Inherited(of, "__init__", graph.Values)
	return found.Named
}

func (rules) Beyond(_ *resolve.Session, _ resolve.Def, receiver resolve.Value, name string, _ graph.Space) resolve.Value {
	switch {
	case receiver.Kind != resolve.Foreign:
	case receiver.Name == "TypeVar":
		return resolve.Value{Kind: resolve.Missing} // it stands for any type
	case name == "pop" || receiver.Name == graph.Map && (name == "get" || name == "setdefault"):
		return resolve.Giving(receiver.Arg(-1))
	case receiver.Name == graph.Map && name == "values":
		return resolve.Giving(resolve.Holding(graph.List, receiver.Arg(1)))
	case receiver.Name == graph.Map && name == "items":
		return resolve.Giving(resolve.Holding(graph.List, resolve.Holding(graph.Tuple, receiver.Arg(0), receiver.Arg(1))))
	}
	return resolve.Value{}
}

func (rules) Derive(_ *resolve.Session, of resolve.Value, way string) resolve.Value {
	switch {
	case of.Kind == resolve.Type && !of.IsInstance && way == graph.ByIndex:
		return of // Generic[T]
	case of.Kind != resolve.Foreign:
	case of.Name == graph.Tuple:
		return of.Field(way)
	case of.Name == graph.Map && way == graph.ByIndex:
		return of.Arg(1)
	case of.Name == graph.Map || of.Name == graph.List:
		return of.Arg(0)
	}
	return resolve.Value{}
}
