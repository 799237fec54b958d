package agents

import (
	"path/filepath"

	"rolekit/provision/internal/configedit"
)

func kimi(home Home) Layout {
	dir := home.dir("KIMI_CODE_HOME", ".kimi-code")
	return Layout{
		Guidance: filepath.Join(dir, "AGENTS.md"),
		Expands:  noExpansion,
		Configs: []Config{{
			Paths:    []string{filepath.Join(dir, "mcp.json")},
			Dialect:  configedit.JSON,
			Sections: []Section{{Key: "mcpServers", Entry: commandEntry}},
		}},
	}
}
