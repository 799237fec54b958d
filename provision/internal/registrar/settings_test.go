package registrar

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"rolekit/internal/seeded"
	"rolekit/provision/internal/agents"
)

// Whatever the role asks for over time, and whoever else writes to the file, the user's settings come back.
func TestSettingsComeAndGoAroundTheUsersOwn(t *testing.T) {
	const name = ".claude/settings.json"
	seeded.Check(t, func(rt *rapid.T) {
		own := "{" + strings.Join([]string{
			rapid.SampledFrom([]string{`"a": 1`, `"permissions": {}`, `"permissions": {"deny": []}`, `"permissions": {"deny": ["mcp__index__x", "Read"]}`, `"permissions": "odd"`}).Draw(rt, "permissions"),
			rapid.SampledFrom([]string{`"b": 1`, `"enabledPlugins": {"p@m": false}`, `"enabledPlugins": {"p@m": true}`, `"extraKnownMarketplaces": {"m": {"source": {"source": "git", "url": "mine"}}}`}).Draw(rt, "plugins"),
		}, ",\n  ") + "}"
		b := newBed(t, name, own)
		for range rapid.IntRange(1, 3).Draw(rt, "rounds") {
			subset := func(items ...string) []string {
				return rapid.SliceOfDistinct(rapid.SampledFrom(items), rapid.ID).Draw(rt, "items")
			}
			b.wanted.Servers["index"] = agents.Server{Command: b.bin + "/index", Deny: subset("x", "y", "z")}
			b.wanted.Plugins, b.wanted.Marketplaces = subset("p@m", "q@m"), map[string]string{}
			for _, source := range subset("owner/one", "owner/two", "https://code.invalid/three") {
				b.wanted.Marketplaces["m"] = source
			}
			b.register("claude")
			if again := b.register("claude"); strings.Contains(again, "added") || strings.Contains(again, "removed") || strings.Contains(again, "failed") {
				rt.Fatalf("a second run did %s", again)
			}
			for _, tool := range b.wanted.Servers["index"].Deny {
				if !strings.Contains(own, "odd") && strings.Count(b.read(name), "mcp__index__"+tool) != 1 {
					rt.Fatalf("%s is not denied once in %s", tool, b.read(name))
				}
			}
			if strings.Contains(own, "mine") && strings.Contains(b.read(name), "repo") {
				rt.Fatalf("the user's marketplace was mixed with ours: %s", b.read(name))
			}
			b.write(name, b.read(name)+"\n") // so that no undo applies
		}
		b.remove()
		var before, after map[string]any
		if json.Unmarshal([]byte(own), &before) != nil || json.Unmarshal([]byte(b.read(name)), &after) != nil || !reflect.DeepEqual(before, after) {
			rt.Fatalf("%s became %s", own, b.read(name))
		}
	})
}
