package meaning

import (
	"strings"

	"rolekit/indexer/internal/store"
	"rolekit/indexer/internal/words"
)

// MostLines bounds the source of a Symbol, and longestText a text. A model reads less than either.
const (
	MostLines   = 60
	longestText = 4000
)

// Symbol is one with the start of its source.
type Symbol struct {
	store.Node
	Path   string
	Source []string
}

// text puts what says most first, as the end may be cut off.
func (s Symbol) text() string {
	source := strings.Join(s.Source, " ")
	source = source[:min(len(source), longestText)]
	return strings.TrimSpace(words.Spaced(s.Local) + ". " + s.Doc + " " + words.Telling(source))
}
