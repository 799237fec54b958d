package golang

import (
	"path"
	"slices"
	"strings"

	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/language"
	"rolekit/indexer/internal/resolve"
)

const predeclared = `any bool byte cap clear close comparable complex complex128 complex64 copy delete error float32 float64 imag int int16 int32 int64 int8
	len max min panic print println real recover rune string uint uint16 uint32 uint64 uint8 uintptr`

type rules struct{ resolve.Defaults }

func (rules) Place(s *resolve.Session, file *resolve.File) (string, *resolve.File) {
	return file.Manifest.Name, s.Above(path.Dir(file.Path), "go.mod")
}

// Open finds a package in the importer's module, one that it replaces or vendors, or any other module of the workspace.
func (rules) Open(s *resolve.Session, from resolve.Def, specifier string) resolve.Value {
	var dirs []string
	below := func(module, dir string) {
		if rest, ok := strings.CutPrefix(specifier+"/", module+"/"); ok {
			dirs = append(dirs, path.Join(dir, rest))
		}
	}
	if own := s.Above(path.Dir(from.File.Path), "go.mod"); own != nil {
		dir := path.Dir(own.Path)
		for _, replace := range own.Manifest.Table("replace") {
			below(replace.Name, path.Join(dir, replace.Value))
		}
		below(own.Manifest.Name, dir)
		dirs = append(dirs, path.Join(dir, "vendor", specifier))
	}
	for module := specifier; module != path.Dir(module); module = path.Dir(module) {
		if manifests := s.Shared(moduleGroup+module, ""); len(manifests) > 0 {
			below(module, path.Dir(resolve.Nearest(manifests, from.File.Path).File.Path))
		}
	}
	if standard := s.Shared(moduleGroup+"std", ""); len(standard) > 0 {
		dirs = append(dirs, path.Join(path.Dir(resolve.Nearest(standard, from.File.Path).File.Path), specifier))
	}
	for _, dir := range dirs {
		if s.HasGroup(packageGroup + dir) {
			return resolve.Value{Kind: resolve.Package, Name: dir, Named: representative(s, dir, likelyName(specifier))}
		}
	}
	return resolve.Outside(specifier)
}

// representative returns the file that an import of a package points at: the one named after it, else the first.
func representative(s *resolve.Session, dir, name string) []resolve.Def {
	files := s.Shared(packageGroup+dir, packageName(name))
	i := slices.IndexFunc(files, func(def resolve.Def) bool { return path.Base(def.File.Path) == name+".go" })
	if i < 0 {
		i = slices.IndexFunc(files, func(def resolve.Def) bool { return !def.Symbol().Flags.Has(graph.Test) })
	}
	if i < 0 {
		return nil
	}
	return files[i : i+1]
}

func (rules) InModule(s *resolve.Session, module resolve.Value, name string, _ graph.Space) resolve.Value {
	return s.Meaning(s.Shared(packageGroup+module.Name, name), resolve.Value{})
}

func (r rules) Lookup(s *resolve.Session, from resolve.Def, name string, _ graph.Space) resolve.Value {
	found := s.Lexical(from, name, graph.AnySpace)
	if !found.IsFound() {
		found = r.InModule(s, resolve.Value{Name: packageOf(from.File.File)}, name, graph.AnySpace)
	}
	if found.IsFound() {
		return found
	}
	if language.OneOf(name, predeclared) {
		return resolve.Outside(name)
	}
	// A package need not be named after its folder.
	for _, imported := range s.Imports(from.File) {
		if target := s.Eval(from.File, imported.Target); target.Kind == resolve.Package && len(s.Shared(packageGroup+target.Name, packageName(name))) > 0 {
			return target
		}
	}
	return resolve.Value{Kind: resolve.Missing, Name: name}
}

func (rules) Attached(s *resolve.Session, owner resolve.Def, name string) []resolve.Def {
	if owner.Symbol().Class == graph.Interface || owner.Symbol().Parent != 0 {
		return nil
	}
	return s.Shared(methodsOf(owner.File.File, owner.Symbol().Name), name)
}

// underlying returns the type that a defined one is made of.
func underlying(s *resolve.Session, v resolve.Value) resolve.Value {
	for range 8 {
		if v.Kind != resolve.Type || v.Def.Symbol().Type == nil {
			break
		}
		v = s.Eval(v.Def.File, v.Def.Symbol().Type).Instance()
	}
	return v
}

func (rules) Beyond(s *resolve.Session, _ resolve.Def, receiver resolve.Value, name string, space graph.Space) resolve.Value {
	switch base := underlying(s, receiver); {
	case space == graph.Fields && receiver.Name == graph.Tuple:
		return receiver.Field(name)
	case space == graph.Fields && receiver.Kind == resolve.Foreign:
		return resolve.Holding("") // one of the results of a function outside the workspace
	case base.Kind == resolve.Type && base.Def != receiver.Def:
		return s.Meaning(s.Children(base.Def, name, space), base)
	}
	return resolve.Value{}
}

func (rules) Derive(s *resolve.Session, of resolve.Value, way string) resolve.Value {
	switch of = underlying(s, of); {
	case of.Kind != resolve.Foreign:
	case way == graph.ByKey && of.Name != graph.List:
		return of.Arg(0)
	case way != graph.ByKey:
		return of.Arg(-1)
	}
	return resolve.Value{}
}
