package golang

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"rolekit/indexer/internal/extract"
	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/language"
	"rolekit/indexer/internal/syntax"
)

// wellKnownMethods are called through the standard library's interfaces.
const wellKnownMethods = `As Close Error Format GoString Is Len Less MarshalBinary MarshalJSON MarshalText Pop Push Read Scan ServeHTTP String Swap
	UnmarshalBinary UnmarshalJSON UnmarshalText Unwrap Value Write`

// methodSpace hides a method from plain names, though it is declared at the top of its file.
const methodSpace = graph.Fields

// packageClause keeps the package's name as the Name of the file's Manifest.
func packageClause(e *extract.Extractor, node syntax.Node) {
	e.File.Manifest.Name = node.First().Text()
}

// packageOf names a file's package by its folder. Programs and outside tests may share a folder with a library.
func packageOf(file *graph.File) string {
	if name := file.Manifest.Name; name == "main" || strings.HasSuffix(name, "_test") {
		return path.Dir(file.Path) + "\n" + name
	}
	return path.Dir(file.Path)
}

func methodsOf(file *graph.File, typeName string) string {
	return methodsGroup + packageOf(file) + " " + typeName
}

// packageName is the share that says what a folder's package is called.
func packageName(name string) string { return "package " + name }

func sharePackage(e *extract.Extractor) {
	own := packageOf(e.File)
	e.Share(packageGroup+own, packageName(e.File.Manifest.Name))
	for i, symbol := range e.File.Symbols[1:] {
		share := graph.Share{Group: packageGroup + own, Name: symbol.Name, Symbol: int32(i + 1)}
		if symbol.Owner != nil {
			share.Group = methodsOf(e.File, symbol.Owner.HeadName())
		}
		if symbol.Parent == 0 && symbol.Name != "_" {
			e.File.Shares = append(e.File.Shares, share)
		}
	}
}

func importSpec(e *extract.Extractor, node syntax.Node) {
	specifier := strings.Trim(node.Field("path").Text(), "\"`")
	alias := cmp.Or(node.Field("name").Text(), likelyName(specifier))
	e.Import(node, strings.TrimPrefix(alias, "."), e.Open(specifier), 0)
}

// likelyName returns the name that a package has by convention: yaml for go-yaml/v3 and for yaml.v3.
func likelyName(specifier string) string {
	name := path.Base(specifier)
	if len(name) > 1 && name[0] == 'v' && strings.Trim(name[1:], "0123456789") == "" && strings.Contains(specifier, "/") {
		name = path.Base(path.Dir(specifier))
	}
	name, _, _ = strings.Cut(strings.TrimSuffix(strings.TrimPrefix(name, "go-"), "-go"), ".")
	return cmp.Or(strings.ReplaceAll(name, "-", ""), "_")
}

func visibility(e *extract.Extractor, name string) graph.Flags {
	if first, _ := utf8.DecodeRuneInString(name); !unicode.IsUpper(first) {
		return graph.Entry.When(name == "_")
	}
	return graph.Visible | graph.Public | graph.Exported.When(e.File.Manifest.Name != "main")
}

func function(e *extract.Extractor, node syntax.Node) {
	name, receiver := node.Field("name").Text(), node.Field("receiver").First()
	d := extract.Definition{Name: name, Kind: "func", Class: graph.Method, Flags: visibility(e, name), Node: node, Body: node.Field("body")}
	owner := receiver.Field("type")
	for owner.Kind() == "pointer_type" || owner.Kind() == "parenthesized_type" {
		owner = owner.First()
	}
	if receiver.Exists() {
		d.Receiver, d.Overload, d.Space = owner.Field("type").Or(owner).Text(), shape(node), methodSpace
		d.Flags |= graph.Entry.When(language.OneOf(name, wellKnownMethods))
	}
	isTest := slices.ContainsFunc([]string{"Test", "Benchmark", "Fuzz", "Example"}, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	d.Flags |= graph.TestCase.When(isTest && !receiver.Exists() && e.Symbol().Flags.Has(graph.Test))
	// A function with no body, or with one of these comments, is joined to others by the linker.
	before := e.Text[max(node.Start()-200, 0):node.Start()]
	d.Flags |= graph.Entry.When(name == "main" || name == "init" || !d.Body.Exists() || strings.Contains(before, "//export "+name) || strings.Contains(before, "//go:linkname "+name))
	e.Define(d, func() {
		for argument := range owner.Field("type_arguments").Children() {
			e.Generic(argument.Text())
		}
		if receiver.Exists() {
			itsType := e.Free(d.Receiver, graph.Types).Apply(e.Symbol().Generics...)
			e.Symbol().Owner, e.Symbol().Generics = itsType, nil
			e.Bind(receiver.Field("name").Text(), itsType.Instance())
		}
		generics(e, node)
		e.SetType(signature(e, node))
		e.Visit(d.Body)
	})
}

func generics(e *extract.Extractor, node syntax.Node) {
	for declaration := range node.Field("type_parameters").Children() {
		for name := range declaration.Fields("name") {
			e.Generic(name.Text())
		}
	}
	for declaration := range node.Field("type_parameters").Children() {
		bound := e.Visit(declaration.Field("type"))
		for name := range declaration.Fields("name") {
			e.Bound(name.Text(), bound)
		}
	}
}

// signature declares a function's parameters and named results, and returns what it returns.
func signature(e *extract.Extractor, node syntax.Node) *graph.Expr {
	type variable struct {
		name  string
		value *graph.Expr
	}
	var variables []variable // declared last: a parameter may have the name of the package that a later type is in
	declare := func(list syntax.Node, visit func(syntax.Node) *graph.Expr) (values []*graph.Expr) {
		for parameter := range list.Children() {
			itsType, count := visit(parameter.Field("type")), 0
			if parameter.Kind() == "variadic_parameter_declaration" {
				itsType = graph.Builtin(graph.List, itsType)
			}
			for name := range parameter.Fields("name") {
				variables, count = append(variables, variable{name.Text(), itsType.Instance()}), count+1
			}
			values = append(values, slices.Repeat([]*graph.Expr{itsType.Instance()}, max(count, 1))...)
		}
		return values
	}
	declare(node.Field("parameters"), e.Accepted)
	var results []*graph.Expr
	if result := node.Field("result"); result.Kind() == "parameter_list" {
		results = declare(result, e.Visit)
	} else {
		results = append(results, e.Visit(result).Instance())
	}
	for _, v := range variables {
		e.Bind(v.name, v.value)
	}
	if len(results) == 1 {
		return results[0]
	}
	return graph.Builtin(graph.Tuple, results...).Instance()
}

var qualifierOrBlank = regexp.MustCompile(`\w+\.|\s`)

// shape returns a method's types without their packages. A type implements an interface if their methods' shapes agree.
func shape(method syntax.Node) string {
	var text strings.Builder
	for _, list := range []syntax.Node{method.Field("parameters"), method.Field("result")} {
		if list.Exists() && list.Kind() != "parameter_list" {
			text.WriteString(list.Text() + ",")
		} else {
			for parameter := range list.Children() {
				text.WriteString(strings.Repeat(parameter.Field("type").Text()+",", max(len(slices.Collect(parameter.Fields("name"))), 1)))
			}
		}
		text.WriteByte(';')
	}
	if !strings.ContainsAny(text.String(), ". {") {
		return text.String()
	}
	return strings.ReplaceAll(qualifierOrBlank.ReplaceAllString(text.String(), ""), "interface{}", "any")
}

func valueSpec(e *extract.Extractor, node syntax.Node) {
	names := slices.Collect(node.Fields("name"))
	valuesOf := func() []*graph.Expr {
		values := spread(e, node.Field("value"), len(names))
		if declared := e.Visit(node.Field("type")); declared != nil {
			return slices.Repeat([]*graph.Expr{declared.Instance()}, len(names))
		}
		return values
	}
	if e.InFunction() {
		for i, value := range valuesOf() {
			e.Bind(names[i].Text(), value)
		}
		return
	}
	var values []*graph.Expr
	for i, name := range names {
		d := extract.Definition{Name: name.Text(), Kind: strings.TrimSuffix(node.Kind(), "_spec"), Class: graph.Property, Flags: visibility(e, name.Text()), Node: node, Body: node.Field("value")}
		e.Define(d, func() {
			if values == nil {
				values = valuesOf()
			}
			e.Detail().Signature = d.Kind + " " + e.Detail().Signature
			e.SetType(values[i])
		})
	}
}
