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
	Source []string
}

// textOf puts what says most first, as the end may be cut off. A model with a vector for each token reads code.
// One with a single vector is one for prose: it gets words, and no body, which only blurs it.
func (m model) textOf(s Symbol) string {
	if !m.isLate {
		return strings.Join(strings.Fields(words.Spaced(s.Local)+": "+s.Doc+" "+words.Telling(s.Signature)), " ")
	}
	text := s.Local + "\n" + s.Doc + "\n"
	for _, line := range s.Source {
		text += strings.TrimSpace(line[:min(len(line), longestText)]) + "\n"
	}
	return text[:min(len(text), longestText)]
}

func (m model) queryOf(text string) string {
	if text = text[:min(len(text), longestText)]; m.isLate {
		return text
	}
	return words.Spaced(text)
}
