// Package ngram tells, from a few bytes for each file, which files cannot hold a text.
package ngram

import "math/bits"

// Filter has a bit set for each run of four bytes in a text, whatever their case. Its length is a power of two.
// Runs of three tell too little: most large files have all those of an English phrase.
type Filter []byte

const (
	smallest = 32
	largest  = 128 << 10
)

func fold(c byte) uint32 {
	if c-'A' < 26 {
		c |= 0x20
	}
	return uint32(c)
}

func hash(window uint32) uint32 { return window * 0x9e3779b1 >> 12 }

// New returns the filter of a text. It is halved for as long as that leaves most of its bits clear.
func New(text []byte) Filter {
	f := make(Filter, min(max(1<<bits.Len(uint(len(text))/2), smallest), largest))
	mask, window := uint32(len(f)*8-1), uint32(0)
	for _, c := range text {
		window = window<<8 | fold(c)
		bit := hash(window) & mask
		f[bit/8] |= 1 << (bit % 8)
	}
	set := 0
	for _, b := range f {
		set += bits.OnesCount8(b)
	}
	for len(f) > smallest && set < len(f)*3/2 {
		half := len(f) / 2
		for i, b := range f[half:] {
			f[i] |= b
		}
		f = f[:half]
	}
	return f
}

// Query is the runs that a text must have.
type Query []uint32

// Of returns the runs of a literal. It leaves out those beyond ASCII, whose other case is other bytes.
func Of(literal string) (q Query) {
	window := uint32(0)
	for i := range len(literal) {
		if window = window<<8 | fold(literal[i]); i >= 3 && window&0x80808080 == 0 {
			q = append(q, hash(window))
		}
	}
	return q
}

// MayHold reports false only for a text that lacks one of the runs.
func (f Filter) MayHold(q Query) bool {
	mask := uint32(len(f)*8 - 1)
	for _, run := range q {
		if bit := run & mask; len(f) > 0 && f[bit/8]&(1<<(bit%8)) == 0 {
			return false
		}
	}
	return true
}
