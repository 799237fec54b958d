package registrar

import (
	"strings"
	"testing"

	"rolekit/provision/internal/agents"
)

const (
	settings     = ".claude/settings.json"
	usersHookSet = `{
  "model": "mine",
  "hooks": {
    "PostToolUse": [
      {"matcher": "Edit", "hooks": [{"type": "command", "command": "my-formatter"}]}
    ],
    "SubagentStart": []
  }
}
`
)

func withHooks(t *testing.T, files ...string) *bed {
	b := newBed(t, files...)
	b.wanted.Hooks = agents.IndexHooks(b.bin + "/index")
	return b
}

func TestHooksAreAddedOnceAndUndoneExactly(t *testing.T) {
	for _, files := range [][]string{nil, {settings, ""}, {settings, `{"hooks": null}`}, {settings, usersHookSet}} {
		b := withHooks(t, files...)
		before := b.snapshot()
		b.reports(b.register("claude"), "added hook pre-compact", "added hook post-tool-use", "added hook subagent-start", "added hook task-completed")
		if again := b.register("claude"); again != "" || strings.Count(b.read(settings), "/index hook ") != 4 {
			t.Fatalf("the second run: %s%s", again, b.read(settings))
		}
		if b.remove(); b.snapshot() != before {
			t.Fatalf("%q came back as %q", files, b.read(settings))
		}
	}
}

func TestHooksLeaveTheUsersEditsAlone(t *testing.T) {
	b := withHooks(t, settings, usersHookSet)
	b.register("claude")
	b.replace(settings, `"timeout": 10`, `"timeout": 99`)
	b.replace(settings, `"mine"`, `"other"`)
	b.write("moved/index", "")
	b.wanted.Hooks = agents.IndexHooks(b.path("moved/index"))
	b.reports(b.register("claude"), "repaired hook post-tool-use command")
	b.contains(settings, `"timeout": 99`, "my-formatter", "!"+b.bin)
	b.wanted.Hooks = nil
	b.reports(b.register("claude"), "removed hook pre-compact it has left the role")
	if b.remove(); b.read(settings) != strings.Replace(usersHookSet, "mine", "other", 1) {
		t.Fatal(b.read(settings))
	}
}

func TestHooksAreNotDoubledOrForced(t *testing.T) {
	b := withHooks(t, settings, `{"hooks": {"SubagentStart": [{"hooks": [{"command": "index hook subagent-start"}]}]}}`)
	b.reports(b.register("claude"), "kept hook subagent-start")
	b.remove()
	b.contains(settings, `"index hook subagent-start"`, "!post-tool-use")

	const wrong = "{\"hooks\": {\n\"PostToolUse\": \"my-formatter\"}}"
	b = withHooks(t, settings, wrong)
	if b.reports(b.register("claude"), "settings.json:2:1: PostToolUse should be a list"); b.read(settings) != wrong {
		t.Fatal(b.read(settings))
	}

	b = newBed(t, settings, "{ cut off")
	if report := b.register("claude"); strings.Contains(report, "failed") {
		t.Fatalf("a role with no hooks read the settings: %s", report)
	}
}
