package rust

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/syntax"
)

// maxDepth bounds the walk. What is nested deeper is not indexed.
const maxDepth = 1000

// extractor walks one file, keeping track of what is in scope.
type extractor struct {
	parse func(text string, line int, use func(syntax.Node)) bool
	facts graph.Facts

	scope      int      // the symbol that we are in
	generics   []string // the type parameters in scope
	locals     []local
	inFunction bool
	depth      int
	macroDepth int
	pathAttr   string // of a #[path] that was just passed
}

func (e *extractor) walkChildren(node syntax.Node) {
	for _, child := range node.Children() {
		e.walk(child)
	}
}

func (e *extractor) walk(node syntax.Node) {
	if !node.Exists() || e.depth >= maxDepth {
		return
	}
	e.depth++
	defer func() { e.depth-- }()
	switch kind := node.Kind(); kind {
	case "line_comment", "block_comment", "string_literal", "identifier", "inner_attribute_item":
	case "attribute_item":
		if attribute := node.First(); attribute.First().Text() == "path" {
			e.pathAttr = strings.Trim(attribute.Field("value").Text(), `"`)
		}
	case "function_item", "function_signature_item":
		e.item(node, "fn", node.Field("return_type"))
	case "struct_item", "enum_item", "union_item", "trait_item", "mod_item", "impl_item", "const_item", "static_item", "type_item":
		e.item(node, strings.TrimSuffix(kind, "_item"), node.Field("type"))
	case "field_declaration":
		e.item(node, "field", node.Field("type"))
	case "enum_variant":
		e.item(node, "variant", syntax.Node{})
	case "macro_definition":
		e.item(node, "macro", syntax.Node{})
	case "ordered_field_declaration_list":
		e.tupleFields(node)
	case "use_declaration":
		e.use(node.Field("argument"), nil)
	case "macro_invocation":
		e.macro(node)
	default:
		e.expression(node, kind)
	}
}

// item records a definition, and walks its body with that as the scope.
func (e *extractor) item(node syntax.Node, kind string, itsType syntax.Node) {
	scope, generics, locals, inFunction := e.scope, e.generics, e.locals, e.inFunction
	defer func() { e.scope, e.generics, e.locals, e.inFunction = scope, generics, locals, inFunction }()
	for _, parameter := range node.Field("type_parameters").Children() {
		e.generics = append(slices.Clip(e.generics), cmp.Or(parameter.Field("name").Text(), parameter.Text()))
	}
	body := node.Field("body")
	if kind == "const" || kind == "static" {
		body = node.Field("value")
	}
	symbol := graph.Symbol{
		Name: strings.TrimPrefix(node.Field("name").Text(), "r#"), Kind: kind, Parent: scope, Line: node.Line(), EndLine: node.EndLine(),
		Signature: tidySignature(node.TextBefore(body)), Type: e.typeOf(itsType, 0),
	}
	switch kind {
	case "impl":
		symbol.Name, symbol.Trait = lastOf(pathOf(itsType)), pathOf(node.Field("trait"))
		if symbol.Name = cmp.Or(symbol.Name, itsType.Text()); lastOf(symbol.Type.Path) != symbol.Name {
			symbol.Type = graph.Type{} // an impl for Box<T> is not one for T
		}
	case "mod":
		symbol.IsExternal, symbol.File = !body.Exists(), e.pathAttr
	case "macro":
		symbol.Signature = "macro_rules! " + symbol.Name
	}
	e.facts.Symbols = append(e.facts.Symbols, symbol)
	e.scope, e.locals, e.inFunction, e.pathAttr = len(e.facts.Symbols)-1, nil, kind == "fn" || kind == "const" || kind == "static", ""
	e.bindParameters(node.Field("parameters"))
	e.walk(body)
}

func tidySignature(text string) string {
	const longest = 200
	text = strings.NewReplacer("( ", "(", ", )", ")").Replace(strings.TrimRight(text, " =;,"))
	if len(text) > longest {
		text = text[:longest] + "…"
	}
	return strings.ToValidUTF8(text, "")
}

func (e *extractor) tupleFields(list syntax.Node) {
	position := 0
	for _, child := range list.Children() {
		if kind := child.Kind(); kind != "visibility_modifier" && kind != "attribute_item" && !strings.HasSuffix(kind, "comment") {
			name := strconv.Itoa(position)
			e.facts.Symbols = append(e.facts.Symbols, graph.Symbol{
				Name: name, Kind: "field", Parent: e.scope, Line: child.Line(), EndLine: child.EndLine(),
				Signature: tidySignature(name + ": " + child.TextBefore(syntax.Node{})), Type: e.typeOf(child, 0),
			})
			position++
		}
	}
}

func (e *extractor) use(node syntax.Node, prefix graph.Path) {
	add := func(alias string, path graph.Path) {
		if lastOf(path) == "self" && len(path) > 1 {
			path = path[:len(path)-1]
		}
		if alias == "self" {
			alias = lastOf(path)
		}
		e.facts.Imports = append(e.facts.Imports, graph.Import{Scope: e.scope, Alias: alias, Path: path})
	}
	switch node.Kind() {
	case "use_list":
		for _, child := range node.Children() {
			e.use(child, prefix)
		}
	case "scoped_use_list":
		if len(prefix) < maxDepth {
			e.use(node.Field("list"), slices.Concat(prefix, pathOf(node.Field("path"))))
		}
	case "use_wildcard":
		add("", slices.Concat(prefix, pathOf(node.First())))
	case "use_as_clause":
		add(node.Field("alias").Text(), slices.Concat(prefix, pathOf(node.Field("path"))))
	default:
		if path := pathOf(node); len(path) > 0 {
			add(lastOf(path), slices.Concat(prefix, path))
		}
	}
}

// macro parses an invocation's tokens again: as items where items go, and else as arguments or statements.
func (e *extractor) macro(node syntax.Node) {
	const maxMacroDepth = 8
	children := node.Children()
	if len(children) == 0 || e.macroDepth >= maxMacroDepth {
		return
	}
	tokens := children[len(children)-1]
	text := tokens.Text()
	if len(text) < 2 || e.inFunction && !strings.Contains(text[1:], "(") {
		return
	}
	text = text[1 : len(text)-1]
	e.macroDepth++
	defer func() { e.macroDepth-- }()
	if !e.inFunction {
		e.parse(text, tokens.Line(), func(root syntax.Node) {
			if !root.HasError() {
				e.walkChildren(root)
			}
		})
		return
	}
	done := false
	for i, wrapped := range []string{"fn f(){[" + text + "\n]}", "fn f(){" + text + "\n}"} {
		if !done {
			e.parse(wrapped, tokens.Line(), func(root syntax.Node) {
				if done = !root.HasError() || i == 1; done {
					e.walk(root.First().Field("body"))
				}
			})
		}
	}
}
