package rust

import (
	"slices"
	"strings"

	"rolekit/indexer/internal/extract"
	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/language"
	"rolekit/indexer/internal/syntax"
)

const itemKeywords = "const enum fn impl macro_rules mod static struct trait type use"

// macroDefinition records the names in a macro's body as unresolved: they mean what they do where it is used.
func macroDefinition(e *extract.Extractor, node syntax.Node) {
	isExported := slices.ContainsFunc(e.Attributes(node), func(item syntax.Node) bool { return strings.Contains(item.Text(), "macro_export") })
	flags := graph.Visible | (graph.Public | graph.Exported).When(isExported)
	define(e, node, extract.Definition{Kind: "macro", Class: graph.Method, Space: graph.Macros, Flags: flags}, func() {
		e.Detail().Signature = "macro_rules! " + e.Symbol().Name
		e.Share(macroGroup+e.Symbol().Name, "")
		seen := map[string]bool{}
		for token := range node.Descendants() {
			if name := token.Text(); token.Kind() == "identifier" && token.Role() == "" {
				if strings.HasPrefix(e.Text[token.End():], "(") && !strings.HasSuffix(e.Text[:token.Start()], "fn ") {
					e.Use(graph.Calls, token, (*graph.Expr)(nil).Member(name, graph.Values).Call())
				} else if !seen[name] {
					e.Mention(token, name)
				}
				seen[name] = true
			}
		}
	})
}

func macroInvocation(e *extract.Extractor, node syntax.Node) *graph.Expr {
	mark, name, body := e.Here(), node.Field("macro"), node.Child("token_tree")
	e.Promote(mark, graph.Calls, visitPath(e, name, graph.Macros).Call())
	if !e.InFunction() {
		items(e, body, strings.HasSuffix(name.Text(), "cfg_if") || strings.HasSuffix(name.Text(), "cfg_select"))
		return nil
	}
	first := scanTokens(e, body)
	switch name.Text() {
	case "vec":
		return graph.Builtin("Vec", first).Instance()
	case "format":
		return graph.Builtin("String").Instance()
	}
	return nil
}

// items parses the body of a macro again if it holds items. Those of a conditional one are in its braces.
func items(e *extract.Extractor, body syntax.Node, isConditional bool) {
	hasItems := false
	for token := range body.All() {
		if isConditional && strings.HasPrefix(token.Text(), "{") && !token.IsLeaf() {
			items(e, token, false)
		}
		hasItems = hasItems || token.IsLeaf() && (language.OneOf(token.Text(), itemKeywords) || token.Kind() == "!")
	}
	if isConditional {
		return
	}
	// Each level parses its text again, so nested macros count for much of the depth.
	const levelCost = 100
	if hasItems && body.End()-body.Start() > 2 {
		if tree, err := e.Parse(body.Start()+1, body.End()-1); err == nil && !tree.HasError {
			e.VisitDeep(tree.Root(), levelCost)
			return
		}
	}
	scanTokens(e, body)
}
