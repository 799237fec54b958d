// Package filters shortens output by rules in TOML files, each of which carries its own tests.
package filters

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"rolekit/indexer/internal/compact/lines"
)

// Filter is one file. Its patterns are Go's regular expressions, matched against one line at a time.
type Filter struct {
	Name string `toml:"-"`
	// File is empty for one that is built in.
	File string `toml:"-"`

	Schema   int
	Commands []string
	Unless   []string
	// RunsOthers has the parsers look for their tools' output too.
	RunsOthers bool `toml:"runs_others"`
	// Recognise, if it is given, must match some line.
	Recognise  string
	Keep, Drop []string
	Blocks     []Block
	Replace    []Replacement
	Tests      []Test
}

// Block drops from a line up to the next that matches Until, which stays.
type Block struct{ From, Until string }

// Replacement rewrites a part of a line. With may hold $1.
type Replacement struct{ Pattern, With string }

// Test is some output, and what the filter makes of it.
type Test struct{ Input, Output string }

// IsBuiltIn reports whether the filter came with roleindex.
func (f Filter) IsBuiltIn() bool { return f.File == "" }

func anyOf(patterns []string) func(line string) bool {
	var compiled []*regexp.Regexp
	for _, pattern := range patterns {
		compiled = append(compiled, regexp.MustCompile(pattern))
	}
	return func(line string) bool {
		return slices.ContainsFunc(compiled, func(pattern *regexp.Regexp) bool { return pattern.MatchString(line) })
	}
}

// Step applies the filter. Whatever its rules say, a line that reports trouble is neither dropped nor rewritten.
func (f Filter) Step(in []string, out *lines.Text) bool {
	if !slices.ContainsFunc(in, anyOf([]string{f.Recognise})) {
		return false
	}
	keeps, drops, isInBlock, rewrite := anyOf(f.Keep), anyOf(f.Drop), f.blockLines(in), f.rewriter()
	isRecognised := f.Recognise != ""
	for i, line := range in {
		switch {
		case keeps(line):
			out.Pin(rewrite(line))
			isRecognised = true
		case isInBlock[i] || drops(line):
			out.Drop(line)
			isRecognised = true
		default:
			rewritten := rewrite(line)
			out.Keep(rewritten)
			isRecognised = isRecognised || rewritten != line
		}
	}
	return isRecognised
}

// blockLines leaves a block that never ends alone.
func (f Filter) blockLines(in []string) []bool {
	isInBlock := make([]bool, len(in))
	for _, block := range f.Blocks {
		starts, ends, start := anyOf([]string{block.From}), anyOf([]string{block.Until}), -1
		for i, line := range in {
			if start >= 0 && ends(line) {
				for ; start < i; start++ {
					isInBlock[start] = true
				}
				start = -1
			}
			if start < 0 && starts(line) {
				start = i
			}
		}
	}
	return isInBlock
}

func (f Filter) rewriter() func(line string) string {
	var patterns []*regexp.Regexp
	for _, replacement := range f.Replace {
		patterns = append(patterns, regexp.MustCompile(replacement.Pattern))
	}
	return func(line string) string {
		if !lines.IsTrouble(line) {
			for i, pattern := range patterns {
				line = pattern.ReplaceAllString(line, f.Replace[i].With)
			}
		}
		return line
	}
}

// Check runs the filter's tests, and describes the first that fails.
func (f Filter) Check() error {
	for i, test := range f.Tests {
		text := lines.Split(test.Input)
		if text.Apply(f.Step); strings.TrimRight(text.String(), "\n") != strings.TrimRight(test.Output, "\n") {
			return fmt.Errorf("%s: test %d expects\n%s\nand the filter gives\n%s", cmp.Or(f.File, f.Name), i+1, test.Output, text)
		}
	}
	return nil
}
