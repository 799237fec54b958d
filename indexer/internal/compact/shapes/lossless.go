package shapes

import (
	"slices"

	"rolekit/indexer/internal/compact/lines"
)

// lossless makes a step of a form that can be read back. The form is used only where that gives what went in.
func lossless(encode, decode func([]string) []string) lines.Step {
	return func(in []string, out *lines.Text) bool {
		encoded := encode(in)
		out.Keep(encoded...)
		return size(encoded) < size(in) && slices.Equal(decode(encoded), in)
	}
}

func size(text []string) (bytes int) {
	for _, line := range text {
		bytes += len(line) + 1
	}
	return bytes
}
