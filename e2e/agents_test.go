package e2e

import (
	"os"
	"strings"
	"testing"

	"rolekit/e2e/testbed"
)

// Kimi lists its servers only through its local web server.
const kimiList = `kimi web --no-open --port 58111 >/dev/null & node -e '
	for (let tries = 0; ; tries++) try {
		const token = (await import("fs")).readFileSync(process.env.HOME + "/.kimi-code/server.token", "utf8").trim()
		console.log(await (await fetch("http://127.0.0.1:58111/api/v2/mcp/servers", { headers: { Authorization: "Bearer " + token } })).text())
		break
	} catch (error) { if (tries > 600) throw error; await new Promise(wake => setTimeout(wake, 100)) }' --input-type=module`

func TestRealAgentsListWhatRegisterWrote(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	workspace := b.Path(`work "é" $HOME ${HOME} {env:HOME} it's`)
	b.Must(os.Mkdir(workspace, 0o755))
	b.Write("home/.claude.json", string(testbed.JSON(object{
		"mcpServers": object{"caveman-shrink": object{"command": "npx"}},
		"projects":   object{workspace: object{"hasTrustDialogAccepted": true}},
	})))
	b.Write("home/.codex/config.toml", "# mine\r\nmcp_servers = { mine = { command = 'cat' } }\r\n")
	b.Write("home/.config/opencode/opencode.json", "{}")
	b.Write("home/.config/opencode/opencode.jsonc", "{\n  // mine\n  \"autoupdate\": false,\n}\n")
	b.Write("home/.gemini/settings.json", "{\n  // mine\n  \"security\": {\"folderTrust\": {\"enabled\": false}}\n}")
	b.InstallArchitect()
	b.Expect(0, b.Command("rolekit", "register", "--home", "home", "--workspace", workspace))

	for _, agent := range []struct {
		name, list string
		starts     bool // listing starts the servers
		lsp        string
	}{
		{"claude", "claude mcp list", true, "claude plugin details rolekit-lsp | grep 'LSP servers'"},
		{"codex", "codex mcp list", false, ""},
		{"opencode", "opencode mcp list", true, "opencode debug config | jq -c .lsp"},
		{"amp", "amp mcp list", false, ""},
		{"kimi", kimiList, false, ""},
		{"grok", "grok mcp doctor; grok mcp list", true, "grok inspect | grep -A1 'LSP Servers'"},
		{"gemini", "gemini mcp list", true, ""},
		{"copilot", "copilot mcp list", false, "copilot lsp list"},
	} {
		t.Run(agent.name, func(t *testing.T) {
			b := &testbed.Bed{TB: t, Dir: b.Dir}
			b.Write("received", "")
			b.Expect(0, b.Agent(workspace, "sh", "-c", agent.list)).Says("roleindex", "fff", "codedb", "!caveman")
			if received := b.Read("received"); agent.starts && (!strings.Contains(received, "mcp\n"+workspace+"\noff=1\n") || !strings.Contains(received, workspace+"\n--no-update-check\n")) {
				t.Errorf("the servers received:\n%s", received)
			}
			if agent.lsp != "" {
				b.Expect(0, b.Agent(workspace, "sh", "-c", agent.lsp)).Says("rust")
			}
		})
	}
	// The agents have rewritten some of their files by now.
	b.Run("rolekit verify role --home home; rolekit uninstall --home home; cat home/.claude.json home/.codex/config.toml home/.config/opencode/*.json*").Says("// mine", "mine = {", "!rolekit/bin")
	if entries, _ := os.ReadDir(workspace); len(entries) > 0 {
		t.Errorf("the workspace holds %v", entries)
	}
}

func TestRealAgentsTakeSkillsRemoteServersAndToolLists(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	b.Write("role/review/SKILL.md", "\ufeff---\r\nname: review-twice\r\ndescription: Review a change.\r\n---\r\n")
	b.Write("home/.gemini/settings.json", `{"security": {"folderTrust": {"enabled": false}}}`)
	b.Role(`agents = ["claude", "codex", "amp", "kimi", "opencode", "grok", "gemini", "copilot"]
skills.review-twice = "review"
hooks.greet = { event = "SessionStart", command = "echo hook-says-$((6 * 7))" }
tools.docs = { source = "remote:http://127.0.0.1:58222/docs", mcp = { bearer = "DOCS_TOKEN", deny = ["flood"] } }
tools.search = { source = "remote:http://127.0.0.1:58222/search", mcp = { headers.X-Key = "SEARCH_KEY", allow = ["sip"] } }`)
	b.Run("mkdir work; DOCS_TOKEN=first-secret SEARCH_KEY=second-secret rolekit install role --home home; ! grep -r -e -secret home")
	logsIn := []string{"login /docs Bearer first-secret", "login /search second-secret"}
	const offered = `grep -ohE 'mcp__[a-z]+__[a-z]+|review-twice|hook-says-42' ~/requests.jsonl`
	for _, agent := range []struct {
		name, line string
		says       []string
	}{
		{"doctor", testbed.Checkout("bin/rolekit") + " doctor", append(logsIn, "1 tools: sip", "!flood")},
		{"claude", "node " + testbed.Checkout("e2e/tools/model.mjs") + " 'claude -p start'; " + offered, append(logsIn, "mcp__docs__sip", "!mcp__docs__flood", "review-twice", "hook-says-42")},
		{"codex", "codex mcp get docs; codex mcp get search; codex debug prompt-input", append(logsIn, "disabled_tools: flood", "enabled_tools: sip", "review-twice")},
		{"opencode", `opencode mcp list; opencode debug skill | jq .[].name; opencode debug agent build | jq -c .permission[]`, append(logsIn, "review-twice", `"docs_flood","action":"deny"`)},
		{"grok", "grok mcp doctor; grok inspect", append(logsIn, "review-twice")},
		{"gemini", "gemini mcp list; gemini skills list", append(logsIn, "review-twice [Enabled]")},
		{"copilot", "copilot mcp get search; copilot skill list", []string{"Type: http", "Tools: sip", "review-twice"}},
		{"kimi", kimiList, []string{`"bearerTokenEnvVar":"DOCS_TOKEN"`, `"disabledTools":["flood"]`}},
		{"amp", "amp mcp list", []string{"58222/docs"}},
	} {
		b.Step(agent.name, func(b *testbed.Bed) {
			cmd := b.Agent(b.Path("work"), "node", testbed.Checkout("e2e/tools/remote.mjs"), agent.line)
			cmd.Env = append(cmd.Env, "DOCS_TOKEN=first-secret", "SEARCH_KEY=second-secret")
			b.Expect(0, cmd).Says(agent.says...)
		})
	}
}
