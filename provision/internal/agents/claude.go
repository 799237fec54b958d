package agents

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"rolekit/provision/internal/configedit"
)

func claude(home Home) Layout {
	dir := home.dir("CLAUDE_CONFIG_DIR", ".claude")
	return Layout{
		Guidance: filepath.Join(dir, "CLAUDE.md"),
		Skills:   filepath.Join(dir, "skills"),
		Expands:  dollarBraces,
		Denies:   true,
		Configs: []Config{{
			Paths:    []string{filepath.Join(cmp.Or(home.moved("CLAUDE_CONFIG_DIR"), home.Dir), ".claude.json")},
			Dialect:  configedit.JSON,
			LockDir:  true,
			Sections: []Section{{Key: "mcpServers", Entry: mcpShape{remote: remoteEntry("http", "${%s}")}.entry, Initial: configedit.Object{field("type", configedit.String("stdio"))}}},
		}, {
			// A plugin in skills/ loads with no marketplace, so it works offline and runs the pinned binary.
			Paths:    []string{filepath.Join(dir, "skills", "rolekit-lsp", ".claude-plugin", "plugin.json")},
			Dialect:  configedit.JSON,
			Seed:     "{\n  \"name\": \"rolekit-lsp\"\n}\n",
			Sections: []Section{{Key: "lspServers", IsLSP: true, Entry: languageEntry("extensionToLanguage")}},
		}, {
			Paths:   []string{filepath.Join(dir, "settings.json")},
			Dialect: configedit.JSON,
			Hooks:   "hooks",
			Settings: func(wishes Wishes) []Setting {
				return append(wishes.deniedByName("permissions", "deny"), claudePlugins(wishes)...)
			},
		}},
	}
}

// claudePlugins only declares them: Claude Code fetches a marketplace itself.
func claudePlugins(wishes Wishes) (settings []Setting) {
	for _, name := range slices.Sorted(maps.Keys(wishes.Marketplaces)) {
		source, kind, key := strings.TrimPrefix(wishes.Marketplaces[name], "git+"), "github", "repo"
		if strings.Contains(source, ":") {
			kind, key = "git", "url"
		}
		value := configedit.Object{field("source", configedit.String(kind)), field(key, configedit.String(source))}
		settings = append(settings, Setting{Item: "marketplace " + name, Path: []string{"extraKnownMarketplaces", name, "source"}, Value: value})
	}
	for _, plugin := range wishes.Plugins {
		settings = append(settings, Setting{Item: "plugin " + plugin, Path: []string{"enabledPlugins", plugin}, Value: configedit.Bool(true)})
	}
	return settings
}
