package verdict

import (
	"context"
	"os"

	"github.com/zeebo/xxh3"

	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/languages"
	"rolekit/indexer/internal/syntax"
	"rolekit/indexer/internal/workspace"
)

// mostKept bounds the text of the outlines that a Snapshot holds.
const mostKept = 8 << 20

// Snapshot reads the versions of some files that an index holds. They are parsed
// again, which is far cheaper than compiling them, so that the index need keep no columns.
type Snapshot struct {
	root      *os.Root
	languages languages.Set
	hashes    map[string]int64
	parser    *syntax.Parser
	outlines  map[string]*Document
	kept      int
}

// NewSnapshot takes the hashes of the files, by their paths. It is for one goroutine, which closes it.
func NewSnapshot(ctx context.Context, root *os.Root, all languages.Set, hashes map[string]int64) *Snapshot {
	return &Snapshot{root: root, languages: all, hashes: hashes, parser: syntax.NewParser(ctx), outlines: map[string]*Document{}}
}

// Close frees the parser.
func (s *Snapshot) Close() { s.parser.Close() }

// Has reports whether a path is that of an indexed source.
func (s *Snapshot) Has(path string) bool {
	_, ok := s.hashes[path]
	return ok
}

// Document returns nil for a file that is not indexed, or is no longer as it was then.
func (s *Snapshot) Document(path string) *Document {
	text, err := workspace.ReadText(s.root, path, nil)
	if err != nil || !s.Has(path) || int64(xxh3.Hash(text)) != s.hashes[path] {
		return nil
	}
	facts, err := s.languages.Read(s.parser, path, text)
	if err != nil {
		return nil
	}
	return newDocument(facts, string(text))
}

// outline is Document with only what finds a symbol by its place, which is small enough to keep.
func (s *Snapshot) outline(path string) *Document {
	if known, ok := s.outlines[path]; ok {
		return known
	}
	if s.kept > mostKept {
		s.outlines, s.kept = map[string]*Document{}, 0
	}
	document := s.Document(path)
	if s.outlines[path] = document; document != nil {
		for i, symbol := range document.Symbols {
			document.Symbols[i] = graph.Symbol{Key: symbol.Key, Name: symbol.Name, Class: symbol.Class}
		}
		document.File, s.kept = &graph.File{Symbols: document.Symbols, Extents: document.Extents}, s.kept+len(document.Text)
	}
	return document
}
