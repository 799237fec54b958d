package csharp

import "strings"

// Conditional directives may stand anywhere, even in a list of bases, where the grammar cannot take them. So they are blanked out.

// keepEveryBranch leaves the code under every condition: each is some build's.
func keepEveryBranch(source string) string { return maskDirectives(source, false) }

// keepFirstBranches is for a file whose branches only make sense one at a time.
func keepFirstBranches(source string) string { return maskDirectives(source, true) }

func maskDirectives(source string, dropsAlternatives bool) string {
	if !strings.Contains(source, "#") {
		return source
	}
	masked := make([]byte, 0, len(source))
	depth, droppedAt := 0, 0 // droppedAt is the depth of the alternative that is being left out
	for line := range strings.Lines(source) {
		rest, isDirective := strings.CutPrefix(strings.TrimSpace(line), "#")
		switch word := strings.TrimSpace(rest); {
		case !isDirective:
		case strings.HasPrefix(word, "if"):
			depth++
		case strings.HasPrefix(word, "el"):
			if dropsAlternatives && droppedAt == 0 {
				droppedAt = depth
			}
		case strings.HasPrefix(word, "endif"):
			if droppedAt == depth {
				droppedAt = 0
			}
			depth--
		default:
			isDirective = false
		}
		if isDirective || droppedAt != 0 {
			text := strings.TrimSuffix(line, "\n")
			line = strings.Repeat(" ", len(text)) + line[len(text):]
		}
		masked = append(masked, line...)
	}
	return string(masked)
}
