package store

import (
	"strings"

	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/words"
)

// Words are what a node is found by: its name, the names around it, and its signature and doc.
type Words struct{ name, place, prose string }

// WordsOf returns a node's words. Those that nobody looks for have none.
func WordsOf(n Node, path string) Words {
	if n.Class == graph.Block || n.Class == graph.Source || n.Name[0]-'0' < 10 {
		return Words{}
	}
	stem, _, _ := strings.Cut(path[strings.LastIndexByte(path, '/')+1:], ".")
	_, afterName, _ := strings.Cut(n.Signature, n.Name)
	return Words{words.Spaced(n.Name), words.Telling(strings.TrimSuffix(n.Local, n.Name) + " " + stem), words.Telling(n.Doc + " " + afterName)}
}

func (s *Store) insertWords(row int64, w Words) {
	if w.name != "" {
		s.exec("INSERT INTO search (rowid, name, place, prose) VALUES (?, ?, ?, ?)", row, w.name, w.place, w.prose)
	}
}

func (s *Store) deleteWords(row int64) { s.exec("DELETE FROM search WHERE rowid = ?", row) }

// Hit is a node that a search found. A higher score is better.
type Hit struct {
	Node
	Score float64
}

// Search returns the nodes that best match some words, by BM25. They need have only one, unless needsAll.
func (s *Store) Search(terms []string, needsAll bool, most int) (hits []Hit) {
	quoted, operator := make([]string, len(terms)), " OR "
	for i, term := range terms {
		quoted[i] = `"` + strings.ReplaceAll(term, `"`, `""`) + `"`
	}
	if len(terms) == 0 {
		return nil
	} else if needsAll {
		operator = " AND "
	}
	var hit Hit
	s.each("SELECT "+nodeColumns+", score FROM nodes JOIN (SELECT rowid AS found, -bm25(search, 6, 2, 1) AS score FROM search WHERE search MATCH ? ORDER BY score DESC LIMIT ?) ON row = found",
		[]any{strings.Join(quoted, operator), most}, append(hit.places(), &hit.Score), func() {
			s.verify(hit.storedSum == hit.sum())
			hits = append(hits, hit)
		})
	return hits
}
