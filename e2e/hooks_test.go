package e2e

import (
	"testing"

	"rolekit/e2e/testbed"
)

// The real Claude Code runs offline against a scripted model, which sees what each hook adds to the context.
func TestClaudeCodeRunsTheFourHooks(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	b.Write("code/app.py", "def core(): pass\ndef user(): core()\n")
	b.Run("mkdir home; roleindex init --agent claude --home home; cd code; git init -q; " + commit + "; XDG_CACHE_HOME=" + b.Path("home/.cache") + " roleindex index")
	calls := []object{
		{"name": "Write", "input": object{"file_path": b.Path("code/new.py"), "content": "def orphan(): pass\n"}},
		{"name": "mcp__roleindex__lookup", "input": object{"name": "orphan"}},
		{"name": "TaskCreate", "input": object{"subject": "work", "description": "work"}},
		{"name": "TaskUpdate", "input": object{"taskId": "1", "status": "completed"}},
		{"name": "Agent", "input": object{"description": "look", "prompt": "look", "subagent_type": "general-purpose"}},
	}
	claude := b.Agent(b.Path("code"), "node", testbed.Checkout("e2e/tools/model.mjs"),
		`claude -p start --allowedTools Write mcp__roleindex; claude -pc /compact; mv ~/requests.jsonl ~/earlier.jsonl; claude -pc again`)
	claude.Env = append(claude.Env, "CALLS="+string(testbed.JSON(calls)), "CLAUDE_CODE_ENABLE_TODO_TOOLS=1")
	b.Expect(0, claude)
	b.Run("cat home/.cache/roleindex/*/visits.v1").Says(`"new.py"`)
	b.Run(`grep -oE 'new.py:1 new.orphan|Nothing uses these|roleindex has indexed 2 files' home/earlier.jsonl`).Says("new.orphan", "Nothing uses these", "has indexed")
	b.Run(`grep -oE 'The most central symbols.{70}' home/requests.jsonl`).Says("app.core")
}
