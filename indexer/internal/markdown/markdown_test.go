package markdown

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"rolekit/internal/seeded"
)

func TestSectionsNestAndBlocksLieInTheText(t *testing.T) {
	pool := []string{"# a", "## b", "### c", "#", "text", "", "---", "===", "```", "~~~", "    code", "> # quoted", "- item", "<div>", "+++"}
	seeded.Check(t, func(t *rapid.T) {
		lines := rapid.SliceOfN(rapid.SampledFrom(pool), 1, 30).Draw(t, "lines")
		d, err := Parse([]byte(strings.Join(lines, "\n") + "\n"))
		if err != nil {
			t.Fatal(err)
		}
		for i, s := range d.Sections {
			isFollowed := i+1 < len(d.Sections)
			if s.Line > s.OwnEnd || s.OwnEnd > s.EndLine || s.EndLine > len(lines) || s.Lead > s.OwnEnd || isFollowed && d.Sections[i+1].Line != s.OwnEnd+1 ||
				!strings.Contains(lines[s.Line-1], strings.Fields(s.Title)[0]) {
				t.Fatalf("%+v", s)
			}
		}
		for _, block := range d.Blocks {
			if block.Line < 1 || block.EndLine < block.Line || block.EndLine > len(lines) {
				t.Fatalf("%+v", block)
			}
		}
	})
}

func TestDeepNestingIsRefused(t *testing.T) {
	for _, mark := range []string{"- ", ">", "1. "} {
		if _, err := Parse([]byte("# a\n" + strings.Repeat(mark, 101) + "x\n")); err == nil || !strings.Contains(err.Error(), "line 2 is nested") {
			t.Errorf("%q: %v", mark, err)
		}
	}
}
