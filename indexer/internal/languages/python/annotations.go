package python

import (
	"slices"
	"strings"

	"rolekit/indexer/internal/extract"
	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/language"
	"rolekit/indexer/internal/syntax"
)

const (
	sequences = "AsyncIterator Collection Deque FrozenSet Generator Iterable Iterator List Sequence Set deque frozenset list set"
	mappings  = "DefaultDict Dict Mapping MutableMapping OrderedDict defaultdict dict"
)

// annotation returns a value of the type that is written.
func annotation(e *extract.Extractor, node syntax.Node) *graph.Expr {
	if !e.Descend() {
		return nil
	}
	defer e.Ascend()
	each := func(nodes []syntax.Node) (values []*graph.Expr) {
		for _, node := range nodes {
			values = append(values, annotation(e, node))
		}
		return values
	}
	switch node.Kind() {
	case "type":
		return annotation(e, node.First())
	case "union_type", "binary_operator":
		return graph.Either(each(slices.Collect(node.Children()))...)
	case "generic_type":
		return subscripted(e, node.First(), each(slices.Collect(node.Last().Children())))
	case "subscript":
		return subscripted(e, node.Field("value"), each(slices.Collect(node.Fields("subscript"))))
	case "string":
		return forward(e, node.Child("string_content"))
	}
	switch node.Field("attribute").Or(node).Text() {
	case "Any", "object":
		return nil
	case "Self":
		return e.Self().Instance()
	}
	return e.Visit(node).Instance()
}

func subscripted(e *extract.Extractor, head syntax.Node, args []*graph.Expr) *graph.Expr {
	switch name := head.Field("attribute").Or(head).Text(); {
	case len(args) == 0:
		return nil
	case name == "Optional" || name == "Union":
		return graph.Either(args...)
	case language.OneOf(name, "Annotated Awaitable ClassVar Final"):
		return args[0]
	case name == "type" || name == "Type":
		return args[0].TypeOf()
	case name == "tuple" || name == "Tuple":
		return graph.Builtin(graph.Tuple, args...).Instance()
	case language.OneOf(name, sequences):
		return graph.Builtin(graph.List, args[0]).Instance()
	case language.OneOf(name, mappings):
		return graph.Builtin(graph.Map, args...).Instance()
	}
	return e.Visit(head).Instance()
}

// forward reads a quoted annotation, if it is a dotted name that may be optional.
func forward(e *extract.Extractor, content syntax.Node) (named *graph.Expr) {
	text := strings.TrimSuffix(content.Text(), " | None")
	if inner, ok := strings.CutPrefix(text, "Optional["); ok {
		text = strings.TrimSuffix(inner, "]")
	}
	for name := range strings.SplitSeq(text, ".") {
		switch {
		case !extract.IsWord(name):
			for _, word := range strings.FieldsFunc(text, func(c rune) bool { return strings.ContainsRune("[]|,. ", c) }) {
				e.Mention(content, word)
			}
			return nil
		case named == nil:
			named = e.Free(name, graph.AnySpace)
		default:
			named = named.Member(name, graph.AnySpace)
		}
	}
	return e.Use(graph.References, content, named).Instance()
}
