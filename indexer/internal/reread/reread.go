// Package reread answers a second read with what has changed, for a caller that is known to hold the first.
package reread

import (
	"regexp"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"rolekit/indexer/internal/compact"
	"rolekit/indexer/internal/recall"
)

// Texts between these sizes are worth a tag.
const (
	smallest = 1000
	largest  = 1 << 20
)

// Tag keeps an answer, and ends it with its hash. Whoever can give that back has seen it.
func Tag(store recall.Store, answer string) string {
	if len(answer) < smallest || len(answer) > largest {
		return answer
	}
	id, err := store.Save([]byte(answer))
	if err != nil {
		return answer
	}
	return answer + "hash:" + id + "\n"
}

// cutTag returns "" for the hash of an answer that has none.
func cutTag(tagged string) (answer, hash string) {
	start := strings.LastIndexByte(strings.TrimSuffix(tagged, "\n"), '\n') + 1
	if parts := regexp.MustCompile(`^hash:([0-9a-f]{8})\n?$`).FindStringSubmatch(tagged[start:]); parts != nil {
		return tagged[:start], parts[1]
	}
	return tagged, ""
}

// Since returns a tagged answer for a caller that holds an earlier one: that it is unchanged, the difference, or else all of it.
func Since(store recall.Store, tagged, held string) string {
	held = strings.TrimPrefix(strings.TrimPrefix(strings.TrimSpace(held), "hash:"), "unchanged:")
	answer, hash := cutTag(tagged)
	earlier, err := store.Load(held, largest)
	if hash == "" || err != nil || pathOf(string(earlier)) != pathOf(answer) {
		return tagged
	}
	ending := "Whole: " + recall.Command(hash) + "\n"
	if string(earlier) == answer {
		return "unchanged:" + hash + "\n" + ending
	}
	// Without the headings, the lines of a whole file keep their own numbers.
	_, before, _ := strings.Cut(string(earlier), "\n")
	heading, after, _ := strings.Cut(answer, "\n")
	difference, err := udiff.ToUnified("hash:"+held, "hash:"+hash, before, udiff.Lines(before, after), 1)
	if difference == "" {
		difference = "the lines of hash:" + held + ", now hash:" + hash + "\n"
	}
	if short := heading + "\n" + difference + ending; err == nil && len(short) < len(answer)/2 && compact.IsWorthIt(short, answer) {
		return short
	}
	return tagged
}

func pathOf(answer string) string {
	heading, _, _ := strings.Cut(answer, "\n")
	return heading[:max(strings.LastIndexByte(heading, ':'), 0)]
}
