package verdict

import (
	"slices"

	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/language"
)

// questions are those about one document, each once.
type questions struct {
	all   []Question
	index map[Question]int
}

// add returns the index of a question's answer, or -1 if it cannot be asked.
func (q *questions) add(question Question) int {
	if question.Offset == graph.Nowhere {
		return -1
	}
	if _, ok := q.index[question]; !ok {
		q.index[question], q.all = len(q.all), append(q.all, question)
	}
	return q.index[question]
}

// addSites returns the index of each site's answer.
func (q *questions) addSites(document *Document, compiler language.Compiler) []int {
	type path struct {
		module, name string
		scope        int32
	}
	indexes, asked, binds := make([]int, len(document.Sites)), map[path]int{}, bindingScopes(document)
	for i, site := range document.Sites {
		head, name := site.Expr.Head(), path{name: site.Expr.HeadName()}
		if head != nil && head.Op == graph.OpMember && head.Of != nil && slices.ContainsFunc(document.Imports, func(imported graph.Import) bool {
			return imported.Target.Op == graph.OpOpen && imported.Alias == head.Of.Name
		}) {
			head, name.module = head.Of, head.Of.Name
		}
		if !compiler.HasLexicalNames || head == nil || head.Op != graph.OpName || site.Offset == graph.Nowhere {
			indexes[i] = q.add(Question{Offset: site.Offset})
			continue
		}
		for name.scope = head.Scope; name.scope != 0 && !binds[name.scope]; {
			name.scope = document.Symbols[name.scope].Parent
		}
		if _, ok := asked[name]; !ok {
			asked[name] = q.add(Question{Offset: site.Offset})
		}
		indexes[i] = asked[name]
	}
	return indexes
}

// bindingScopes returns the symbols in which a name that is no variable may mean something else than around them.
func bindingScopes(document *Document) map[int32]bool {
	binds := map[int32]bool{}
	for i, symbol := range document.Symbols {
		binds[symbol.Parent] = true
		if symbol.Class == graph.Property && document.Symbols[symbol.Parent].Class.HasMembers() {
			binds[int32(i)] = true // it sees its class's names, which the methods do not
		}
	}
	for _, imported := range document.Imports {
		binds[imported.Scope] = true
	}
	return binds
}

// heirsIn returns the symbols that may override or implement something, and that no site says it of.
func heirsIn(document *Document, compiler language.Compiler) (heirs []int32) {
	for i, symbol := range document.Symbols {
		kind, outer := document.Details[i].Kind, document.Symbols[symbol.Parent]
		isMember := (symbol.Class == graph.Method || symbol.Class == graph.Property) && kind != "field" && kind != "variant" &&
			(symbol.Owner != nil || outer.Class == graph.Struct || outer.Class == graph.Block && len(outer.Bases) > 0)
		if compiler.ToBases != "" && isMember || compiler.HasImplicitInterfaces && symbol.Class == graph.Struct {
			heirs = append(heirs, int32(i))
		}
	}
	return heirs
}
