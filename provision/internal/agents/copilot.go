package agents

import (
	"path/filepath"

	"rolekit/provision/internal/configedit"
)

func copilot(home Home) Layout {
	dir := home.dir("COPILOT_HOME", ".copilot")
	return Layout{
		Guidance: filepath.Join(dir, "copilot-instructions.md"),
		Skills:   filepath.Join(dir, "skills"),
		Expands:  dollarNames,
		Allows:   true,
		Configs: []Config{{
			Paths:   []string{filepath.Join(dir, "mcp-config.json")},
			Dialect: configedit.JSONC,
			Sections: []Section{{
				Key:     "mcpServers",
				Entry:   mcpShape{remote: remoteEntry("http", "${%s}"), allow: "tools"}.entry,
				Initial: configedit.Object{field("type", configedit.String("local")), field("tools", configedit.List{"*"})},
			}},
		}, {
			Paths:    []string{filepath.Join(dir, "lsp-config.json")},
			Dialect:  configedit.JSONC,
			Sections: []Section{{Key: "lspServers", IsLSP: true, Entry: languageEntry("fileExtensions")}},
		}},
	}
}
