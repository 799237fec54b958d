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
