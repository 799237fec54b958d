package agents

import (
	"path/filepath"

	"rolekit/provision/internal/configedit"
)

func grok(home Home) Layout {
	dir := home.dir("GROK_HOME", ".grok")
	return Layout{
		Guidance: filepath.Join(dir, "AGENTS.md"),
		Skills:   filepath.Join(dir, "skills"),
		Expands:  dollarNames,
		Denies:   true,
		Configs: []Config{{
			Paths:    []string{filepath.Join(dir, "config.toml")},
			Dialect:  configedit.TOML,
			Sections: []Section{{Key: "mcp_servers", Entry: mcpShape{remote: remoteEntry("", "${%s}")}.entry}},
			Settings: func(wishes Wishes) (settings []Setting) {
				for name, tools := range wishes.denied() {
					settings = append(settings, Setting{Item: "deny " + name, Path: []string{"disabled_mcp_tools", name}, Value: configedit.List(tools)})
				}
				return settings
			},
		}, {
			Paths:    []string{filepath.Join(dir, "lsp.json")},
			Dialect:  configedit.JSON,
			Sections: []Section{{IsLSP: true, Entry: languageEntry("extensionToLanguage")}},
		}},
	}
}
