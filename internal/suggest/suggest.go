// Package suggest finishes an error about an unknown word with the likely one.
package suggest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Hint returns `; did you mean "x"?` when a choice is near word, and lists the choices otherwise.
func Hint(word string, choices []string) string {
	if len(choices) == 0 {
		return ""
	}
	choices = slices.Sorted(slices.Values(choices))
	best, bestDistance := "", min(max(len(word)/3, 2), 4, len(word)-1)+1
	for _, choice := range choices {
		if distance := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(choice)); distance < bestDistance {
			best, bestDistance = choice, distance
		}
	}
	if best != "" {
		return fmt.Sprintf("; did you mean %q?", best)
	}
	return "; choose from " + strings.Join(choices, ", ")
}
