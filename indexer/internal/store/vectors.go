package store

import (
	"database/sql"
	"errors"
	"fmt"

	"rolekit/indexer/internal/codec"
	"rolekit/indexer/internal/graph"
)

// VectorsVersion covers the tables, the blobs and the text that is encoded. It is part of the file's name.
const VectorsVersion = 1

// A row's number is never used twice, so a reader can ask for the rows that are new to it.
const vectorsSchema = `
CREATE TABLE IF NOT EXISTS centroids (row INTEGER PRIMARY KEY AUTOINCREMENT, key INTEGER UNIQUE, text_hash INTEGER, data BLOB);
CREATE TABLE IF NOT EXISTS tokens (key INTEGER PRIMARY KEY, data BLOB);
CREATE TABLE IF NOT EXISTS progress (one INTEGER PRIMARY KEY, wanted INTEGER, done INTEGER, trouble TEXT);
`

// Vectors are those of one model. They take minutes to make, so they have a file of their own, which outlives a rebuilt index.
// Errors stick, as in a Store.
type Vectors struct{ s *Store }

// OpenVectors opens the file at path. A writer makes it, and a reader fails if it is missing.
func OpenVectors(path string, isWriter bool) (Vectors, error) {
	pragmas := "_pragma=busy_timeout(10000)&_pragma=cache_size(-1000)&mode=rw"
	if isWriter {
		pragmas += "c&_pragma=journal_mode(wal)&_pragma=synchronous(normal)&_pragma=journal_size_limit(4194304)"
	}
	s := connect(path, pragmas)
	if isWriter {
		s.script(vectorsSchema)
	}
	if s.err != nil {
		return Vectors{}, errors.Join(fmt.Errorf("%s: %w", path, s.err), s.Close())
	}
	return Vectors{s}, nil
}

// Close closes the file.
func (v Vectors) Close() error { return v.s.Close() }

// Within runs work in a transaction.
func (v Vectors) Within(work func()) error {
	v.s.Begin()
	work()
	return v.s.End(nil)
}

// Progress is how far the writer has got.
type Progress struct {
	Wanted, Done int
	Trouble      string
}

// Progress returns what PutProgress wrote.
func (v Vectors) Progress() (p Progress) {
	v.s.each("SELECT wanted, done, trouble FROM progress", nil, []any{&p.Wanted, &p.Done, &p.Trouble}, func() {})
	return p
}

// PutProgress records how far the writer has got.
func (v Vectors) PutProgress(p Progress) {
	v.s.exec("REPLACE INTO progress VALUES (1, ?, ?, ?)", p.Wanted, p.Done, p.Trouble)
}

// TextHashes returns the version of each symbol that has a vector.
func (v Vectors) TextHashes() map[graph.Key]int64 {
	hashes := map[graph.Key]int64{}
	var key graph.Key
	var hash int64
	v.s.each("SELECT key, text_hash FROM centroids", nil, []any{number(&key), number(&hash)}, func() { hashes[key] = hash })
	return hashes
}

// Put writes a symbol's vectors. A model with one for each text gives no tokens.
func (v Vectors) Put(key graph.Key, textHash int64, centroid, tokens []byte) {
	if v.s.exec("REPLACE INTO centroids VALUES (NULL, ?, ?, ?)", int64(key), textHash, codec.Bytes(centroid)); tokens != nil {
		v.s.exec("REPLACE INTO tokens VALUES (?, ?)", int64(key), codec.Bytes(tokens))
	}
}

// Delete removes a symbol's vectors.
func (v Vectors) Delete(key graph.Key) {
	v.s.exec("DELETE FROM centroids WHERE key = ?", int64(key))
	v.s.exec("DELETE FROM tokens WHERE key = ?", int64(key))
}

// EachCentroid gives use those that were written after a row, and returns the last row. A centroid lasts until use returns.
func (v Vectors) EachCentroid(after int64, use func(key graph.Key, centroid []byte)) (last int64) {
	var key graph.Key
	last = after
	v.eachBlob("SELECT row, key, data FROM centroids WHERE row > ? ORDER BY row", after, func(data []byte) { use(key, data) }, number(&last), number(&key))
	return last
}

// EachTokens gives use the vectors of the tokens of some symbols.
func (v Vectors) EachTokens(keys []graph.Key, use func(key graph.Key, tokens []byte)) {
	var key graph.Key
	v.eachBlob("SELECT key, data FROM tokens WHERE key IN (SELECT value FROM json_each(?))", jsonList(keys), func(data []byte) { use(key, data) }, number(&key))
}

// eachBlob is for a query whose last column is a sealed blob.
func (v Vectors) eachBlob(query string, arg any, use func([]byte), into ...any) {
	var blob sql.RawBytes
	v.s.each(query, []any{arg}, append(into, &blob), func() {
		data, err := codec.ReadBytes(blob)
		if v.s.Fail(err); err == nil {
			use(data)
		}
	})
}
