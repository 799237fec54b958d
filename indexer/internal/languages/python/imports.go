package python

import (
	"slices"
	"strings"

	"rolekit/indexer/internal/extract"
	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/syntax"
)

func importStatement(e *extract.Extractor, node syntax.Node) {
	for item := range node.Fields("name") {
		if item.Kind() == "aliased_import" {
			e.Import(item, item.Field("alias").Text(), e.Open(item.Field("name").Text()), graph.Visible)
			continue
		}
		top, _, isDotted := strings.Cut(item.Text(), ".")
		if e.Import(item, top, e.Open(top), graph.Visible); isDotted {
			e.Use(graph.Imports, item, e.Open(item.Text()))
		}
	}
}

func importFrom(e *extract.Extractor, node syntax.Node) {
	module := e.Use(graph.Imports, node, e.Open(node.Field("module_name").Text()))
	flags := graph.Visible | graph.Public.When(isPackage(e.File.Path) && e.AtTop())
	if node.Has("wildcard_import") {
		e.Import(node, "", module, flags)
	}
	for item := range node.Fields("name") {
		name := item.Field("name").Or(item)
		e.Import(item, item.Field("alias").Or(name).Text(), module.Member(name.Text(), graph.AnySpace), flags)
	}
}

// listExports notes the names in `__all__`, as settings of the file.
func listExports(e *extract.Extractor, list syntax.Node) {
	for item := range list.Descendants() {
		if item.Kind() == "string_content" {
			e.File.Manifest.Add("__all__", "", item.Text())
		}
	}
}

// markExports takes a module's exports to be its `__all__`, or else, in a package's __init__, its public names.
func markExports(e *extract.Extractor) {
	listed := map[string]bool{}
	for _, setting := range e.File.Manifest.Table("__all__") {
		listed[setting.Value] = true
	}
	e.File.Manifest = graph.Manifest{}
	for i := 1; i < len(e.File.Symbols); i++ {
		symbol := &e.File.Symbols[i]
		isExported := e.File.Symbols[symbol.Parent].Flags.Has(graph.Exported) && symbol.Flags.Has(graph.Public)
		if symbol.Parent == 0 {
			if isExported = isExported && isPackage(e.File.Path); len(listed) > 0 {
				isExported = listed[symbol.Name]
				symbol.Flags = symbol.Flags&^(graph.Public|graph.Visible) | (graph.Public | graph.Visible).When(isExported)
			}
		}
		symbol.Flags |= graph.Exported.When(isExported)
	}
	for _, imported := range e.File.Imports {
		if i := slices.IndexFunc(e.File.Sites, func(site graph.Site) bool { return site.Expr == imported.Target }); len(listed) > 0 && imported.Alias != "" && i >= 0 {
			if e.File.Sites[i].Kind = graph.Imports; listed[imported.Alias] {
				e.File.Sites[i].Kind = graph.Reexports
			}
		}
	}
}
