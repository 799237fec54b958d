package e2e

import (
	"fmt"
	"strings"
	"testing"

	"rolekit/e2e/testbed"
	"rolekit/internal/tokens"
)

// bedWithLongFile has a repository in "code" with a file that is over the budget for reads.
func bedWithLongFile(t *testing.T) *testbed.Bed {
	b := testbed.New(t)
	b.Run("mkdir home code; cd code; git init -q; seq -f 'row-%g' 350 >long; touch keep1 keep2 drop")
	return b
}

func TestShimsChangeOnlyWhatIsShown(t *testing.T) {
	t.Parallel()
	for _, shell := range []string{"bash", "zsh"} {
		t.Run(shell, func(t *testing.T) {
			b := bedWithLongFile(t)
			b.Write("code/script", "#!/usr/bin/env "+shell+"\ncat long\n")
			b.Run(`echo '{}' | CLAUDE_ENV_FILE=preamble roleindex hook saving.start`)
			run := func(line string) testbed.Result {
				cmd := b.Command(shell, "-c", b.Read("preamble")+line)
				cmd.Dir = b.Path("code")
				return b.Expect(0, cmd)
			}
			run(`cat long 2>&1 | wc -l; cat long >copy; cmp long copy; x=$(cat long); echo ${#x}; cat long; cat nonesuch || echo status $?`).Says("350\n2691\n", "[50 more lines]", "status 1")
			run(`ls; ls | grep -v -e keep -e long -e script | xargs rm; echo left $(ls)`).Says("left keep1 keep2 long script")
			run(`exec >copy; cat long; cmp long copy`)
			run(`./script; cat keep1`).Says("row-225")
			run(`cat() { echo mine; }; cat long`).Says("mine")
			// From a profile, they act only in a shell that an agent's runtime has started.
			b.Run(`roleindex shims >preamble`)
			b.Setenv("CODEX_THREAD_ID=a")
			run(`cat long`).Says("row-225")
		})
	}
}

// session runs an agent offline against a scripted model, and returns the model's last request.
func session(b *testbed.Bed, line string, calls ...object) testbed.Result {
	b.Helper()
	agent := b.Agent(b.Path("code"), "node", testbed.Checkout("e2e/tools/model.mjs"), line+" >&2; tail -n 1 ~/requests.jsonl")
	agent.Env = append(agent.Env, "CALLS="+string(testbed.JSON(calls)), "SHELL=/bin/bash", "TMPDIR="+b.Path("home"))
	return b.Expect(0, agent)
}

func TestClaudeCodeSavesTokensAndKeepsItsPermissions(t *testing.T) {
	t.Parallel()
	b := bedWithLongFile(t)
	b.Write("home/.claude/settings.json", `{"permissions": {"allow": ["Bash(make allowed)", "Bash(roleindex:*)", "mcp__roleindex"], "deny": ["Bash(make denied)"]}}`)
	b.Write("code/Makefile", "allowed denied unasked:\n\t@touch ran-$@; seq 200; echo error: the cause; seq 200; exit 1\n")
	b.Run(`roleindex init --agent claude --home home --save-tokens; XDG_DATA_HOME=$PWD/home/.local/share roleindex memory save --root code 'Deploy on Fridays'`)
	bash := func(line string) object { return object{"name": "Bash", "input": object{"command": line}} }
	read := object{"name": "mcp__roleindex__read", "input": object{"name": "long"}}
	results := func(r testbed.Result) (texts []string) {
		b.Write("request", r.Stdout)
		return strings.Split(b.Run(`jq -c '.messages[].content[]? | select(.type == "tool_result") | .content' request`).Stdout, "\n")
	}
	first := session(b, "claude -p start --permission-mode default", bash("make allowed"), bash("make denied"), bash("make unasked"), bash("cat long | wc -l"), read, read, read, read)
	first.Says("Deploy on Fridays")
	for i, want := range []string{`more lines]\nerror: the cause`, "denied", "approval", `"350`, "row-225", "unchanged:", "row-225", "unchanged:"} {
		if got := results(first)[i]; !strings.Contains(got, want) {
			t.Errorf("call %d lacks %s: %s", i, want, got)
		}
	}
	b.Run("ls code").Says("ran-allowed", "!ran-denied", "!ran-unasked")

	subagent := object{"name": "Agent", "input": object{"description": "look", "prompt": "look", "subagent_type": "general-purpose", "run_in_background": false}}
	session(b, "rm ~/requests.jsonl; claude -p start", read, subagent, read)
	b.Run("! grep -q unchanged: home/requests.jsonl; grep -v '\"name\":\"Agent\",\"input\"' home/requests.jsonl | grep look | grep -q row-225")
	b.Run("XDG_STATE_HOME=$PWD/home/.local/state roleindex savings --root code").Says("make ", "reread ", "schemas ", "memory ", "Conversations: 2")
}

func TestOtherRuntimesTakeShimsFromAProfile(t *testing.T) {
	t.Parallel()
	const line = "cat long | wc -l; cat long"
	for agent, call := range map[string]object{
		`codex exec -s danger-full-access -c model_provider=local -c "model_providers.local={name='local',base_url='$ANTHROPIC_BASE_URL/v1'}" start </dev/null`: {"name": "exec_command", "input": object{"cmd": line}},
		`ANTHROPIC_BASE_URL=$ANTHROPIC_BASE_URL/v1 OPENCODE_DISABLE_MODELS_FETCH=1 opencode run --title a -m anthropic/claude-sonnet-4-5 start </dev/null`:      {"name": "bash", "input": object{"command": line, "description": "read"}},
	} {
		t.Run(call["name"].(string), func(t *testing.T) {
			b := bedWithLongFile(t)
			b.Run("roleindex shims >home/shims")
			session(b, "export BASH_ENV=~/shims; "+agent, call).Says(`350\nrow-1\n`, "[50 more lines]", "roleindex recall")
		})
	}
}

func TestTheServersMemoryRecallAndHashes(t *testing.T) {
	t.Parallel()
	b := bedWithLongFile(t)
	b.Setenv("ROLEINDEX_SAVING_ENABLED=true")
	server := b.Connect(b.Command("roleindex", "serve", "code"))
	for i := range 40 {
		server.Call("memory", "do", "save", "text", fmt.Sprintf("Fact %d is about the cart. <private>secret</private>", i))
	}
	server.Call("memory", "do", "forget", "text", "40").Says("forgot #40")
	server.Call("memory", "do", "search", "text", "carts fact 38").Says("#39 Fact 38", "!secret", "more notes")
	_, hash, _ := strings.Cut(strings.TrimSpace(server.Call("read", "name", "long").Stdout), "hash:")
	server.Call("read", "name", "long").Says("row-225")
	server.Call("read", "name", "long", "have", hash).Says("unchanged:"+hash, "!row-")
	server.Call("recall", "id", hash, "grep", "row-225").Says("226:row-225")

	briefing := b.Connect(b.Command("roleindex", "serve", "code")).InitializeResult().Instructions
	if count, _ := tokens.Count(briefing); count > 250 || count < 200 || !strings.Contains(briefing, "#39 Fact 38") {
		t.Errorf("%d tokens:\n%s", count, briefing)
	}
	for tool, err := range server.Tools(t.Context(), nil) {
		b.Must(err)
		if count, _ := tokens.Count(string(testbed.JSON(tool))); tool.Name == "memory" && (count > 300 || tool.Annotations.ReadOnlyHint) {
			t.Errorf("%d tokens: %s", count, testbed.JSON(tool))
		}
	}
}
