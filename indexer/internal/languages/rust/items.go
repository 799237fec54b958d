package rust

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"rolekit/indexer/internal/extract"
	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/language"
	"rolekit/indexer/internal/syntax"
)

// inertAttributes give an item no user. Any other may be a macro that registers it somewhere.
const inertAttributes = "allow cfg cfg_attr cold deny deprecated derive doc expect inline must_use non_exhaustive path repr rustfmt::skip target_feature track_caller warn"

func attribute(e *extract.Extractor, node syntax.Node) {
	e.Annotate(node)
	if name := node.First().First().Text(); !language.OneOf(name, inertAttributes+" stable unstable") {
		for token := range node.Descendants() {
			if token.Kind() == "string_content" { // as in serde's default = "function"
				e.Mention(token, token.Text()[strings.LastIndexByte(token.Text(), ':')+1:])
			}
		}
	}
}

func visibility(node syntax.Node) graph.Flags {
	modifier := node.Child("visibility_modifier")
	return graph.Visible.When(modifier.Exists()) | (graph.Public | graph.Exported).When(modifier.Text() == "pub")
}

// define records an item, with its generics in scope for inside.
func define(e *extract.Extractor, node syntax.Node, d extract.Definition, inside func()) {
	d.Node, d.Name, d.Body = node, cmp.Or(d.Name, extract.Spelling(node.Field("name"))), d.Body.Or(node.Field("body"))
	d.Flags |= visibility(node)
	for _, item := range e.Attributes(node) {
		switch name, text := item.First().First().Text(), item.Text(); {
		case name == "test" || name == "bench" || name == "rstest" || strings.HasSuffix(name, "::test"):
			d.Flags |= graph.Test | graph.TestCase
		case text == "#[cfg(test)]" || strings.HasPrefix(text, "#[cfg(all(test"):
			d.Flags |= graph.Test
		case !language.OneOf(name, inertAttributes) || strings.Contains(text, "dead_code") || strings.Contains(text, "unused"):
			d.Flags |= graph.Entry
		}
	}
	outer := *e.Symbol()
	switch outer.Class {
	case graph.Interface:
		d.Flags |= outer.Flags & (graph.Visible | graph.Public | graph.Exported)
	case graph.Block:
		d.Flags, d.Overload = d.Flags|graph.Entry.When(len(outer.Bases) > 0), outer.Overload
	}
	e.Define(d, func() {
		if outer.Class == graph.Block {
			e.Share(implGroup+outer.Name, d.Name)
		}
		generics(e, node)
		inside()
	})
}

func function(e *extract.Extractor, node syntax.Node) {
	name, isInTrait := node.Field("name").Text(), e.Symbol().Class == graph.Interface
	define(e, node, extract.Definition{Kind: "fn", Class: graph.Method, Flags: graph.Entry.When(name == "main")}, func() {
		if isInTrait {
			e.Share(traitGroup+name, "")
		}
		parameters(e, node.Field("parameters"), nil)
		e.SetType(e.Visit(node.Field("return_type")).Instance())
		e.Visit(node.Field("body"))
	})
}

func parameters(e *extract.Extractor, list syntax.Node, first *graph.Expr) {
	for parameter := range list.Children() {
		if parameter.Kind() == "parameter" {
			bind(e, parameter.Field("pattern"), e.Accepted(parameter.Field("type")).Instance())
		} else {
			bind(e, parameter, first)
		}
		first = nil
	}
}

func dataType(e *extract.Extractor, node syntax.Node) {
	d := extract.Definition{Kind: strings.TrimSuffix(node.Kind(), "_item"), Class: graph.Struct}
	if d.Kind != "struct" {
		d.Space = graph.Types
	}
	define(e, node, d, func() { e.Visit(node.Field("body")) })
}

// variant is a type that inherits from its enum, which gives it both its fields and the enum's methods.
func variant(e *extract.Extractor, node syntax.Node) {
	enum, flags := e.Self(), e.Symbol().Flags&(graph.Public|graph.Exported)|graph.Visible
	define(e, node, extract.Definition{Kind: "variant", Class: graph.Struct, Flags: flags}, func() {
		e.Symbol().Bases = []*graph.Expr{enum}
		e.VisitExcept(node, "name")
	})
}

func field(e *extract.Extractor, node syntax.Node) {
	define(e, node, extract.Definition{Kind: "field", Class: graph.Property, Space: graph.Fields}, func() { e.SetType(e.Visit(node.Field("type")).Instance()) })
}

func tupleFields(e *extract.Extractor, list syntax.Node) {
	position := 0
	for itsType := range list.Fields("type") {
		name := strconv.Itoa(position)
		e.Define(extract.Definition{Name: name, Kind: "field", Class: graph.Property, Space: graph.Fields, Node: itsType}, func() {
			e.Detail().Signature = name + ": " + e.Detail().Signature
			e.SetType(e.Visit(itsType).Instance())
		})
		position++
	}
}

func trait(e *extract.Extractor, node syntax.Node) {
	define(e, node, extract.Definition{Kind: "trait", Class: graph.Interface}, func() {
		for bound := range node.Field("bounds").Children() {
			if bound.Kind() != "lifetime" {
				e.Base(bound)
			}
		}
		e.Visit(node.Field("body"))
	})
}

func impl(e *extract.Extractor, node syntax.Node) {
	itsType, itsTrait := node.Field("type"), node.Field("trait")
	d := extract.Definition{Name: typeName(itsType), Kind: "impl", Class: graph.Block, Flags: graph.Exported, Overload: itsTrait.Text() + " " + itsType.Text()}
	define(e, node, d, func() {
		owner := e.Visit(itsType)
		if e.Symbol().Owner = cmp.Or(owner, graph.Builtin(d.Name)); itsTrait.Exists() && !node.Has("!") {
			e.Base(itsTrait)
		}
		if e.Share(implGroup+d.Name, ""); owner != nil && owner.Op == graph.OpParam && itsType.Kind() == "type_identifier" {
			e.Share(blanketGroup+typeName(itsTrait), "")
		}
		e.Visit(node.Field("body"))
	})
}

func constant(e *extract.Extractor, node syntax.Node) {
	d := extract.Definition{Kind: strings.TrimSuffix(node.Kind(), "_item"), Class: graph.Property, Body: node.Field("value")}
	define(e, node, d, func() {
		e.SetType(e.Visit(node.Field("type")).Instance())
		e.Visit(d.Body)
	})
}

func alias(e *extract.Extractor, node syntax.Node) {
	isFree := !e.Symbol().Class.HasMembers()
	define(e, node, extract.Definition{Kind: "type", Class: graph.Type}, func() {
		name := e.Symbol().Name
		if node.Kind() == "associated_type" {
			e.SetType(graph.Build(graph.Expr{Op: graph.OpParam, Args: slices.DeleteFunc(e.VisitEach(node.Field("bounds")), isNil)}))
			return
		}
		if e.SetType(cmp.Or(e.Visit(node.Field("type")), graph.Either())); isFree && typeName(node.Field("type")) != name {
			e.Share(aliasGroup+typeName(node.Field("type")), name)
		}
	})
}

func isNil(e *graph.Expr) bool { return e == nil }
