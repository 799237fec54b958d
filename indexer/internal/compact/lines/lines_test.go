package lines

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"rolekit/internal/seeded"
)

func TestTroubleIsAWordAndNotAName(t *testing.T) {
	for line, want := range map[string]bool{
		"error[E0308]: mismatched": true, "npm ERR! code 1": true, "KeyError: 'a'": true, "not ok 3 - adds": true, "ls: No such file": true, "✖ adds": true, "Build FAILED.": true,
		"Compiling thiserror v2": false, "src/error.rs": false, "cc -Werror a.c": false, "test_error_path": false, "ok 3 - adds": false,
	} {
		if IsTrouble(line) != want {
			t.Errorf("%q: want %v", line, want)
		}
	}
	for line, want := range map[string]bool{" --> a.rs:1:2": true, "a.ts(1,2): x": true, `  File "a.py", line 1`: true, "12:30:01 up": false, "main.go:12: a log": false} {
		if IsPlace(line) != want {
			t.Errorf("%q: want %v", line, want)
		}
	}
}

func TestAsSeen(t *testing.T) {
	for line, want := range map[string]string{
		"\x1b[1;31mred\x1b[0m\r": "red", "10%\r50%\r100%": "100%", "error: gone\r100%": "error: gone 100%", "\x1b]8;;file:///a\x1b\\link\x1b]8;;\a": "link", "cut \x1b[": "cut ",
	} {
		if got := string(AsSeen([]byte(line))); got != want {
			t.Errorf("%q gives %q", line, got)
		}
	}
}

func TestABudgetAccountsForEveryLineInOrder(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		importances := rapid.SliceOfN(rapid.SampledFrom([]Importance{Ordinary, Ordinary, Ordinary, Ordinary, Trouble, Pinned}), 0, 60).Draw(t, "lines")
		next := 0
		budget := NewBudget(rapid.IntRange(1, 5).Draw(t, "head"), rapid.IntRange(1, 5).Draw(t, "tail"), func([]byte) Importance { return importances[next] })
		for ; next < len(importances); next++ {
			budget.Add(fmt.Append(nil, next))
		}
		next = 0
		for line := range strings.Lines(budget.Finish()) {
			if line == fmt.Sprintln(next) {
				next++
				continue
			}
			for range standsFor([]byte(strings.TrimSpace(line))) {
				if line[0] != '[' || importances[next] != Ordinary {
					t.Fatalf("line %d is %q", next, line)
				}
				next++
			}
		}
		if next != len(importances) {
			t.Fatalf("%d lines of %d", next, len(importances))
		}
	})
}
