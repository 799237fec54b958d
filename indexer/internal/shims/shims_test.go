package shims

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"rolekit/internal/quote"
	"rolekit/internal/seeded"
)

func programs(line string) (names string) {
	for _, words := range Shown(line) {
		names += words[0]
	}
	return names
}

func TestOnlyOutputThatIsShownCounts(t *testing.T) {
	for line, want := range map[string]string{
		"a && X=1 b 2>&1 || c <in; time d":           "abcd",
		"if a; then (b); fi; for i in 1; do c; done": "abc",
		"ls | grep -v keep | xargs rm":               "",
		"a >out; b 2>err; c &>all; d >&2; e >>log":   "",
		"{ a; b; } | c; (d) >out; e &":               "",
		"a $(b) `c` <(d) \"$(e)\"; x=$(f)":           "a",
		"f() { a; }; b <<EOF\n$(c)\nEOF":             "b",
		`a 'b | c' "d > e" f\|g`:                     "a",
		`eval 'a "it'"'"'s" | b; c' </dev/null`:      "c",
		"a $(command -v b); b":                       "a",
		"a 'unclosed":                                "",
	} {
		if got := programs(line); got != want {
			t.Errorf("%s: %q, want %q", line, got, want)
		}
	}
}

func TestWordsComeOutOfAnEvalAsTheyWentIn(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		words := append([]string{"git"}, rapid.SliceOf(rapid.StringOf(rapid.SampledFrom([]rune("a '\"\\|>$`;é\n")))).Draw(t, "words")...)
		if got := Shown("eval " + quote.Shell(quote.Shell(words...))); len(got) != 1 || strings.Join(got[0], "\x00") != strings.Join(words, "\x00") {
			t.Fatalf("%q", got)
		}
	})
}
