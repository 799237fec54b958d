package agents

import (
	"cmp"
	"path/filepath"

	"rolekit/provision/internal/configedit"
)

func claude(home Home) Layout {
	dir := home.dir("CLAUDE_CONFIG_DIR", ".claude")
	return Layout{
		Guidance: filepath.Join(dir, "CLAUDE.md"),
		Expands:  dollarBraces,
		Configs: []Config{{
			Paths:    []string{filepath.Join(cmp.Or(home.moved("CLAUDE_CONFIG_DIR"), home.Dir), ".claude.json")},
			Dialect:  configedit.JSON,
			LockDir:  true,
			Sections: []Section{{Key: "mcpServers", Entry: commandEntry, Initial: configedit.Object{field("type", configedit.String("stdio"))}}},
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
		}},
	}
}
