package registrar

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"rolekit/internal/filetree"
	"rolekit/provision/internal/agents"
	"rolekit/provision/internal/configedit"
)

const ourGuidance = "<!-- rolekit:begin -->\nours\n<!-- rolekit:end -->\n"

// bed is a home with two of our commands in it.
type bed struct {
	*testing.T
	home   agents.Home
	bin    string
	wanted Wanted
	before func(path string)
}

func newBed(t *testing.T, files ...string) *bed {
	b := &bed{T: t, home: agents.Home{Dir: t.TempDir()}, bin: t.TempDir()}
	for _, name := range []string{"index", "analyzer"} {
		b.must(os.WriteFile(filepath.Join(b.bin, name), []byte("#!/bin/sh\nprintf %s \"$2\"\n"), 0o755))
	}
	b.wanted = Wanted{
		Guidance: ourGuidance, Workspace: "/work", Retired: []string{"retired"},
		Servers:         map[string]agents.Server{"index": {Command: b.bin + "/index", Args: []string{"serve", WorkspaceToken}, Env: map[string]string{"QUIET": "1"}}},
		LanguageServers: map[string]agents.Server{"rust": {Command: b.bin + "/analyzer", Language: "rust", Extensions: []string{".rs"}}},
	}
	for pair := range slices.Chunk(files, 2) {
		b.write(pair[0], pair[1])
	}
	return b
}

func (b *bed) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b *bed) path(name string) string { return filepath.Join(b.home.Dir, name) }

func (b *bed) write(name, content string) {
	b.must(os.MkdirAll(filepath.Dir(b.path(name)), 0o755))
	b.must(os.WriteFile(b.path(name), []byte(content), 0o640))
}

func (b *bed) read(name string) string {
	content, _ := os.ReadFile(b.path(name))
	return string(content)
}

func (b *bed) replace(name, old, replacement string) {
	b.Helper()
	b.contains(name, old)
	b.write(name, strings.Replace(b.read(name), old, replacement, 1))
}

func (b *bed) contains(name string, parts ...string) {
	b.Helper()
	for _, part := range parts {
		if absent, isNegated := strings.CutPrefix(part, "!"); strings.Contains(b.read(name), absent) == isNegated {
			b.Fatalf("%s fails %q:\n%s", name, part, b.read(name))
		}
	}
}

func (b *bed) snapshot() string {
	files, err := filetree.Scan(b.home.Dir)
	b.must(err)
	return string(files.Listing())
}

// do runs one command, and returns a line for each change that is not Unchanged.
func (b *bed) do(dryRun bool, command func(*Registrar) error) (report string) {
	b.Helper()
	r, err := Open(b.Context(), b.home, b.bin, dryRun)
	b.must(err)
	defer r.Close()
	r.beforeReplace = b.before
	b.must(command(r))
	for _, change := range r.Changes() {
		if change.Action != Unchanged {
			report += fmt.Sprintf("%s %s %s\n", change.Action, change.Item, change.Detail)
		}
	}
	return report
}

func (b *bed) register(names ...string) string {
	return b.do(false, func(r *Registrar) error { return r.Register(b.Context(), names, b.wanted) })
}

func (b *bed) remove() {
	b.do(false, func(r *Registrar) error {
		r.Remove(b.Context(), agents.Names(), b.wanted)
		return r.Tidy(b.Context(), true)
	})
}

func (b *bed) reports(report string, parts ...string) {
	b.Helper()
	for _, part := range parts {
		if !strings.Contains(report, part) {
			b.Fatalf("no %q in:\n%s", part, report)
		}
	}
}

// Every runtime passes this, in a home that is empty and in one that is lived in.
func TestEveryRuntimeRegistersOnceAndUndoesExactly(t *testing.T) {
	livedIn := map[bool]string{
		false: "\ufeff{\r\n\t// mine\r\n\t\"id\": 12345678901234567890,\r\n\t\"empty\": { }\r\n}",
		true:  "# mine\r\nid = 9_007_199_254_740_993\r\n[mcp_servers.retired]\r\ncommand = 'x'",
	}
	for name, runtime := range agents.All() {
		for _, state := range []string{"missing", "empty", "lived in"} {
			t.Run(name+"/"+state, func(t *testing.T) {
				b := newBed(t)
				layout := runtime(agents.Home{Dir: "."})
				config, _ := layout.Configs[0].Path()
				switch state {
				case "empty":
					b.write(config, "")
				case "lived in":
					if b.write(config, livedIn[layout.Configs[0].Dialect == configedit.TOML]); layout.Guidance != "" {
						b.write(layout.Guidance, "my rules")
					}
				}
				original := b.snapshot()
				dry := b.do(true, func(r *Registrar) error { return r.Register(t.Context(), []string{name}, b.wanted) })
				if b.snapshot() != original {
					t.Fatal("a dry run wrote")
				}
				if report := b.register(name); report != dry || !strings.Contains(report, "added mcp index") || strings.Contains(report, "failed") {
					t.Fatalf("reported\n%s\nafter a dry run of\n%s", report, dry)
				}
				b.contains(config, b.bin+"/index", `"/work"`, "QUIET", "!retired")
				if info, _ := os.Stat(b.path(config)); info.Mode().Perm() != map[bool]os.FileMode{true: 0o600, false: 0o640}[state == "missing"] {
					t.Errorf("the mode is %v", info.Mode())
				}
				b.before = func(path string) { t.Errorf("a second run wrote %s", path) }
				registered := b.snapshot()
				if b.register(name); b.snapshot() != registered {
					t.Error("a second run changed the home")
				}
				b.before, b.wanted.Workspace = nil, "/other"
				b.reports(b.register(name), "repaired mcp index")
				b.contains(config, `"/other"`, `!"/work"`)
				if b.remove(); b.snapshot() != original {
					t.Errorf("the home is\n%s\nand was\n%s", b.snapshot(), original)
				}
			})
		}
	}
}

func TestLanguageServerGoesOnlyWhereItIsNative(t *testing.T) {
	for _, name := range agents.Names() {
		isNative := slices.Contains([]string{"claude", "copilot", "grok", "opencode"}, name)
		if report := newBed(t).register(name); strings.Contains(report, "added lsp rust") != isNative {
			t.Errorf("%s: %s", name, report)
		}
	}
	b := newBed(t, ".config/opencode/opencode.json", `{"lsp": false}`)
	b.reports(b.register("opencode"), "kept lsp")
	b.contains(".config/opencode/opencode.json", `"lsp": false`, "index")
}

func TestConfigThatDoesNotParseIsUntouched(t *testing.T) {
	for _, broken := range [][3]string{
		{"claude", ".claude.json", "{\n\"login\": \"secret\",\n}"},
		{"claude", ".claude.json", "{\n\"login\": \"sec"},
		{"claude", ".claude.json", "{\n\"mcpServers\": []}"},
		{"codex", ".codex/config.toml", "a = 1\n[mcp_servers"},
		{"codex", ".codex/config.toml", "a = 1\na = 2"},
	} {
		b := newBed(t, broken[1], broken[2])
		b.reports(b.register(broken[0], "kimi"), "failed  "+b.path(broken[1])+":2:")
		b.contains(".kimi-code/mcp.json", "index")
		if b.read(broken[1]) != broken[2] {
			t.Errorf("%s became %s", broken[2], b.read(broken[1]))
		}
	}
}

func TestUsersKeysSurviveARepair(t *testing.T) {
	b := newBed(t)
	b.register("codex", "copilot")
	b.replace(".codex/config.toml", `env = { QUIET = "1" }`, "enabled = false # for now\n[mcp_servers.index.env]\nQUIET = '1'\nMINE = 'x'")
	b.replace(".copilot/mcp-config.json", `"tools": ["*"]`, `"tools": ["one"], "timeout": 5`)
	b.must(os.Rename(b.bin+"/index", b.bin+"/index2"))
	b.wanted.Servers["index"] = agents.Server{Command: b.bin + "/index2", Env: map[string]string{"NEW": "1"}}
	b.reports(b.register("codex", "copilot"), "repaired mcp index command, args, env.NEW, env.QUIET")
	b.contains(".codex/config.toml", "enabled = false # for now", "MINE = 'x'", "index2", "NEW", "!QUIET")
	b.contains(".copilot/mcp-config.json", `"tools": ["one"], "timeout": 5`, "index2", "!QUIET")
}

func TestOnlyOurEntriesAreTouched(t *testing.T) {
	b := newBed(t, ".claude.json", `{"mcpServers": {"index": {"command": "npx"}}}`)
	b.write(".cursor/mcp.json", `{"mcpServers": {"docs": {"command": "`+b.bin+`/index"}, "retired": {"command": "npx"}}}`)
	b.reports(b.register("claude", "cursor", "kimi"), "kept mcp index your own entry", "removed mcp retired")
	b.replace(".kimi-code/mcp.json", b.bin+"/index", "/bin/sh") // the user has made it theirs
	b.reports(b.register("kimi"), "kept mcp index")
	clear(b.wanted.Servers)
	b.reports(b.register("claude", "cursor", "kimi"), "removed mcp index it has left the role")
	b.contains(".cursor/mcp.json", "docs", `!"index"`)
	b.remove()
	b.contains(".claude.json", `{"mcpServers": {"index": {"command": "npx"}}}`)
	b.contains(".kimi-code/mcp.json", "/bin/sh")
}

func TestMissingBinaryIsSkipped(t *testing.T) {
	b := newBed(t)
	b.must(os.Remove(b.bin + "/index"))
	b.reports(b.register("kimi"), "skipped mcp index "+b.bin+"/index is missing")
	if _, err := os.Stat(b.path(".kimi-code/mcp.json")); err == nil {
		t.Error("a config was made for nothing")
	}
}

func TestOpenCodesPreferredFileIsEdited(t *testing.T) {
	const plain, commented = ".config/opencode/opencode.json", ".config/opencode/opencode.jsonc"
	b := newBed(t, plain, `{"lsp": {"rust": {"disabled": true}}}`)
	b.register("opencode")
	b.write(commented, "{\n  // theme\n  \"theme\": \"x\",\n}\n")
	b.reports(b.register("opencode"), "kept lsp rust your own entry in "+b.path(plain))
	b.contains(commented, "// theme\n  \"theme\": \"x\",\n", "index", "!rust")
	b.contains(plain, "!index")
}

func TestSymlinksToDotfilesStay(t *testing.T) {
	b := newBed(t, "dotfiles/claude.json", "{}", "dotfiles/CLAUDE.md", "mine\n", ".claude/keep", "", ".codex/keep", "")
	b.must(os.Symlink("dotfiles/claude.json", b.path(".claude.json")))
	b.must(os.Symlink("../dotfiles/CLAUDE.md", b.path(".claude/CLAUDE.md")))
	b.must(os.Symlink("../.claude/CLAUDE.md", b.path(".codex/AGENTS.md")))
	b.must(os.Symlink("../dotfiles/not-yet.toml", b.path(".codex/config.toml")))
	original := b.snapshot()
	b.reports(b.register("claude", "codex"), "warning guidance written through your symlink")
	b.contains("dotfiles/claude.json", "index")
	b.contains("dotfiles/not-yet.toml", "index")
	if b.read("dotfiles/CLAUDE.md") != "mine\n\n"+ourGuidance || b.register("claude", "codex") != "" {
		t.Error(b.read("dotfiles/CLAUDE.md"))
	}
	if b.remove(); b.snapshot() != original {
		t.Errorf("the home is\n%s\nand was\n%s", b.snapshot(), original)
	}
}

func TestAgentRewritesItsConfigDuringOurWrite(t *testing.T) {
	b := newBed(t, ".claude.json", `{"starts": 1}`)
	b.before = func(path string) {
		if strings.HasSuffix(path, ".claude.json") {
			b.before = nil
			b.write(".claude.json", `{"starts": 2}`)
		}
	}
	b.register("claude")
	b.contains(".claude.json", `"starts": 2`, "index")
	// Now the agent writes the file in its own style, and ours must come out by meaning.
	var config map[string]any
	b.must(json.Unmarshal([]byte(b.read(".claude.json")), &config))
	config["starts"] = 3
	rewritten, _ := json.MarshalIndent(config, "", "  ")
	b.write(".claude.json", string(rewritten))
	if report := b.register("claude"); report != "" {
		t.Error(report)
	}
	if b.remove(); b.read(".claude.json") != "{\n  \"starts\": 3\n}" {
		t.Error(b.read(".claude.json"))
	}
}

func TestConfigOutlivesTheLedger(t *testing.T) {
	b := newBed(t, ".codex/config.toml", "model = 'x'\n")
	b.register("codex")
	b.must(os.RemoveAll(b.path(".local")))
	b.wanted.Workspace, b.wanted.Guidance = "/other", strings.Replace(ourGuidance, "ours", "newer", 1)
	b.reports(b.register("codex"), "repaired guidance", "repaired mcp index args")
	b.must(os.RemoveAll(b.path(".local")))
	if b.remove(); b.read(".codex/config.toml") != "model = 'x'\n" || exists(b.path(".codex/AGENTS.md")) {
		t.Error(b.snapshot())
	}
}

func TestVariablesMoveARuntimesHome(t *testing.T) {
	b := newBed(t)
	b.home.Getenv = func(name string) string {
		if name == "AMP_SETTINGS_FILE" {
			return ""
		}
		return b.path(name)
	}
	b.register(agents.Names()...)
	for _, name := range []string{
		"CLAUDE_CONFIG_DIR/.claude.json", "CODEX_HOME/config.toml", "KIMI_CODE_HOME/mcp.json", "GROK_HOME/config.toml", "COPILOT_HOME/mcp-config.json",
		"GEMINI_CLI_HOME/.gemini/settings.json", "XDG_CONFIG_HOME/amp/settings.json", "XDG_CONFIG_HOME/opencode/opencode.json",
	} {
		b.contains(name, "index")
	}
}

func TestServerReceivesExactlyTheWorkspace(t *testing.T) {
	for _, workspace := range []string{`/a b/"q" 'r' \ é 漢/$cash`, "/x/$HOME/${HOME}/{env:HOME}/`id`'"} {
		b := newBed(t)
		b.wanted.Workspace = workspace
		b.register("gemini")
		var config struct {
			McpServers map[string]struct {
				Command string
				Args    []string
			}
		}
		b.must(json.Unmarshal([]byte(b.read(".gemini/settings.json")), &config))
		server := config.McpServers["index"]
		received, err := exec.CommandContext(t.Context(), server.Command, server.Args...).Output()
		if err != nil || string(received) != workspace {
			t.Errorf("received %q, %v", received, err)
		}
		if b.contains(".gemini/settings.json", "!$HOME", "!${"); !strings.Contains(workspace, "HOME") && !reflect.DeepEqual(server.Args, []string{"serve", workspace}) {
			t.Errorf("a harmless path was wrapped: %q", server.Args)
		}
	}
}
