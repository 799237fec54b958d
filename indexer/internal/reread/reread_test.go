package reread

import (
	"fmt"
	"strings"
	"testing"

	"rolekit/indexer/internal/recall"
)

func TestOnlyTheCallerThatHoldsAReadGetsLess(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("TMPDIR", t.TempDir())
	store, text := recall.NewStore(1), "a.rs:1-200\n"
	for i := range 200 {
		text += fmt.Sprintf("let v%d = 0;\n", i+1)
	}
	main, helper := Caller{"talk", ""}, Caller{"talk", "helper"}
	expect := func(why string, c Caller, want string) {
		t.Helper()
		if got := c.Answer(store, "a.rs", Tag(store, text)); !strings.Contains(got, want) {
			t.Fatalf("%s:\n%s", why, got)
		}
	}
	const whole, unchanged = "let v200 = 0;\nhash:", "unchanged:"
	expect("the first", main, whole)
	expect("a subagent", helper, whole)
	expect("another conversation", Caller{"other", ""}, whole)
	expect("the second", main, unchanged)
	text = strings.Replace(text, "v100 = 0", "v100 = 1", 1)
	expect("after an edit", main, "@@ -99,3 +99,3 @@\n let v99 = 0;\n-let v100 = 0;\n+let v100 = 1;\n let v101 = 0;\nWhole: roleindex recall ")
	expect("a comeback", main, whole)
	expect("after one comeback", main, unchanged)
	expect("another", main, whole)
	expect("after two", main, whole)
	Forget("talk")
	expect("after a compaction", helper, whole)

	_, other := cutTag(Tag(store, strings.Replace(text, "a.rs", "b.rs", 1)))
	for _, held := range []string{"", "12345678", other} {
		if got := Since(store, Tag(store, text), held); !strings.Contains(got, whole) {
			t.Errorf("with %q:\n%s", held, got)
		}
	}
}
