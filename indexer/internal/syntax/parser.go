// Package syntax parses with tree-sitter. A tree is copied into one flat array by a single
// call into C, because crossing cgo for each node costs several times the parse itself.
package syntax

// #include "flatten.h"
import "C"

import (
	"context"
	"errors"
	"sync"
	"time"
	"unsafe"

	sitter "github.com/tree-sitter/go-tree-sitter"
)

// The binding sends each malloc through a Go callback, which would make parsing nearly twice as slow.
func init() { C.pool_install() }

// parseTimeout ends the rare error recovery that would take minutes.
const parseTimeout = 10 * time.Second

// Grammar is a language's parser tables, and the names in them.
type Grammar struct {
	tables  unsafe.Pointer
	kinds   []string
	isNamed []bool
	fields  []string
}

// NewGrammar takes what a grammar module's Language function returns.
func NewGrammar(tables unsafe.Pointer) *Grammar {
	language, g := sitter.NewLanguage(tables), &Grammar{tables: tables}
	for id := range uint16(language.NodeKindCount()) {
		g.kinds, g.isNamed = append(g.kinds, language.NodeKindForId(id)), append(g.isNamed, language.NodeKindIsNamed(id))
	}
	g.kinds, g.isNamed = append(g.kinds, "ERROR"), append(g.isNamed, true)
	for id := range uint16(language.FieldCount() + 1) {
		g.fields = append(g.fields, language.FieldNameForId(id))
	}
	return g
}

// Kinds returns the name of each kind of node, by Node.KindID.
func (g *Grammar) Kinds() []string { return g.kinds }

// Parser parses one text at a time.
type Parser struct {
	flattener *C.Flattener
	stop      func() bool
	closing   sync.Mutex
}

// NewParser returns a parser that gives up once ctx is done.
func NewParser(ctx context.Context) *Parser {
	p := &Parser{flattener: C.flattener_new(C.uint64_t(parseTimeout.Microseconds()))}
	p.stop = context.AfterFunc(ctx, func() {
		p.closing.Lock()
		defer p.closing.Unlock()
		if p.flattener != nil {
			C.flattener_cancel(p.flattener)
		}
	})
	return p
}

// Close frees the parser. Its trees live on.
func (p *Parser) Close() {
	p.stop()
	p.closing.Lock()
	defer p.closing.Unlock()
	C.flattener_delete(p.flattener)
	p.flattener = nil
}

// Parse returns the tree of source[start:end]. Its nodes take their text from shown, which is as
// long as source: a language may blank out what its grammar does not know, and still show it.
func (p *Parser) Parse(grammar *Grammar, source, shown string, start, end int) (*Tree, error) {
	text := (*C.char)(unsafe.Pointer(unsafe.StringData(source[start:end]))) // C only reads it, during the call
	if !C.flatten(p.flattener, grammar.tables, text, C.uint32_t(end-start), C.uint32_t(start)) {
		return nil, errors.New("parsing it took too long")
	}
	tree := &Tree{grammar: grammar, text: shown, HasError: bool(p.flattener.has_error)}
	tree.nodes = append(tree.nodes, unsafe.Slice((*flatNode)(unsafe.Pointer(p.flattener.nodes)), p.flattener.count)...) // the same layout
	return tree, nil
}

// ReleaseMemory gives the system back what closed parsers have freed.
func ReleaseMemory() { C.release_free_memory() }
