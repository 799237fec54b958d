package rust

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"rolekit/indexer/internal/extract"
	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/syntax"
)

// The specifiers of OpOpen, beside crate, self and super.
const (
	filesPrefix  = "files\n"  // the paths that a `mod name;` may be in, one to a line
	externPrefix = "extern\n" // a crate
)

func module(e *extract.Extractor, node syntax.Node) {
	var candidates []string
	if !node.Field("body").Exists() {
		candidates = bodyPaths(e, node)
	}
	// What a private module holds may still be exported, by a `pub use`.
	define(e, node, extract.Definition{Kind: "mod", Class: graph.Module, Flags: graph.Exported}, func() {
		for _, candidate := range candidates {
			e.Share(modGroup+candidate, "")
		}
		if len(candidates) > 0 {
			e.SetType(e.Use(graph.Imports, node, e.Open(filesPrefix+strings.Join(candidates, "\n"))))
		}
		e.Visit(node.Field("body"))
	})
}

// bodyPaths returns where the file of a `mod name;` may be. Whether its own file is a crate's root, which
// keeps its modules beside it, is not known here; so the folder named after that file is tried first.
func bodyPaths(e *extract.Extractor, node syntax.Node) (candidates []string) {
	var inline []string
	for at := e.Scope; at != 0; at = e.File.Symbols[at].Parent {
		if outer := e.File.Symbols[at]; outer.Class == graph.Module {
			inline = slices.Insert(inline, 0, outer.Name)
		}
	}
	dirs := []string{strings.TrimSuffix(e.File.Path, ".rs"), path.Dir(e.File.Path)}
	if path.Base(e.File.Path) == "mod.rs" {
		dirs = dirs[1:]
	}
	name, explicit := extract.Spelling(node.Field("name")), ""
	for _, item := range e.Attributes(node) {
		if item.First().First().Text() == "path" {
			explicit = strings.Trim(item.First().Field("value").Text(), `"`)
		}
	}
	for _, dir := range dirs {
		if below := path.Join(dir, path.Join(inline...)); explicit != "" {
			candidates = slices.Insert(candidates, 0, path.Join(below, explicit))
		} else {
			candidates = append(candidates, path.Join(below, name+".rs"), path.Join(below, name, "mod.rs"))
		}
	}
	return slices.DeleteFunc(candidates, func(candidate string) bool { return candidate == e.File.Path })
}

func externCrate(e *extract.Extractor, node syntax.Node) {
	name := node.Field("name")
	e.Import(node, node.Field("alias").Or(name).Text(), e.Open(externPrefix+name.Text()), visibility(node))
}

func useDeclaration(e *extract.Extractor, node syntax.Node) {
	use(e, node.Field("argument"), nil, visibility(node))
}

func use(e *extract.Extractor, node syntax.Node, prefix *graph.Expr, flags graph.Flags) {
	if !e.Descend() {
		return
	}
	defer e.Ascend()
	switch node.Kind() {
	case "use_list":
		for child := range node.Children() {
			use(e, child, prefix, flags)
		}
	case "scoped_use_list":
		use(e, node.Field("list"), usePath(e, node.Field("path"), prefix, graph.Types), flags)
	case "use_wildcard":
		target := usePath(e, node.First(), prefix, graph.Types)
		isAncestor := target != nil && (target.Op == graph.OpOpen || target.Name == "super")
		e.Import(node, "", target, flags|graph.Intimate.When(isAncestor))
	case "use_as_clause":
		target, name := usePath(e, node.Field("path"), prefix, graph.AnySpace), extract.Spelling(node.Field("alias"))
		if e.Import(node, name, target, flags); target != nil && name != "" && unicode.IsUpper(rune(name[0])) {
			e.Share(aliasGroup+target.Name, name)
		}
	default:
		if target := usePath(e, node, prefix, graph.AnySpace); target != nil {
			e.Import(node, target.Name, target, flags)
		}
	}
}

// usePath returns a path below a prefix. It records no use of the modules on the way.
func usePath(e *extract.Extractor, node syntax.Node, prefix *graph.Expr, space graph.Space) *graph.Expr {
	switch name := extract.Spelling(node); {
	case !node.Exists() || name == "self" && prefix != nil || !e.Descend():
		return prefix
	case node.Kind() == "scoped_identifier":
		defer e.Ascend()
		return usePath(e, node.Field("name"), usePath(e, node.Field("path"), prefix, graph.Types), space)
	default:
		e.Ascend()
		if prefix != nil {
			return prefix.Member(name, space)
		}
		if isModuleKeyword(name) {
			return e.Open(name)
		}
		return e.Free(name, space)
	}
}

func isModuleKeyword(name string) bool { return name == "crate" || name == "self" || name == "super" }
