package guidance

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"rolekit/internal/seeded"
	"rolekit/roles"
)

func TestTheArchitectNamesOnlyWhatIsInstalled(t *testing.T) {
	role, err := roles.Load("the-architect")
	if err != nil {
		t.Fatal(err)
	}
	mentions := map[string]string{"fff": "fff", "codedb": "codedb", "roleindex": "roleindex", "ast-grep": "ast-grep", "ripgrep": "`rg ", "cargo-nextest": "nextest", "rust": "rust-analyzer"}
	for absent := range mentions {
		document, err := Render(role, func(tool string) bool { return tool != absent })
		if err != nil || document.Tokens < 200 || document.Tokens > 700 {
			t.Fatalf("without %s: %d tokens, %v", absent, document.Tokens, err)
		}
		for tool, word := range mentions {
			if strings.Contains(document.Text, word) != (tool != absent) {
				t.Errorf("without %s, %q is wrongly there or missing:\n%s", absent, word, document.Text)
			}
		}
	}
}

func TestAuthorsCommentsCostNoTokens(t *testing.T) {
	got := withoutComments("a\n<!-- one -->\n<!--\nmany\n-->\nb <!-- inline -->\n```\n<!-- code -->\n```\n<!-- open\n")
	if want := "a\nb <!-- inline -->\n```\n<!-- code -->\n```\n<!-- open\n"; got != want {
		t.Errorf("got %q", got)
	}
}

func TestInvisibleCharacters(t *testing.T) {
	for text, want := range map[string][]rune{
		"plain\ttext, é, 漢字":                  nil,
		"⚠\ufe0f 👩\u200d💻 می\u200cخواهم":      nil,
		"a\u200bb\u200b\nc\u202e\n\U000e0041": {0x200b, 0x202e, 0xe0041},
		"a\u200db\n⚠\ufe0f\ufe0f\n\x1b[8m":    {0x200d, 0xfe0f, 0x1b},
	} {
		var got []rune
		for _, r := range invisibleIn(text) {
			got = append(got, r)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q: found %U", text, got)
		}
	}
}

func TestBlockLeavesTheUsersText(t *testing.T) {
	block := func(version int) string { return fmt.Sprintf("%s\nv%d\n%s\n", beginMarker, version, endMarker) }
	seeded.Check(t, func(rt *rapid.T) {
		newline := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(rt, "newline")
		before := rapid.StringMatching(`(\x{feff})?[a-z#]{1,5}(\n[a-z <!-]{0,5}){0,3}\n`).Draw(rt, "before")
		before = strings.ReplaceAll(before, "\n", newline)
		after := rapid.StringMatching(`[a-z\n]{0,9}`).Draw(rt, "after")
		split := func(content string) File {
			file, err := Split("f", []byte(content))
			if err != nil {
				rt.Fatal(err)
			}
			return file
		}
		first := string(split(before).With(block(1))) + after
		second := string(split(first).With(block(2)))
		if second != strings.Replace(first, "\nv1\n", "\nv2\n", 1) || !split(second).Holds(block(2)) || string(split(second).Without()) != before+after {
			rt.Fatalf("%q became %q, then %q", before, first, second)
		}
	})
}

func TestBrokenMarkersAreRefused(t *testing.T) {
	for content, want := range map[string]string{
		"mine\n" + beginMarker + "\nmine too\n": "f:2:1: rolekit's block never ends",
		"mine\n" + endMarker + "\n":             "f:2:1: this marker is outside",
	} {
		if _, err := Split("f", []byte(content)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: %v", content, err)
		}
	}
}
