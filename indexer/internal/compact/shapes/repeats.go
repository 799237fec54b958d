package shapes

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"rolekit/indexer/internal/compact/lines"
)

// Repeats writes a run of equal lines as one, with its count.
func Repeats(in []string, out *lines.Text) bool {
	counted := regexp.MustCompile(`^(.*) \[(\d{1,9}) times\]$`)
	encode := func(in []string) (short []string) {
		for run := range runs(in, func(line string) string { return line }) {
			if len(run) > 2 {
				run = []string{fmt.Sprintf("%s [%d times]", run[0], len(run))}
			}
			short = append(short, run...)
		}
		return short
	}
	return lossless(encode, func(short []string) (plain []string) {
		for _, line := range short {
			times := 1
			if parts := counted.FindStringSubmatch(line); parts != nil {
				line = parts[1]
				times, _ = strconv.Atoi(parts[2])
			}
			plain = append(plain, slices.Repeat([]string{line}, min(times, len(in)+1-min(len(plain), len(in))))...)
		}
		return plain
	})(in, out)
}

// Log keeps the first and last of a run of log lines that differ only in their numbers.
// A log's lines start with a time or a level; in any other list, the numbers may be the point.
func Log(in []string, out *lines.Text) (isRecognised bool) {
	const shortestRun = 5
	entry := regexp.MustCompile(`^\W*(\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:|(\w{3} +\d+ )?\d\d:\d\d:\d\d|(?i:trace|debug|info|notice|warn|warning)\b)`)
	for run := range runs(in, withoutNumbers) {
		if len(run) >= shortestRun && entry.MatchString(run[0]) && !lines.IsTrouble(run[0]) {
			run, isRecognised = []string{run[0], lines.More(len(run) - 2), run[len(run)-1]}, true
		}
		out.Keep(run...)
	}
	return isRecognised
}

// withoutNumbers keeps those that may be an HTTP error's status.
func withoutNumbers(line string) string {
	var shape strings.Builder
	for word := range strings.FieldsSeq(line) {
		if len(word) == 3 && (word[0] == '4' || word[0] == '5') && strings.Contains(line, " /") {
			shape.WriteString(word)
		}
		shape.WriteString(strings.Map(func(c rune) rune {
			if c >= '0' && c <= '9' {
				return -1
			}
			return c
		}, word) + " ")
	}
	return shape.String()
}

// runs yields the stretches of lines with the same key.
func runs(in []string, keyOf func(string) string) func(yield func([]string) bool) {
	return func(yield func([]string) bool) {
		for start, end := 0, 0; start < len(in); start = end {
			for key := keyOf(in[start]); end < len(in) && keyOf(in[end]) == key; {
				end++
			}
			if !yield(in[start:end]) {
				return
			}
		}
	}
}
