package extract

import (
	"cmp"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/syntax"
)

// openSymbol gathers the print of a symbol whose span the pass is in.
type openSymbol struct {
	index       int32
	name        string
	end         int
	text, shape graph.Key
	firstWord   int // in printer.words
}

type printer struct {
	e      *Extractor
	open   []openSymbol
	words  []uint16
	hashed int // the text before this offset is in some symbol's print
	seen   [1 << 16 / 64]uint64
}

// fingerprint gives each symbol its Print, in one pass over the tokens.
func (e *Extractor) fingerprint(tree *syntax.Tree) {
	order := make([]int32, len(e.spans))
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(e.spans[a].start, e.spans[b].start) })
	p, skipTo := &printer{e: e}, 0
	for node := range tree.Root().Descendants() {
		start := node.Start()
		for ; len(order) > 0 && e.spans[order[0]].start <= start; order = order[1:] {
			p.enter(order[0])
		}
		p.leaveBefore(start)
		switch {
		case start < skipTo:
		case node.IsComment():
			skipTo = node.End()
		case node.IsLeaf():
			p.token(node)
		case node.Kind() == "block":
			p.indentation(node)
		case node.Kind() == "string_content": // Python's, whose text is not all in its children
			p.token(node)
			skipTo = node.End()
		}
	}
	for _, index := range order {
		p.enter(index)
	}
	for len(p.open) > 0 {
		p.leave()
	}
}

func (p *printer) top() *openSymbol { return &p.open[len(p.open)-1] }

func (p *printer) enter(index int32) {
	whole, name := p.e.spans[index], p.e.File.Symbols[index].Name
	if p.leaveBefore(whole.start); len(p.open) > 0 {
		p.hashTo(whole.start)
		p.words = append(p.words, uint16(xxh3.HashString(name)))
	}
	p.open = append(p.open, openSymbol{index: index, name: name, end: whole.end, firstWord: len(p.words)})
}

func (p *printer) leaveBefore(offset int) {
	for len(p.open) > 1 && p.top().end <= offset {
		p.leave()
	}
}

func (p *printer) leave() {
	p.hashTo(p.top().end)
	symbol := p.top()
	distinct := p.words[symbol.firstWord:symbol.firstWord]
	for _, word := range p.words[symbol.firstWord:] {
		if p.seen[word/64]&(1<<(word%64)) == 0 {
			p.seen[word/64] |= 1 << (word % 64)
			distinct = append(distinct, word)
		}
	}
	for _, word := range distinct {
		p.seen[word/64] = 0
	}
	p.e.File.Details[symbol.index].Print = graph.Print{Text: uint64(symbol.text), Shape: uint64(symbol.shape), Tokens: graph.Sample(distinct)}
	p.words, p.open = p.words[:symbol.firstWord], p.open[:len(p.open)-1]
}

// hashTo leaves out the blank space and separators between a symbol's children, so that adding one does not change it.
func (p *printer) hashTo(offset int) {
	if offset > p.hashed {
		if text := strings.Trim(p.e.Text[p.hashed:offset], " \t\r\n,;"); text != "" {
			p.top().text = p.top().text.With(text)
		}
		p.hashed = offset
	}
}

// token leaves out what a formatter adds or changes, and the symbol's own name, which a rename does.
func (p *printer) token(node syntax.Node) {
	symbol, text := p.top(), node.Text()
	if text == "" || text == symbol.name || isPunctuation(text) && node.Kind() != "string_content" && node.Kind() != "string_fragment" {
		return
	}
	hash := xxh3.HashString(text)
	if symbol.shape = symbol.shape.Mix(graph.Key(hash)); len(text) > 1 || node.IsNamed() {
		p.words = append(p.words, uint16(hash))
	}
}

func isPunctuation(text string) bool {
	for _, c := range []byte(text) {
		if c != ',' && c != ';' && c != '\'' && c != '"' && c != '\n' {
			return false
		}
	}
	return true
}

// indentation counts the statements of a block that has no braces, where moving one out changes no token.
func (p *printer) indentation(block syntax.Node) {
	if symbol := p.top(); !block.Has("{") && p.e.File.Symbols[symbol.index].Class.IsCallable() {
		for range block.Children() {
			symbol.shape = symbol.shape.Mix(1)
		}
	}
}
