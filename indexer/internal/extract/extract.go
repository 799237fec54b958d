// Package extract turns a syntax tree into a file's facts. A language supplies a Handler for each
// kind of node that matters; scopes, variables, sites, docs and identity are kept here.
package extract

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/syntax"
)

// maxDepth bounds the walk. What is nested deeper is not indexed.
const maxDepth = 1000

// Handler records what a node defines and uses, and returns what it evaluates to.
type Handler func(*Extractor, syntax.Node) *graph.Expr

// Spec describes a language's syntax.
type Spec struct {
	// Handlers are by kinds of named node, several to a key. Any other node's children are visited.
	Handlers map[string]Handler
	// Keywords start a definition. They find one in code that does not parse.
	Keywords  map[string]graph.Class
	Separator string
	// Mask returns the source with the syntax that the grammar lacks blanked out.
	Mask func(source string) string
	// Retry blanks out more, for a file that does not parse with Mask. It counts only if the file then does.
	Retry func(source string) string
	// Begin and Finish run around the walk.
	Begin, Finish func(*Extractor)
}

// Reader extracts the files of one grammar.
type Reader struct {
	spec     Spec
	grammar  *syntax.Grammar
	handlers []Handler // by the id of a kind
}

// NewReader joins a grammar and its Spec.
func NewReader(grammar *syntax.Grammar, spec Spec) *Reader {
	byName := map[string]Handler{"ERROR": salvage, "comment": comment, "line_comment": comment, "block_comment": comment}
	for kinds, handler := range spec.Handlers {
		for kind := range strings.FieldsSeq(kinds) {
			byName[kind] = handler
		}
	}
	r := &Reader{spec: spec, grammar: grammar}
	for _, kind := range grammar.Kinds() {
		r.handlers = append(r.handlers, byName[kind])
	}
	return r
}

// Extractor walks one file.
type Extractor struct {
	File *graph.File
	Text string
	// Scope is the index of the symbol that the walk is in.
	Scope int32

	reader     *Reader
	parser     *syntax.Parser
	masked     string
	lineStarts []int
	spans      []span // by symbol
	locals     []local
	block      int // how many blocks are open
	inClosure  bool
	pending    pendingDoc
	attributes []syntax.Node
	useKind    graph.EdgeKind
	callback   callback
	members    map[scopedName]int32
	depth      int
}

// Read returns a file's facts. Broken syntax gives fewer facts, not an error.
func (r *Reader) Read(parser *syntax.Parser, name, text string) (*graph.File, error) {
	e := &Extractor{
		File: &graph.File{Path: name}, Text: text, reader: r, parser: parser, masked: text,
		lineStarts: lineStarts(text), useKind: graph.References, members: map[scopedName]int32{},
	}
	if r.spec.Mask != nil {
		e.masked = r.spec.Mask(text)
	}
	tree, err := e.Parse(0, len(text))
	if err != nil {
		return nil, err
	}
	if tree.HasError && r.spec.Retry != nil {
		tree = e.retry(tree)
	}
	e.File.Symbols = []graph.Symbol{{Name: path.Base(name), Class: graph.Source, Flags: graph.Exported | graph.Generated.When(isGenerated(text))}}
	e.File.Details = []graph.Detail{{Kind: "file", Line: 1, EndLine: e.lineAt(max(len(text)-1, 0)), Depth: -1}}
	e.spans, e.File.Extents = []span{{0, len(text)}}, []graph.Extent{{End: int32(len(text)), Name: graph.Nowhere}}
	if r.spec.Begin != nil {
		r.spec.Begin(e)
	}
	if e.Visit(tree.Root()); tree.HasError && e.File.Trouble == "" {
		e.File.Trouble = "it has a syntax error, or syntax that the grammar lacks"
	}
	if r.spec.Finish != nil {
		r.spec.Finish(e)
	}
	e.assignKeys()
	e.fingerprint(tree)
	return e.File, nil
}

func (e *Extractor) retry(broken *syntax.Tree) *syntax.Tree {
	if masked := e.reader.spec.Retry(e.Text); masked != e.masked {
		if tree, err := e.parser.Parse(e.reader.grammar, masked, e.Text, 0, len(masked)); err == nil && !tree.HasError {
			e.masked, e.File.Trouble = masked, "it parses only without its alternative branches, which were left out"
			return tree
		}
	}
	return broken
}

// Parse parses a part of the file, such as the body of a macro.
func (e *Extractor) Parse(start, end int) (*syntax.Tree, error) {
	return e.parser.Parse(e.reader.grammar, e.masked, e.Text, start, end)
}

// Visit runs a node's Handler.
func (e *Extractor) Visit(node syntax.Node) (result *graph.Expr) {
	if !node.IsNamed() || !e.Descend() {
		return nil
	}
	if handler := e.reader.handlers[node.KindID()]; handler != nil {
		result = handler(e, node)
	} else {
		e.VisitChildren(node)
	}
	e.Ascend()
	return result
}

// VisitDeep visits a node as if it were some levels further down.
func (e *Extractor) VisitDeep(node syntax.Node, levels int) {
	e.depth += levels
	e.Visit(node)
	e.depth -= levels
}

// Descend reports whether the walk may go a level deeper. If so, Ascend must follow.
func (e *Extractor) Descend() bool {
	if e.depth >= maxDepth {
		e.File.Trouble = fmt.Sprintf("code nested over %d levels deep was left out", maxDepth)
		return false
	}
	e.depth++
	return true
}

// Ascend undoes Descend.
func (e *Extractor) Ascend() { e.depth-- }

// VisitChildren visits all of a node's children.
func (e *Extractor) VisitChildren(node syntax.Node) {
	for child := range node.All() {
		e.Visit(child)
	}
}

// VisitExcept visits the children that are in none of the fields.
func (e *Extractor) VisitExcept(node syntax.Node, roles ...string) {
	for child := range node.All() {
		if !slices.Contains(roles, child.Role()) {
			e.Visit(child)
		}
	}
}

// VisitEach visits a node's named children, and returns what they evaluate to.
func (e *Extractor) VisitEach(node syntax.Node) (results []*graph.Expr) {
	for child := range node.Children() {
		results = append(results, e.Visit(child))
	}
	return results
}

// Line returns the line that a node starts on.
func (e *Extractor) Line(node syntax.Node) int { return e.lineAt(node.Start()) }

func (e *Extractor) lineAt(offset int) int {
	line, _ := slices.BinarySearch(e.lineStarts, offset+1)
	return line
}

func lineStarts(text string) []int {
	starts := make([]int, 1, strings.Count(text, "\n")+1)
	for at := 0; ; {
		next := strings.IndexByte(text[at:], '\n')
		if next < 0 {
			return starts
		}
		at += next + 1
		starts = append(starts, at)
	}
}

func isGenerated(text string) bool {
	head := strings.ToLower(text[:min(len(text), 600)])
	return strings.Contains(head, "@generated") || strings.Contains(head, "<auto-generated") ||
		strings.Contains(head, "generated") && (strings.Contains(head, "do not edit") || strings.Contains(head, "do not modify"))
}
