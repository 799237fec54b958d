package meaning

// #cgo CFLAGS: -O3
// #include "scores.h"
import "C"

import (
	"encoding/binary"
	"math"
	"slices"
	"unsafe"
)

const scaleSize = 4

// quantised is vectors of length 1, end to end, at a byte for each number.
type quantised []byte

func (q quantised) append(vector []float32) quantised {
	var squares, largest float64
	for _, number := range vector {
		squares, largest = squares+float64(number)*float64(number), max(largest, math.Abs(float64(number)))
	}
	step := max(largest, math.SmallestNonzeroFloat32) / math.MaxInt8
	q = binary.NativeEndian.AppendUint32(q, math.Float32bits(float32(step/max(math.Sqrt(squares), math.SmallestNonzeroFloat32))))
	for _, number := range vector {
		q = append(q, byte(int8(math.Round(float64(number)/step))))
	}
	return q
}

// cosines returns that of one vector with each of q's, in into if that is large enough.
func (q quantised) cosines(one quantised, into []float32) []float32 {
	count := len(q) / len(one)
	if into = slices.Grow(into[:0], count)[:count]; count > 0 {
		C.scores((*C.int8_t)(unsafe.Pointer(&one[0])), (*C.int8_t)(unsafe.Pointer(&q[0])), C.long(len(one)-scaleSize), C.long(count), (*C.float)(&into[0]))
	}
	return into
}

// encoded is a text as it is stored. With a model that has one vector for a text, there are no tokens.
type encoded struct{ centroid, tokens quantised }

func encode(vectors [][]float32) (e encoded) {
	mean := make([]float32, len(vectors[0]))
	for _, vector := range vectors {
		for i, number := range vector {
			mean[i] += number
		}
		if len(vectors) > 1 {
			e.tokens = e.tokens.append(vector)
		}
	}
	e.centroid = e.centroid.append(mean)
	return e
}

// maxSim adds up, for each token of a query, the cosine with the document's token that is most like it.
func (e encoded) maxSim(document quantised) (sum float32) {
	var cosines []float32
	for token := range slices.Chunk(e.tokens, len(e.centroid)) {
		if cosines = document.cosines(token, cosines); len(cosines) > 0 {
			sum += slices.Max(cosines)
		}
	}
	return sum
}
