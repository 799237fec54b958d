// Package shapes shortens output by what it holds, whichever command wrote it.
package shapes

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"rolekit/indexer/internal/compact/lines"
)

// usualContext is git's. Whoever asked for more keeps it.
const usualContext = 3

// Diff gives each file of a unified diff one heading, and each change one line of context. Among other files, it leaves out the changes of a lock.
func Diff(in []string, out *lines.Text) (isRecognised bool) {
	heading := regexp.MustCompile(`^@@ -\d+(?:,(\d+))? \+(\d+)(?:,(\d+))? @@(.*)$`)
	file, isHeading := "", func(line string) bool { return strings.HasPrefix(line, "diff --git a/") }
	first := slices.IndexFunc(in, isHeading)
	hasSeveralFiles := slices.ContainsFunc(in[first+1:], isHeading)
	for i := 0; i < len(in); i++ {
		line, next := in[i], in[min(i+1, len(in)-1)]
		switch parts := heading.FindStringSubmatch(line); {
		case isHeading(line):
			file = changedFile(line[len("diff --git a/"):])
			out.Pin("=== " + file)
		case file != "" && strings.HasPrefix(line, "index "):
			out.Skip(1)
		case strings.HasPrefix(line, "--- ") && strings.HasPrefix(next, "+++ "):
			if i++; file == "" || !strings.Contains(line+next, "/"+path.Base(file)) {
				file, _, _ = strings.Cut(next[len("+++ "):], "\t")
				out.Pin("=== " + file)
			}
			out.Skip(1)
		case parts != nil && file != "":
			body := hunkBody(in[i+1:], count(parts[1]), count(parts[3]))
			if i, isRecognised = i+len(body), true; isLock(file) && hasSeveralFiles {
				omit(out, len(body)+1)
			} else {
				addHunk(out, body, count(parts[2]), parts[4])
			}
		default:
			out.Pass(line)
		}
	}
	return isRecognised
}

// changedFile takes "old b/new".
func changedFile(names string) string {
	if half := (len(names) - len(" b/")) / 2; half > 0 && names == names[:half]+" b/"+names[:half] {
		return names[:half]
	}
	return strings.Replace(names, " b/", " -> ", 1)
}

func count(written string) int {
	if number, err := strconv.Atoi(written); err == nil {
		return number
	}
	return 1
}

func isLock(file string) bool {
	return path.Ext(file) == ".lock" || slices.Contains([]string{"go.sum", "package-lock.json", "pnpm-lock.yaml"}, path.Base(file))
}

// omit joins an omission to the one before it.
func omit(out *lines.Text, count int) {
	var earlier int
	if _, err := fmt.Sscanf(out.Lines[len(out.Lines)-1], "[%d more lines]", &earlier); err == nil {
		out.Lines = out.Lines[:len(out.Lines)-1]
	}
	out.Keep(lines.More(earlier + count))
}

// hunkBody goes by the counts in the heading: a removed line may look like a file's heading.
func hunkBody(rest []string, before, after int) []string {
	for i, line := range rest {
		switch mark := (line + " ")[0]; {
		case mark == '\\':
		case mark == '-' && before > 0:
			before--
		case mark == '+' && after > 0:
			after--
		case mark == ' ' && before > 0 && after > 0:
			before, after = before-1, after-1
		case before+after == 0:
			return rest[:i]
		default:
			panic("not a unified diff") // as with --word-diff. Apply then leaves the text alone
		}
	}
	return rest
}

// addHunk writes "@@ N" before each part, where N is its line in the new file.
func addHunk(out *lines.Text, body []string, number int, function string) {
	isChange := func(i int) bool { return i >= 0 && i < len(body) && body[i] != "" && body[i][0] != ' ' }
	isWide, isOpen := slices.IndexFunc(body, func(line string) bool { return line != "" && line[0] != ' ' }) > usualContext, false
	for i, line := range body {
		if isShown := isWide || isChange(i-1) || isChange(i) || isChange(i+1); isShown {
			if !isOpen {
				out.Keep(fmt.Sprintf("@@ %d%s", number, function))
			}
			out.Keep(line)
			isOpen, function = true, ""
		} else {
			out.Skip(1)
			isOpen = false
		}
		if line == "" || line[0] == ' ' || line[0] == '+' {
			number++
		}
	}
}
