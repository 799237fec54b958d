// Package codec packs facts and edges into blobs. An edit loads the declarations of
// a hundred files or more, which a reflecting encoder would make its largest cost.
package codec

import (
	"encoding/binary"
	"errors"
	"hash/crc32"

	"rolekit/indexer/internal/graph"
)

// ErrDamaged says that a blob is not as it was written.
var ErrDamaged = errors.New("a record of the index is damaged")

// writer builds a blob of three parts: the distinct strings, the expressions with each after its operands, and the body.
type writer struct {
	body, exprs, text []byte
	strings           map[string]int
	known             map[*graph.Expr]int
	lengths           []byte
}

func newWriter(size int) *writer {
	return &writer{strings: make(map[string]int, size/2), known: make(map[*graph.Expr]int, size)}
}

func appendInts(to []byte, numbers ...int) []byte {
	for _, number := range numbers {
		to = binary.AppendUvarint(to, uint64(number))
	}
	return to
}

func (w *writer) ints(numbers ...int) { w.body = appendInts(w.body, numbers...) }

func (w *writer) string(text string) int {
	id, ok := w.strings[text]
	if !ok {
		id = len(w.strings)
		w.strings[text], w.text, w.lengths = id, append(w.text, text...), appendInts(w.lengths, len(text))
	}
	return id
}

// expr returns the number of an expression, which for nil is 0.
func (w *writer) expr(e *graph.Expr) int {
	if e == nil {
		return 0
	}
	if id, ok := w.known[e]; ok {
		return id
	}
	of := w.expr(e.Of)
	for _, arg := range e.Args {
		w.expr(arg)
	}
	w.exprs = appendInts(w.exprs, int(e.Op), int(e.Space), int(e.Scope), w.string(e.Name), of, len(e.Args))
	for _, arg := range e.Args {
		w.exprs = appendInts(w.exprs, w.known[arg])
	}
	w.known[e] = len(w.known) + 1
	return len(w.known)
}

func (w *writer) list(exprs []*graph.Expr) {
	w.ints(len(exprs))
	for _, e := range exprs {
		w.ints(w.expr(e))
	}
}

func (w *writer) finish() []byte {
	blob := appendInts(make([]byte, 0, 32+len(w.text)+len(w.lengths)+len(w.exprs)+len(w.body)), len(w.strings), len(w.known), len(w.text))
	return seal(append(append(append(append(blob, w.text...), w.lengths...), w.exprs...), w.body...))
}

// seal adds a checksum. SQLite has none, and a reader trusts the numbers in a blob.
func seal(blob []byte) []byte {
	return binary.LittleEndian.AppendUint32(blob, crc32.ChecksumIEEE(blob))
}

type reader struct {
	rest    []byte
	strings []string
	exprs   []graph.Expr
}

func unseal(blob []byte) (reader, error) {
	end := len(blob) - crc32.Size
	if end < 0 || binary.LittleEndian.Uint32(blob[end:]) != crc32.ChecksumIEEE(blob[:end]) {
		return reader{}, ErrDamaged
	}
	return reader{rest: blob[:end]}, nil
}

func open(blob []byte) (*reader, error) {
	r, err := unseal(blob)
	if err != nil || len(r.rest) == 0 {
		return nil, ErrDamaged
	}
	r.strings, r.exprs = make([]string, r.int()), make([]graph.Expr, r.int())
	length := r.int()
	text := string(r.rest[:length])
	r.rest = r.rest[length:]
	for i := range r.strings {
		length = r.int()
		r.strings[i], text = text[:length], text[length:]
	}
	for i := range r.exprs {
		r.exprs[i] = graph.Expr{Op: graph.Op(r.int()), Space: graph.Space(r.int()), Scope: int32(r.int()), Name: r.string(), Of: r.expr(), Args: r.list()}
	}
	return &r, nil
}

func (r *reader) int() int {
	number, length := binary.Uvarint(r.rest)
	r.rest = r.rest[length:]
	return int(number)
}

func (r *reader) key() graph.Key {
	key := graph.Key(binary.LittleEndian.Uint64(r.rest))
	r.rest = r.rest[8:]
	return key
}

func (r *reader) string() string { return r.strings[r.int()] }

func (r *reader) expr() *graph.Expr {
	if id := r.int(); id > 0 {
		return &r.exprs[id-1]
	}
	return nil
}

func (r *reader) list() (exprs []*graph.Expr) {
	if count := r.int(); count > 0 {
		exprs = make([]*graph.Expr, count)
	}
	for i := range exprs {
		exprs[i] = r.expr()
	}
	return exprs
}
