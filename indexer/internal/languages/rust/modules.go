package rust

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"rolekit/indexer/internal/graph"
)

// scope is a symbol or a file, with the names that can be seen in it.
type scope struct {
	symbol  *graph.Symbol // nil for a file
	node    int           // its index in the graph
	file    string
	parent  *scope
	names   map[string][]*scope
	imports map[string][]graph.Path // by alias; "" holds the globs

	body    *scope              // of `mod name;`: its file. Of an impl: its type
	methods map[string][]*scope // of a type, from all its impls
	traits  []*scope            // that a type implements
}

func (s *scope) kind() string {
	if s.symbol == nil {
		return "mod"
	}
	return s.symbol.Kind
}

// module returns the module that s is, or is in.
func (s *scope) module() *scope {
	for s.kind() != "mod" {
		s = s.parent
	}
	return s
}

// outerModule returns what `super` means in s, or nil in a crate's root.
func (s *scope) outerModule() *scope {
	outer := s.module().parent
	if outer != nil && s.module().symbol == nil {
		outer = outer.parent // past the `mod name;` that declares the file
	}
	if outer == nil {
		return nil
	}
	return outer.module()
}

func (s *scope) root() *scope {
	for s.parent != nil {
		s = s.parent
	}
	return s
}

// crates is all files, joined by their `mod` declarations.
type crates struct {
	files     map[string]*scope
	symbols   map[string][]*scope // of each file, in order
	libraries map[string]*scope   // by the name that other crates use
	rootNames map[*scope]string
}

func joinFiles(files []graph.File) *crates {
	c := &crates{files: map[string]*scope{}, symbols: map[string][]*scope{}, libraries: map[string]*scope{}, rootNames: map[*scope]string{}}
	for _, file := range files {
		if path.Ext(file.Path) == ".rs" {
			c.addFile(file)
		}
	}
	for _, file := range files {
		for _, declared := range c.symbols[file.Path] {
			if declared.symbol.IsExternal {
				c.attach(declared)
			}
		}
		if dir := path.Dir(file.Path); file.Project != "" {
			if library := cmp.Or(c.files[path.Join(dir, "src/lib.rs")], c.files[path.Join(dir, "lib.rs")]); library != nil {
				c.libraries[file.Project], c.rootNames[library] = library, file.Project
			}
		}
	}
	return c
}

func (c *crates) addFile(file graph.File) {
	top := &scope{node: graph.NoSymbol, file: file.Path}
	scopes := make([]*scope, len(file.Facts.Symbols))
	at := func(i int) *scope {
		if i == graph.NoSymbol {
			return top
		}
		return scopes[i]
	}
	for i := range scopes {
		symbol := &file.Facts.Symbols[i]
		scopes[i] = &scope{symbol: symbol, file: file.Path, parent: at(symbol.Parent)}
		if symbol.Kind != "impl" {
			addTo(&scopes[i].parent.names, symbol.Name, scopes[i])
		}
	}
	for _, use := range file.Facts.Imports {
		addTo(&at(use.Scope).imports, use.Alias, use.Path)
	}
	c.files[file.Path], c.symbols[file.Path] = top, scopes
}

func addTo[Item any](table *map[string][]Item, name string, item Item) {
	if *table == nil {
		*table = map[string][]Item{}
	}
	(*table)[name] = append((*table)[name], item)
}

// attach finds the file of a `mod name;`. Whether its own file is a crate's root, which keeps its
// modules beside it, is not known yet; so the folder named after that file is tried first.
func (c *crates) attach(declared *scope) {
	var inline []string
	for outer := declared.parent; outer.symbol != nil; outer = outer.parent {
		if outer.kind() == "mod" {
			inline = slices.Insert(inline, 0, outer.symbol.Name)
		}
	}
	var candidates []string
	for _, dir := range []string{strings.TrimSuffix(declared.file, ".rs"), path.Dir(declared.file)} {
		below := path.Join(dir, path.Join(inline...))
		if declared.symbol.File != "" {
			candidates = slices.Insert(candidates, 0, path.Join(below, declared.symbol.File))
		} else {
			candidates = append(candidates, path.Join(below, declared.symbol.Name+".rs"), path.Join(below, declared.symbol.Name, "mod.rs"))
		}
	}
	for _, name := range candidates {
		if body := c.files[name]; body != nil && body != declared.root() && name != declared.file {
			declared.body, body.parent = body, cmp.Or(body.parent, declared)
			return
		}
	}
}

// qualified returns a symbol's full name. A method goes by its type's.
func (c *crates) qualified(s *scope) string {
	var parts []string
	for ; s.parent != nil; s = s.parent {
		if s.symbol != nil {
			parts = append(parts, s.symbol.Name)
		}
	}
	parts = append(parts, cmp.Or(c.rootNames[s], strings.TrimSuffix(path.Base(s.file), ".rs")))
	slices.Reverse(parts)
	return strings.Join(parts, "::")
}
