package parsers

import (
	"regexp"
	"slices"
	"strings"

	"rolekit/indexer/internal/compact/lines"
)

// vitest keeps the report of each failure, with the one line of source that it points at.
func vitest(in []string, out *lines.Text) bool {
	if !slices.ContainsFunc(in, func(line string) bool { return strings.HasPrefix(line, " Test Files  ") }) {
		return false
	}
	hasReport := slices.ContainsFunc(in, func(line string) bool { return strings.HasPrefix(line, " FAIL ") })
	source, caret := regexp.MustCompile(`^ +\d+\|`), regexp.MustCompile(`^ +\| +\^`)
	isInReport, isAfterTotals := false, false
	for i, line := range in {
		switch trimmed := strings.TrimSpace(line); {
		case strings.HasPrefix(line, "⎯"):
			if isInReport = true; strings.Contains(line, "Unhandled") {
				out.Pin(strings.Trim(line, "⎯ "))
			} else {
				out.Skip(1)
			}
		case startsWith(trimmed, "Test Files  ", "Tests  ", "Errors  ", "Snapshots  "):
			isInReport, isAfterTotals = false, true
			out.Pin(trimmed)
		case source.MatchString(line) && caret.MatchString(at(in, i+1)):
			out.Keep(" " + trimmed)
		case trimmed == "", source.MatchString(line), caret.MatchString(line), strings.HasPrefix(trimmed, "❯ ") && isInReport && holds(line, "node_modules/", " node:"),
			isAfterTotals && startsWith(line, "   Start at ", "   Duration ", "    Isolate ", "             "),
			!isInReport && (startsWith(trimmed, "RUN  v", "✓ ", "↓ ") || hasReport && startsWith(trimmed, "❯ ", "× ", "→ ")):
			out.Skip(1)
		case isInReport && !strings.HasPrefix(line, "  "): // what is further in is the unchanged part of a diff
			out.Pin(strings.TrimPrefix(line, " "))
		default:
			out.Keep(line)
		}
	}
	return true
}
