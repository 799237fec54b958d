package notes

import (
	"regexp"
	"strings"
)

// withoutPrivate drops what is between <private> and </private>. They may nest, and one that is never closed takes the rest.
func withoutPrivate(text string) string {
	var kept strings.Builder
	depth, from := 0, 0
	for _, tag := range regexp.MustCompile(`(?i)<(/?)private(?:\s[^<>]*)?>`).FindAllStringSubmatchIndex(text, -1) {
		if depth == 0 {
			kept.WriteString(text[from:tag[0]])
		}
		if from = tag[1]; tag[2] == tag[3] {
			depth++
		} else {
			depth = max(depth-1, 0)
		}
	}
	if depth == 0 {
		kept.WriteString(text[from:])
	}
	return kept.String()
}
