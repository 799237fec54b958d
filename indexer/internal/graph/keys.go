package graph

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/zeebo/xxh3"
)

// Key names a node. It comes from the file's path, the names that lead to the symbol and its
// Overload, so an edit elsewhere does not change it, and neither does building the index again.
type Key int64

// With returns the key of something below k.
func (k Key) With(part string) Key { return Key(xxh3.HashStringSeed(part, uint64(k))) }

// Mix returns a key that depends on two.
func (k Key) Mix(other Key) Key {
	mixed := (uint64(k) ^ uint64(other)) * 0x9e3779b97f4a7c15
	return Key(mixed>>29|mixed<<35) + 1
}

func (k Key) String() string { return fmt.Sprintf("%016x", uint64(k)) }

// MarshalText gives JSON a string, as not every reader keeps 64 bits of a number.
func (k Key) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// ParseKey undoes String.
func ParseKey(text string) (Key, bool) {
	number, err := strconv.ParseUint(text, 16, 64)
	return Key(number), err == nil && len(text) == 16
}

// FileKey returns the key of a file's own node.
func FileKey(path string) Key { return Key(1).With(path) }

// NameKey stands for whatever a name means, where that is not known.
func NameKey(name string) Key { return Key(2).With(name) }

// GroupKey names a table of Shares.
func GroupKey(group string) Key { return Key(3).With(group) }

// Tokens is a set of hashed words, in order. Of a large set only the lowest MaxTokens are kept, which is a fair sample.
type Tokens []uint16

// MaxTokens bounds Tokens.
const MaxTokens = 96

// Sample turns distinct hashes into Tokens.
func Sample(hashes []uint16) Tokens {
	slices.Sort(hashes)
	return slices.Clone(hashes[:min(len(hashes), MaxTokens)])
}

// Jaccard returns the share of the tokens in either set that are in both.
func (t Tokens) Jaccard(other Tokens) float64 {
	both, either, i, j := 0, 0, 0, 0
	// Past the end of a sample, nothing is known of its set.
	for ; (i < len(t) || j < len(other)) && i < MaxTokens && j < MaxTokens; either++ {
		switch {
		case j == len(other) || i < len(t) && t[i] < other[j]:
			i++
		case i == len(t) || other[j] < t[i]:
			j++
		default:
			both, i, j = both+1, i+1, j+1
		}
	}
	return float64(both) / float64(max(either, 1))
}
