package compact

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"rolekit/indexer/internal/compact/filters"
	"rolekit/indexer/internal/compact/lines"
	"rolekit/internal/seeded"
	"rolekit/internal/tokens"
)

func builtIn(t *testing.T) []filters.Filter {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	return filters.Load("", "").Filters
}

func numbered(format string, count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format+"\n", i+1)
	}
	return text.String()
}

func TestACommandIsKnownThroughItsWrappers(t *testing.T) {
	all := builtIn(t)
	for line, want := range map[string]string{
		"cargo +nightly test -p a": "cargo", "cargo run": "shell", "/usr/bin/git -C sub -c a=b log": "git-log", "git commit -m log": "shell",
		"timeout 60 env A=1 uv run python3.12 -m pytest": "pytest", "npx -y vitest run": "vitest", "tsc --watch": "shell", "vitest --watch=true": "shell",
		"npm run test:unit": "package-script", "npm run dev": "shell", "git show HEAD:a.json": "read", "tail -f log": "shell", "rg -n x": "grep",
		"node --test": "node-test", "node server.js": "shell", "env": "shell", "./mvnw -B verify": "maven",
	} {
		if got := For(strings.Fields(line), filters.Load("", "", Program(strings.Fields(line))).Filters).Name; got != want {
			t.Errorf("%s: %s, want %s", line, got, want)
		}
	}
	if For([]string{"sh", "-c", "go test ./..."}, all).Name != "go-test" || For([]string{"sh", "-c", "go test; ls"}, all).IsKnown() {
		t.Error("a shell's script is known only where it is one command")
	}
}

func TestTheBudgets(t *testing.T) {
	for _, c := range []struct {
		command, format string
		head, tail      int
	}{{"seq", "line %d", 50, 30}, {"cat", "error %d", 200, 100}, {"rg", "error %d", 80, 40}, {"git log", "error %d", 100, 50}} {
		output := strings.SplitAfter(numbered(c.format, 1000), "\n")
		want := strings.Join(output[:c.head], "") + lines.More(1000-c.head-c.tail) + "\n" + strings.Join(output[1000-c.tail:], "")
		if got, _ := For(strings.Fields(c.command), nil).Shorten([]byte(strings.Join(output, "")), false); got != want {
			t.Errorf("%s:\n%s", c.command, got)
		}
	}
}

func TestWhatIsCutAroundStays(t *testing.T) {
	filler := numbered("step %d", 500)
	for command, vital := range map[string]string{
		"./build": "error: no such field\n  at Cart\n", "./lint": "src/a.c:3:1: unused\n", "./app": "java.lang.NullPointerException\n", "rg": "rg: secret: Permission denied\n",
	} {
		if got, _ := For([]string{command}, nil).Shorten([]byte(filler+vital+filler), true); !strings.Contains(got, vital) || len(got) > len(filler)/2 {
			t.Errorf("%s:\n%s", command, got)
		}
	}
}

func TestAFailureAfterADiffStays(t *testing.T) {
	filler := numbered("step %d", 500)
	output := "--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\n" + filler + "FAILED snapshot\n" + filler
	if got, _ := For([]string{"./check"}, nil).Shorten([]byte(output), true); !strings.Contains(got, "more lines]\nFAILED snapshot\n") {
		t.Error(got)
	}
}

func TestEveryOneOfManyFailuresStays(t *testing.T) {
	output := "running 400 tests\n" + numbered("test t%d ... FAILED", 400) + "\nfailures:\n\n" +
		numbered("---- t%[1]d stdout ----\nthread 't%[1]d' panicked at src/lib.rs:%[1]d:1:\nwanted %[1]d apples\n", 400)
	got, _ := For([]string{"cargo", "test"}, nil).Shorten([]byte(output), true)
	for i := 1; i <= 400; i++ {
		if want := fmt.Sprintf("-- t%[1]d\npanicked at src/lib.rs:%[1]d:1:\nwanted %[1]d apples\n", i); !strings.Contains(got, want) {
			t.Fatalf("%s is missing from\n%s", want, got)
		}
	}
}

func TestAFailureThatAFilterCannotExplainIsLeftAlone(t *testing.T) {
	output := numbered("Collecting p%d", 20)
	plan := For([]string{"pip", "install"}, builtIn(t))
	if passed, dropped := plan.Shorten([]byte(output), false); passed != "" || dropped != 20 {
		t.Errorf("a success gives %q", passed)
	}
	if failed, _ := plan.Shorten([]byte(output), true); failed != output {
		t.Errorf("a failure gives %q", failed)
	}
}

func TestAStepThatPanicsChangesNothing(t *testing.T) {
	plan := Plan{steps: []lines.Step{func(_ []string, out *lines.Text) bool {
		out.Keep("half")
		panic("a bug")
	}}}
	if got, _ := plan.Shorten([]byte("one\ntwo\n"), false); got != "one\ntwo\n" {
		t.Error(got)
	}
}

// The lines are those of the filters' own tests and of the parsers' tools, in any order.
func TestNoMixOfOutputLosesAnErrorOrGrows(t *testing.T) {
	all, counter := builtIn(t), tokens.NewCounter()
	commands := []string{"cargo test", "go test", "pytest", "tsc", "vitest", "gh run view", "gh pr checks", "./script"}
	pool := []string{
		"running 2 tests", "test a ... ok", "   Compiling a v1.0.0", "warning: unused", " --> a.rs:1:1", "  |", "1 | let a", "", "=== RUN   TestA", "--- PASS: TestA (0.00s)",
		"ok  \ta\t0.1s", "=== FAILURES ===", "___ test_a ___", "1 passed in 0.10s", "a.ts(1,1): error TS1: a", " Test Files  1 passed", " ✓ a", "⎯⎯[1/1]⎯", "{", "}", "\x1b[1mbold\x1b[0m",
	}
	for _, f := range all {
		commands, pool = append(commands, f.Commands[0]), append(pool, lines.Split(f.Tests[0].Input).Lines...)
	}
	seeded.Check(t, func(t *rapid.T) {
		const vital = "fatal: the disk is full"
		text := rapid.SliceOfN(rapid.SampledFrom(pool), 1, 400).Draw(t, "lines")
		original := strings.Join(slices.Insert(text, rapid.IntRange(0, len(text)).Draw(t, "at"), vital), "\n") + "\n"
		short, _ := For(strings.Fields(rapid.SampledFrom(commands).Draw(t, "command")), all).Shorten([]byte(original), rapid.Bool().Draw(t, "failed"))
		if short += "Original: roleindex recall 1a2b3c4d\n"; !strings.Contains(short, vital) {
			t.Fatalf("the error is gone:\n%s", short)
		}
		before, _ := counter.Count(original)
		if after, _ := counter.Count(short); IsWorthIt(short, original) && after > before {
			t.Fatalf("%d tokens became %d", before, after)
		}
	})
}

func TestARaceIsKeptWhicheverTestSpokeLast(t *testing.T) {
	const race = "WARNING: DATA RACE\n  shop.add()\n      /shop/cart.go:7 +0x2c\n"
	output := "=== RUN   TestA\n=== RUN   TestB\n" + race + "--- PASS: TestB (0.00s)\n--- FAIL: TestA (0.00s)\nFAIL\nFAIL\tshop\t0.1s\n"
	if got, _ := For([]string{"go", "test"}, nil).Shorten([]byte(output), true); !strings.Contains(got, race) || strings.Contains(got, "TestB") {
		t.Error(got)
	}
}
