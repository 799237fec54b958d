package command

import (
	"slices"
	"strings"

	"rolekit/internal/suggest"
)

// Choose checks a flag's names, in any case, against the known ones. "all" stands for each of those, and none gives nil.
func Choose(noun string, given, known []string) (names []string, err error) {
	choices := append(slices.Clone(known), "all")
	for _, name := range given {
		if !slices.Contains(choices, strings.ToLower(name)) {
			return nil, Usagef("unknown %s %q%s", noun, name, suggest.Hint(name, choices))
		}
		names = append(names, strings.ToLower(name))
	}
	if slices.Contains(names, "all") {
		return known, nil
	}
	return names, nil
}
