package agents

import (
	"path/filepath"

	"rolekit/provision/internal/configedit"
)

func codex(home Home) Layout {
	dir := home.dir("CODEX_HOME", ".codex")
	return Layout{
		Guidance: filepath.Join(dir, "AGENTS.md"),
		Skills:   filepath.Join(dir, "skills"),
		Expands:  noExpansion,
		Allows:   true,
		Denies:   true,
		Configs: []Config{{
			Paths:    []string{filepath.Join(dir, "config.toml")},
			Dialect:  configedit.TOML,
			Sections: []Section{{Key: "mcp_servers", Entry: mcpShape{codexRemote, "enabled_tools", "disabled_tools"}.entry}},
		}},
	}
}

func codexRemote(s Server) configedit.Object {
	return append(withBearer(s, "bearer_token_env_var"), table("env_http_headers", s.Headers)...)
}
