package store

import (
	"time"

	"rolekit/indexer/internal/codec"
	"rolekit/indexer/internal/graph"
)

// maxDeletions bounds the journal. The oldest go first.
const maxDeletions = 20_000

// Deletion is a symbol that is gone.
type Deletion struct {
	Node
	Path string
	Time time.Time
}

// Journal records deletions.
func (s *Store) Journal(deletions []Deletion) {
	for _, d := range deletions[max(len(deletions)-maxDeletions, 0):] {
		s.exec("INSERT INTO deletions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
			int64(d.ID), d.Time.Unix(), d.Path, d.Name, d.Local, d.Kind, int64(d.Class), d.Line, int64(d.Shape), codec.Tokens(d.Tokens))
	}
	s.exec("DELETE FROM deletions WHERE row <= (SELECT max(row) FROM deletions) - ?", maxDeletions)
}

// Revive takes a symbol that is back out of the journal.
func (s *Store) Revive(d Deletion) { s.exec("DELETE FROM deletions WHERE row = ?", d.Row) }

// DeletionsSince returns the latest deletions after a time.
func (s *Store) DeletionsSince(since time.Time, most int) []Deletion {
	return s.deletions("row > (SELECT max(row) FROM deletions) - ? AND time >= ?", most, since.Unix())
}

// DeletionsOf returns those of an identity or a name, the latest first.
func (s *Store) DeletionsOf(id graph.Key, name string) []Deletion {
	return s.deletions("id = ? OR name = ?", int64(id), name)
}

// CountDeletions returns the length of the journal.
func (s *Store) CountDeletions() int { return one[int](s, "SELECT count(*) FROM deletions") }

func (s *Store) deletions(condition string, args ...any) (deletions []Deletion) {
	var d Deletion
	var seconds int64
	var tokens []byte
	into := []any{&d.Row, number(&d.ID), &seconds, &d.Path, &d.Name, &d.Local, &d.Kind, number(&d.Class), &d.Line, number(&d.Shape), &tokens}
	s.each("SELECT * FROM deletions WHERE "+condition+" ORDER BY row DESC", args, into, func() {
		d.Time, d.Tokens = time.Unix(seconds, 0), codec.ReadTokens(tokens)
		deletions = append(deletions, d)
	})
	return deletions
}
