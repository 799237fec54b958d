package typescript

import (
	"cmp"
	"strings"

	"rolekit/indexer/internal/extract"
	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/syntax"
)

const (
	exported = graph.Visible | graph.Public | graph.Exported
	outward  = graph.Visible | graph.Public | graph.OutwardOnly
)

func unquoted(node syntax.Node) string { return strings.Trim(node.Text(), "\"'`") }

func importStatement(e *extract.Extractor, node syntax.Node) {
	if clause := node.Child("import_require_clause"); clause.Exists() {
		e.Import(clause, clause.First().Text(), e.Open(unquoted(clause.Field("source"))).Member(wholeExport, graph.AnySpace), 0)
		return
	}
	module := e.Use(graph.Imports, node, e.Open(unquoted(node.Field("source"))))
	for part := range node.Child("import_clause").Children() {
		switch part.Kind() {
		case "identifier":
			e.Import(part, part.Text(), module.Member("default", graph.AnySpace), 0)
		case "namespace_import":
			e.Import(part, part.First().Text(), module, 0)
		default:
			for specifier := range part.Children() {
				name := specifier.Field("name")
				e.Import(specifier, specifier.Field("alias").Or(name).Text(), module.Member(unquoted(name), graph.AnySpace), 0)
			}
		}
	}
}

func exportStatement(e *extract.Extractor, node syntax.Node) {
	for item := range node.Fields("decorator") {
		e.Visit(item)
	}
	var module *graph.Expr
	if source := node.Field("source"); source.Exists() {
		module = e.Use(graph.Imports, node, e.Open(unquoted(source)))
	}
	switch declared := node.Field("declaration"); {
	case declared.Exists() && node.Has("default"):
		declare(e, declared, node, graph.Public|graph.Exported)
		e.Import(node, "default", e.Free(declared.Field("name").Text(), graph.AnySpace), outward)
	case declared.Exists():
		declare(e, declared, node, exported)
	case node.Has("default"):
		exportValue(e, "default", node, node.Field("value"))
	case node.Has("="):
		exportValue(e, wholeExport, node, node.First())
	case node.Has("namespace_export"):
		e.Import(node, unquoted(node.Child("namespace_export").First()), module, outward)
	case node.Has("*"):
		e.Import(node, "", module, outward)
	}
	for specifier := range node.Child("export_clause").Children() {
		name := specifier.Field("name")
		target := e.Free(unquoted(name), graph.AnySpace)
		if module != nil {
			target = module.Member(unquoted(name), graph.AnySpace)
		}
		e.Import(specifier, unquoted(specifier.Field("alias").Or(name)), target, outward)
	}
}

// exportValue exports an expression, which becomes a symbol unless it is another name for something.
func exportValue(e *extract.Extractor, name string, whole, value syntax.Node) {
	switch kind := value.Kind(); {
	case kind == "identifier" || kind == "shorthand_property_identifier":
		e.Import(whole, name, e.Free(value.Text(), graph.AnySpace), outward)
	case required(e, value) != nil:
		e.Import(whole, name, required(e, value), outward)
	case kind == "object" && name == wholeExport:
		for entry := range value.Children() {
			if entry.Kind() == "spread_element" {
				e.Import(entry, "", e.Visit(entry.First()), outward)
			} else {
				exportValue(e, unquoted(entry.Field("key").Or(entry.Field("name")).Or(entry)), entry, entry.Field("value").Or(entry))
			}
		}
	default:
		own := name
		if name == wholeExport || name == "default" {
			own = cmp.Or(value.Field("name").Text(), "default")
			e.Import(whole, name, e.Free(own, graph.AnySpace), outward)
		}
		defineValue(e, extract.Definition{Name: own, Kind: "const", Flags: exported, Node: whole}, syntax.Node{}, value)
	}
}

// required returns what `require("module")` or `require("module").name` gives, or nil for any other node.
func required(e *extract.Extractor, node syntax.Node) *graph.Expr {
	call, name := node, wholeExport
	if node.Kind() == "member_expression" {
		call, name = node.Field("object"), node.Field("property").Text()
	}
	if specifier := call.Field("arguments").First(); call.Field("function").Text() == "require" && specifier.Kind() == "string" {
		return e.Open(unquoted(specifier)).Member(name, graph.AnySpace)
	}
	return nil
}

// importRequired handles `const x = require(…)` and `const {a, b: c} = require(…)`.
func importRequired(e *extract.Extractor, pattern syntax.Node, target *graph.Expr) {
	if e.Use(graph.Imports, pattern, target.Of); pattern.Kind() == "identifier" {
		e.Import(pattern, pattern.Text(), target, 0)
	}
	for entry := range pattern.Children() {
		e.Import(entry, entry.Field("value").Or(entry).Text(), target.Member(entry.Field("key").Or(entry).Text(), graph.AnySpace), 0)
	}
}

// commonExport handles an assignment to `module.exports`, or to a property of it.
func commonExport(e *extract.Extractor, assignment syntax.Node) bool {
	left := assignment.Field("left")
	switch object := left.Field("object").Text(); {
	case left.Text() == "module.exports":
		exportValue(e, wholeExport, assignment, assignment.Field("right"))
	case left.Kind() == "member_expression" && (object == "exports" || object == "module.exports"):
		exportValue(e, left.Field("property").Text(), assignment, assignment.Field("right"))
	default:
		return false
	}
	return true
}

// markExports flags what an export list names, and the public members of all that is exported.
func markExports(e *extract.Extractor) {
	listed := map[string]bool{}
	for _, imported := range e.File.Imports {
		if imported.Flags.Has(graph.OutwardOnly) && imported.Target.Op == graph.OpName {
			listed[imported.Target.Name] = true
		}
	}
	for i := 1; i < len(e.File.Symbols); i++ {
		symbol := &e.File.Symbols[i]
		if symbol.Parent == 0 && listed[symbol.Name] {
			symbol.Flags |= graph.Public
		}
		symbol.Flags |= graph.Exported.When(symbol.Flags.Has(graph.Public) && e.File.Symbols[symbol.Parent].Flags.Has(graph.Exported))
	}
}
