package e2e

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"

	"rolekit/e2e/testbed"
)

const indexRole = `agents = ["claude", "codex", "opencode"]
image.base = "scratch"
tools.roleindex = { source = "builtin:roleindex", mcp = { args = ["serve", "{workspace}"] } }
`

func TestTwentyRegistersAtOnce(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	b.Role(indexRole)
	b.Write("home/.claude.json", `{"login": "kept"}`)
	b.Write("home/.codex/config.toml", "model = 'kept'\n")
	original := b.Snapshot("home")
	b.Run(`rolekit install role --home home; rolekit register --home home --remove
		for i in $(seq 20); do rolekit register --home home --agent all --workspace /work/$i || touch failed & done; wait; test ! -e failed`)
	workspaces := b.Run(`grep -rhoE '/work/[0-9]+' home --exclude-dir=.local | sort | uniq -c`).Stdout
	if fields := strings.Fields(workspaces); len(fields) != 2 || fields[0] != "9" {
		t.Errorf("the nine configs should have one run's workspace, once each:\n%s", workspaces)
	}
	if b.Run("rolekit verify role --home home; rolekit uninstall --home home"); b.Snapshot("home") != original {
		t.Errorf("the home is now\n%s", b.Snapshot("home"))
	}
}

func TestKillDuringAWrite(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	b.Role(indexRole)
	history := strings.Repeat("x", 20<<20)
	b.Write("home/.claude.json", `{"history": "`+history+`"}`)
	b.Run("rolekit install role --home home")
	draft, caught := b.Path("home/..claude.json.rolekit-draft"), 0
	for round := 0; round < 50 && caught < 3; round++ {
		_ = os.Remove(draft)
		cmd := b.Command("rolekit", "register", "--home", "home", "--agent", "claude", "--workspace", "/w"+strings.Repeat("w", round))
		b.Must(cmd.Start())
		for deadline := time.Now().Add(5 * time.Second); time.Now().Before(deadline); time.Sleep(100 * time.Microsecond) {
			if info, err := os.Stat(draft); err == nil && info.Size() > 0 {
				break
			}
		}
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		if _, err := os.Stat(draft); err == nil {
			caught++
		}
		var config struct{ History string }
		if err := json.Unmarshal([]byte(b.Read("home/.claude.json")), &config); err != nil || config.History != history {
			t.Fatalf("the config was damaged: %v", err)
		}
	}
	if caught == 0 {
		t.Fatal("no kill landed in a write")
	}
	b.Run("rolekit register --home home --workspace /last; rolekit verify role --home home; ls -A home").Says("!draft", "!.lock")
	if b.Run("rolekit uninstall --home home"); b.Read("home/.claude.json") != `{"history": "`+history+`"}` {
		t.Error("the original bytes did not come back")
	}
}

func TestFullDisk(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	b.Write("role/tool", "#!/bin/sh\necho one\n")
	b.Role(`agents = ["claude"]` + "\n" + `image.base = "scratch"` + "\n" + `tools.tool = { source = "path:tool", mcp = { args = ["{workspace}"] } }`)
	b.Write("script", `set -e
		mkdir small/home; printf '{"history": "%0200000d"}' 0 >small/home/.claude.json
		rolekit install role --home small/home; rolekit build role -o small/image; rolekit build role -o small/image.tar
		fails() { if "$@" 2>&1; then echo "SUCCEEDED: $*"; fi; }
		state() { find small -type f ! -name filler ! -name ledger.json ! -path '*/rolekit/digests/*' | sort | xargs sha256sum; }
		before=$(state)
		head -c 300000 /dev/urandom >>role/tool; rolekit lock role --update
		for room in 0 40000; do
			cat /dev/zero >small/filler 2>/dev/null || truncate -s -$room small/filler
			fails rolekit register --home small/home --workspace /elsewhere
			fails rolekit install role --home small/home
			fails rolekit build role -o small/image.tar
			fails env XDG_CACHE_HOME=$PWD/small/cache rolekit build role -o elsewhere
			test "$before" = "$(state)"
		done
		fails rolekit build role -o small/image; skopeo --insecure-policy copy -q oci:small/image dir:still-whole
		rm small/filler
		rolekit install role --home small/home; rolekit verify role --home small/home`)
	b.Run(`mkdir small; bwrap --dev-bind / / --size 40000000 --tmpfs "$PWD/small" sh script`).
		Says(".claude.json is unchanged", "image.tar is unchanged", "no space left on device", "demo: ok", "!SUCCEEDED")
}
