package verdict

import (
	"slices"
	"strings"
	"unicode/utf16"

	"rolekit/indexer/internal/graph"
)

// Document is a source file, parsed.
type Document struct {
	*graph.File
	Text       string
	lineStarts []int
	byName     map[int32]int // the index of a symbol, by the offset of its name
}

func newDocument(facts *graph.File, text string) *Document {
	d := &Document{File: facts, Text: text, lineStarts: []int{0}, byName: map[int32]int{}}
	for line := range strings.Lines(text) {
		d.lineStarts = append(d.lineStarts, d.lineStarts[len(d.lineStarts)-1]+len(line))
	}
	for i, extent := range facts.Extents {
		if class := facts.Symbols[i].Class; extent.Name != graph.Nowhere && class != graph.Block {
			d.byName[extent.Name] = i
		}
	}
	return d
}

// Position is counted from 0, as compilers do.
type Position struct {
	Line   int `json:"line"`
	Column int `json:"character"`
}

// Unit returns how many columns a character takes.
type Unit func(rune) int

// UTF16 is the Unit of LSP.
func UTF16(c rune) int { return utf16.RuneLen(c) }

// PositionAt returns that of an offset, in UTF16.
func (d *Document) PositionAt(offset int32) Position {
	next, _ := slices.BinarySearch(d.lineStarts[:max(len(d.lineStarts)-1, 1)], int(offset)+1)
	at := Position{Line: next - 1}
	for _, c := range d.Text[d.lineStarts[at.Line]:offset] {
		at.Column += UTF16(c)
	}
	return at
}

// OffsetAt returns that of a position, or graph.Nowhere if the text has none such.
func (d *Document) OffsetAt(at Position, unit Unit) int32 {
	if at.Line < 0 || at.Line >= len(d.lineStarts)-1 {
		return graph.Nowhere
	}
	line, column := d.Text[d.lineStarts[at.Line]:d.lineStarts[at.Line+1]], 0
	for i, c := range strings.TrimSuffix(line, "\n") + "\n" {
		if column == at.Column {
			return int32(d.lineStarts[at.Line] + i)
		}
		column += unit(c)
	}
	return graph.Nowhere
}

// symbolAt returns the index of the symbol that is defined at an offset, or 0.
func (d *Document) symbolAt(offset int32) int {
	if i, ok := d.byName[offset]; ok {
		return i
	}
	for i, extent := range slices.Backward(d.Extents) {
		if offset < extent.Start || offset >= extent.End {
			continue
		}
		// Overloads are one symbol with several names, and some compilers point at a constructor's modifiers.
		rest, isNamed := strings.CutPrefix(d.Text[offset:], d.Symbols[i].Name)
		isOverload := isNamed && d.Symbols[i].Class.IsCallable() && strings.IndexAny(rest, "(<") == 0
		if isOverload || d.Symbols[i].Class == graph.Constructor && offset < extent.Name {
			return i
		}
	}
	return 0
}
