package golang

import (
	"cmp"

	"rolekit/indexer/internal/extract"
	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/syntax"
)

func typeSpec(e *extract.Extractor, node syntax.Node) {
	name, itsType := node.Field("name").Text(), node.Field("type")
	d := extract.Definition{Name: name, Kind: "type", Class: graph.Struct, Flags: visibility(e, name), Node: node}
	switch {
	case itsType.Kind() == "struct_type":
		d.Kind, d.Body = "struct", itsType.First()
	case itsType.Kind() == "interface_type":
		d.Kind, d.Class, d.Body = "interface", graph.Interface, itsType.Child("{")
	case node.Kind() == "type_alias":
		d.Class = graph.Type
	}
	e.Define(d, func() {
		e.Detail().Signature = "type " + e.Detail().Signature
		switch generics(e, node); d.Kind {
		case "struct":
			fields(e, d.Body)
		case "interface":
			methodSet(e, itsType)
		default:
			e.SetType(cmp.Or(e.Visit(itsType), graph.Either())) // an alias's meaning, or a defined type's underlying one
		}
	})
}

func fields(e *extract.Extractor, list syntax.Node) {
	for field := range list.All() {
		if field.Kind() != "field_declaration" {
			e.Visit(field)
			continue
		}
		var value *graph.Expr
		define := func(name string) {
			e.Define(extract.Definition{Name: name, Kind: "field", Class: graph.Property, Flags: visibility(e, name), Node: field, Body: field.Field("tag")}, func() {
				if value == nil {
					value = e.Visit(field.Field("type")).Instance()
				}
				e.SetType(value)
			})
		}
		for name := range field.Fields("name") {
			define(name.Text())
		}
		if !field.Field("name").Exists() {
			e.Base(field.Field("type"))
			embedded := e.Symbol().Bases[len(e.Symbol().Bases)-1]
			value = embedded.Instance()
			define(embedded.HeadName())
		}
	}
}

func methodSet(e *extract.Extractor, node syntax.Node) {
	first, group := "", methodsOf(e.File, e.Symbol().Name)
	for element := range node.All() {
		switch name := element.Field("name").Text(); {
		case element.Kind() == "method_elem":
			first = cmp.Or(first, name)
			e.Define(extract.Definition{Name: name, Kind: "func", Class: graph.Method, Flags: visibility(e, name), Space: methodSpace, Overload: shape(element), Node: element}, func() {
				e.Share(group, name)
				e.SetType(signature(e, element))
			})
		case element.Kind() == "type_elem":
			e.Base(element)
		default:
			e.Visit(element)
		}
	}
	for _, base := range e.Symbol().Bases {
		first = cmp.Or(first, base.HeadName())
	}
	if first != "" {
		e.Share(interfaceGroup+first, "")
	}
}

func genericType(e *extract.Extractor, node syntax.Node) *graph.Expr {
	return e.Visit(node.Field("type")).Apply(e.VisitEach(node.Field("type_arguments"))...)
}

func sequenceType(e *extract.Extractor, node syntax.Node) *graph.Expr {
	name := graph.List
	if node.Kind() == "channel_type" {
		name = channel
	}
	return graph.Builtin(name, extract.Last(e, node))
}
