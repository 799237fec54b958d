package codec

import (
	"encoding/binary"
	"iter"

	"rolekit/indexer/internal/graph"
)

const confirmedBit = 1 << 6 // above the kind

// ByTarget yields the runs of edges that have one target.
func ByTarget(edges []graph.Edge) iter.Seq[[]graph.Edge] {
	return func(yield func([]graph.Edge) bool) {
		for start, end := 0, 0; start < len(edges); start = end {
			for end < len(edges) && edges[end].Target == edges[start].Target {
				end++
			}
			if !yield(edges[start:end]) {
				return
			}
		}
	}
}

// Edges packs edges that are in the order of their targets.
func Edges(edges []graph.Edge) []byte {
	blob := make([]byte, 0, 16+14*len(edges))
	for run := range ByTarget(edges) {
		blob = appendInts(binary.LittleEndian.AppendUint64(blob, uint64(run[0].Target)), len(run))
		for _, edge := range run {
			how := int(edge.Kind)<<2 | int(edge.Confidence)
			if edge.IsConfirmed {
				how |= confirmedBit
			}
			blob = appendInts(binary.LittleEndian.AppendUint64(blob, uint64(edge.Source)), int(edge.Line), how)
		}
	}
	return seal(blob)
}

// AppendEdges undoes Edges.
func AppendEdges(edges []graph.Edge, blob []byte) ([]graph.Edge, error) {
	r, err := unseal(blob)
	for len(r.rest) > 0 {
		target := r.key()
		for range r.int() {
			source, line, how := r.key(), r.int(), r.int()
			edges = append(edges, graph.Edge{Source: source, Target: target, Line: int32(line), Kind: graph.EdgeKind(how &^ confirmedBit >> 2), Confidence: graph.Confidence(how & 3), IsConfirmed: how&confirmedBit != 0})
		}
	}
	return edges, err
}

// Bytes seals a blob that has no structure.
func Bytes(data []byte) []byte { return seal(data[:len(data):len(data)]) }

// ReadBytes undoes Bytes.
func ReadBytes(blob []byte) ([]byte, error) {
	r, err := unseal(blob)
	return r.rest, err
}

// Tokens packs a set of tokens.
func Tokens(tokens graph.Tokens) []byte {
	blob := make([]byte, 0, 2*len(tokens))
	for _, token := range tokens {
		blob = binary.LittleEndian.AppendUint16(blob, token)
	}
	return blob
}

// ReadTokens undoes Tokens.
func ReadTokens(blob []byte) graph.Tokens {
	tokens := make(graph.Tokens, len(blob)/2)
	for i := range tokens {
		tokens[i] = binary.LittleEndian.Uint16(blob[2*i:])
	}
	return tokens
}
