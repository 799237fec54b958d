package agents

import (
	"path/filepath"

	"rolekit/provision/internal/configedit"
)

func codex(home Home) Layout {
	dir := home.dir("CODEX_HOME", ".codex")
	return Layout{
		Guidance: filepath.Join(dir, "AGENTS.md"),
		Expands:  noExpansion,
		Configs: []Config{{
			Paths:    []string{filepath.Join(dir, "config.toml")},
			Dialect:  configedit.TOML,
			Sections: []Section{{Key: "mcp_servers", Entry: commandEntry}},
		}},
	}
}
