package agents

import (
	"path/filepath"

	"rolekit/provision/internal/configedit"
)

func kimi(home Home) Layout {
	dir := home.dir("KIMI_CODE_HOME", ".kimi-code")
	return Layout{
		Guidance: filepath.Join(dir, "AGENTS.md"),
		Skills:   filepath.Join(dir, "skills"),
		Expands:  noExpansion,
		Allows:   true,
		Denies:   true,
		Configs: []Config{{
			Paths:    []string{filepath.Join(dir, "mcp.json")},
			Dialect:  configedit.JSON,
			Sections: []Section{{Key: "mcpServers", Entry: mcpShape{kimiRemote, "enabledTools", "disabledTools"}.entry}},
		}},
	}
}

// kimiRemote has no entry for a server with headers: Kimi takes those only by value.
func kimiRemote(s Server) configedit.Object {
	if len(s.Headers) > 0 {
		return nil
	}
	return withBearer(s, "bearerTokenEnvVar")
}
