package verdict

import (
	"context"
	"os"

	"github.com/zeebo/xxh3"

	"rolekit/indexer/internal/languages"
	"rolekit/indexer/internal/syntax"
	"rolekit/indexer/internal/workspace"
)

// mostKept bounds the bytes of the documents that a Snapshot holds.
const mostKept = 8 << 20

// Snapshot reads the versions of some files that an index holds. They are parsed
// again, which is far cheaper than compiling them, so that the index need keep no columns.
type Snapshot struct {
	root      *os.Root
	languages languages.Set
	hashes    map[string]int64
	parser    *syntax.Parser
	documents map[string]*Document
	kept      int
}

// NewSnapshot takes the hashes of the files, by their paths. It is for one goroutine, which closes it.
func NewSnapshot(ctx context.Context, root *os.Root, all languages.Set, hashes map[string]int64) *Snapshot {
	return &Snapshot{root: root, languages: all, hashes: hashes, parser: syntax.NewParser(ctx), documents: map[string]*Document{}}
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
	if known, ok := s.documents[path]; ok || !s.Has(path) {
		return known
	}
	if s.kept > mostKept {
		s.documents, s.kept = map[string]*Document{}, 0
	}
	s.documents[path] = nil
	if text, err := workspace.ReadText(s.root, path, nil); err == nil && int64(xxh3.Hash(text)) == s.hashes[path] {
		if facts, err := s.languages.Read(s.parser, path, text); err == nil {
			s.documents[path], s.kept = newDocument(facts, string(text)), s.kept+len(text)
		}
	}
	return s.documents[path]
}
