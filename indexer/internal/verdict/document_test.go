package verdict

import (
	"testing"

	"pgregory.net/rapid"

	"rolekit/indexer/internal/graph"
	"rolekit/internal/seeded"
)

func TestAPositionLeadsBackToItsOffset(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom([]rune("a \né🐕"))).Draw(t, "text")
		document := newDocument(&graph.File{}, text)
		for offset := range text {
			if at := document.PositionAt(int32(offset)); document.OffsetAt(at, UTF16) != int32(offset) {
				t.Fatalf("%d is at %v, which is %d", offset, at, document.OffsetAt(at, UTF16))
			}
		}
		for _, at := range []Position{{Line: -1}, {Column: -1}, {Line: len(text) + 1}, {Column: len(text) + 1}} {
			if offset := document.OffsetAt(at, UTF16); offset != graph.Nowhere {
				t.Fatalf("%v is %d", at, offset)
			}
		}
	})
}
