package shapes

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"pgregory.net/rapid"

	"rolekit/indexer/internal/compact/lines"
	"rolekit/internal/seeded"
)

func apply(step lines.Step, input string) string {
	text := lines.Split(input)
	text.Apply(step)
	return text.String()
}

func TestShapes(t *testing.T) {
	const unchanged = ""
	for _, c := range []struct {
		step        lines.Step
		input, want string
	}{
		{JSON, "{\n  \"b\": 1.10,\n  \"a\": 12345678901234567890, \"b\": \"<\\u00e9>\"\n}\n", `{"b":1.10,"a":12345678901234567890,"b":"<\u00e9>"}` + "\n"},
		{JSON, `[{"id": 1, "tags": ["a,b"]}, {"id": 2, "tags": null}]`, "\"id\",\"tags\"\n1,[\"a,b\"]\n2,null\n"},
		{JSON, `[{"id": 1}, {"other": 2}]`, `[{"id":1},{"other":2}]` + "\n"},
		{JSON, "{\"a\": 1}\nerror: cut short\n", unchanged},
		{JSON, "[INFO] not JSON\n", unchanged},
		{Table, "NAME   PORTS   STATUS\nweb    80      Up 2 days\ndb             Up\nq      5672    Down\n", "NAME\tPORTS\tSTATUS\nweb\t80\tUp 2 days\ndb\t\tUp\nq\t5672\tDown\n"},
		{Table, "def a():\n    b = 1\n    c = 2\n    return b\n", unchanged},
		{Repeats, "a\n" + strings.Repeat("waiting\n", 9) + "b\n", "a\nwaiting [9 times]\nb\n"},
		{Repeats, "a [2 times]\n" + strings.Repeat("waiting\n", 9), unchanged},
		{Log, "INFO got 1\nINFO got 2\nINFO got 30\nINFO got 4\nINFO got 5\n", "INFO got 1\n[3 more lines]\nINFO got 5\n"},
		{Log, "INFO GET / 200\nINFO GET / 200\nINFO GET / 500\nINFO GET / 200\nINFO GET / 200\n", unchanged},
		{Log, "user 1\nuser 2\nuser 3\nuser 4\nuser 5\n", unchanged},
		{ByFile, "src/a.rs:1:x\nsrc/a.rs:9:  y\nb.rs:2:z\n", "src/a.rs:\n 1:x\n 9:  y\nb.rs:2:z\n"},
		{ByFile, "src/a.rs:1:x\nsrc/a.rs:9:y\n 3:looks like one of them\n", unchanged},
		{ByFolder, "src/deep/a\nsrc/deep/b\ntop\n", "src/deep/\n a\n b\ntop\n"},
		{Diff, "diff --git a/a b/a\n--- a/a\n+++ b/a\n@@ -1,2 +1,2 @@\none [-two-]{+three+}\nfour\n", unchanged},
		{Diff, "diff --git a/go.sum b/go.sum\n--- a/go.sum\n+++ b/go.sum\n@@ -1 +1 @@\n-a\n+b\ndiff --git a/x y b/z\nrename from x y\n", "=== go.sum\n[3 more lines]\n=== x y -> z\nrename from x y\n"},
	} {
		if c.want == unchanged {
			c.want = c.input
		}
		if got := apply(c.step, c.input); got != c.want {
			t.Errorf("%s\ngives\n%s", c.input, got)
		}
	}
}

func jsonValue(depth int) *rapid.Generator[any] {
	text := rapid.StringOfN(rapid.SampledFrom([]rune(`ab",:[]{}\ é`+"\n")), 0, 60, -1)
	choices := []*rapid.Generator[any]{text.AsAny(), rapid.Bool().AsAny(), rapid.Map(rapid.Int32(), func(n int32) any { return float64(n) })}
	if depth > 0 {
		choices = append(choices, rapid.SliceOfN(jsonValue(depth-1), 1, 6).AsAny(), rapid.MapOfN(text, jsonValue(depth-1), 1, 6).AsAny())
	}
	return rapid.OneOf(choices...)
}

func TestJSONReadsBackAsTheSameValue(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		value := map[string]any{"top": jsonValue(3).Draw(t, "value")}
		pretty, _ := json.MarshalIndent(value, "", "    ")
		var back map[string]any
		if short := apply(JSON, string(pretty)); len(short) >= len(pretty) || json.Unmarshal([]byte(short), &back) != nil || !reflect.DeepEqual(back, value) {
			t.Fatalf("%s", short)
		}
	})
}

func TestADiffKeepsEveryChangeAtItsLine(t *testing.T) {
	file := rapid.SliceOfN(rapid.SampledFrom([]string{"a\n", "b\n", "\n", "-- a/x\n", "++ b/x\n", "@@ -1 +1 @@\n"}), 1, 40)
	seeded.Check(t, func(t *rapid.T) {
		before, after := file.Draw(t, "before"), file.Draw(t, "after")
		short := apply(Diff, udiff.Unified("a/x", "b/x", strings.Join(before, ""), strings.Join(append(after, "end\n"), "")))
		after = append(after, "end\n")
		var restored []string
		next := 0
		for _, line := range strings.SplitAfter(strings.TrimSuffix(short, "\n"), "\n")[1:] {
			line = strings.TrimSuffix(line, "\n") + "\n"
			if number := 0; line[0] == '@' {
				_, _ = fmt.Sscanf(line, "@@ %d", &number)
				restored, next = append(restored, after[next:number-1]...), number-1
				continue
			}
			if line[0] != '+' {
				restored = append(restored, line[1:])
			}
			if line[0] != '-' {
				next++
			}
		}
		if got := strings.Join(append(restored, after[next:]...), ""); got != strings.Join(before, "") {
			t.Fatalf("undoing\n%s\ngives\n%s", short, got)
		}
	})
}
