package agents

import (
	"path/filepath"

	"rolekit/provision/internal/configedit"
)

func grok(home Home) Layout {
	dir := home.dir("GROK_HOME", ".grok")
	return Layout{
		Guidance: filepath.Join(dir, "AGENTS.md"),
		Expands:  dollarNames,
		Configs: []Config{{
			Paths:    []string{filepath.Join(dir, "config.toml")},
			Dialect:  configedit.TOML,
			Sections: []Section{{Key: "mcp_servers", Entry: commandEntry}},
		}, {
			Paths:    []string{filepath.Join(dir, "lsp.json")},
			Dialect:  configedit.JSON,
			Sections: []Section{{IsLSP: true, Entry: languageEntry("extensionToLanguage")}},
		}},
	}
}
