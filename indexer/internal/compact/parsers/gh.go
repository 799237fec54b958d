package parsers

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"rolekit/indexer/internal/compact/lines"
)

// Where it does not write to a terminal, gh puts tabs between columns.

// ghList cuts the times of a list down to their days.
func ghList(in []string, out *lines.Text) (isRecognised bool) {
	moment := regexp.MustCompile(`(\t\d{4}-\d\d-\d\d)[T ]\d\d:\d\d:\d\d(Z| \+0000 UTC)`)
	for _, line := range in {
		isRecognised = isRecognised || moment.MatchString(line)
		out.Keep(moment.ReplaceAllString(line, "$1"))
	}
	return isRecognised
}

// ghView drops the empty fields of a pull request or an issue, and the comments of its template.
func ghView(in []string, out *lines.Text) bool {
	body := slices.Index(in, "--")
	if body < 0 || !strings.HasPrefix(in[0], "title:\t") {
		return false
	}
	isInComment, isInCode := false, false
	for i, line := range in {
		trimmed := strings.TrimSpace(line)
		isInCode = isInCode != (!isInComment && strings.HasPrefix(trimmed, "```"))
		switch {
		case i < body && strings.HasSuffix(line, ":\t"):
			out.Skip(1)
		case isInCode:
			out.Keep(line)
		case isInComment || strings.HasPrefix(trimmed, "<!--") && slices.ContainsFunc(in[i:], func(later string) bool { return strings.Contains(later, "-->") }):
			_, after, isClosed := strings.Cut(line, "-->")
			isInComment = !isClosed
			out.Pass(after)
		default:
			out.Pass(line)
		}
	}
	return true
}

// ghChecks counts the checks that passed, and lists the others.
func ghChecks(in []string, out *lines.Text) (isRecognised bool) {
	counts := map[string]int{}
	for _, line := range in {
		switch state := at(strings.Split(line, "\t"), 1); state {
		case "pass", "skipping":
			counts[state]++
			out.Skip(1)
		case "":
			out.Pass(line)
		default:
			out.Pin(strings.TrimRight(line, "\t"))
		}
	}
	out.Keep(fmt.Sprintf("%d passed, %d skipped", counts["pass"], counts["skipping"]))
	return len(counts) > 0
}

// ghLog names each step of a run's log once, and drops the times and what a step prints about itself.
func ghLog(in []string, out *lines.Text) (isRecognised bool) {
	entry := regexp.MustCompile(`^([^\t]*\t[^\t]*)\t\x{feff}?\d{4}-\d\d-\d\dT[\d:.]+Z ?(.*)$`)
	step, isInPreamble := "", false
	for _, line := range in {
		parts := entry.FindStringSubmatch(line)
		if parts == nil {
			out.Keep(line)
			continue
		}
		if isRecognised = true; parts[1] != step {
			step, isInPreamble = parts[1], false
			out.Pin("== " + step)
		}
		switch text := parts[2]; {
		case strings.HasPrefix(text, "##[group]"):
			isInPreamble = strings.HasPrefix(text, "##[group]Run ")
			out.Keep(text[len("##[group]"):])
		case text == "##[endgroup]":
			isInPreamble = false
			out.Skip(1)
		case isInPreamble:
			out.Drop(text)
		default:
			out.Keep(text)
		}
	}
	return isRecognised
}
