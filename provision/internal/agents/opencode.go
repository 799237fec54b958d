package agents

import (
	"path/filepath"

	"rolekit/provision/internal/configedit"
)

func opencode(home Home) Layout {
	dir := filepath.Join(home.dir("XDG_CONFIG_HOME", ".config"), "opencode")
	commandLine := func(s Server) configedit.Field {
		return field("command", append(configedit.List{s.Command}, s.Args...))
	}
	return Layout{
		Guidance: filepath.Join(dir, "AGENTS.md"),
		Skills:   filepath.Join(dir, "skills"),
		Expands:  braceTokens,
		Denies:   true,
		Configs: []Config{{
			Paths:   []string{filepath.Join(dir, "opencode.jsonc"), filepath.Join(dir, "opencode.json"), filepath.Join(dir, "config.json")},
			New:     filepath.Join(dir, "opencode.json"),
			Dialect: configedit.JSONC,
			// OpenCode adds this line itself to a file that lacks it.
			Seed: "{\n  \"$schema\": \"https://opencode.ai/config.json\"\n}\n",
			Settings: func(wishes Wishes) (settings []Setting) {
				for name, tools := range wishes.denied() {
					for _, tool := range tools {
						settings = append(settings, Setting{Item: "deny " + name, Path: []string{"permission", name + "_" + tool}, Value: configedit.String("deny")})
					}
				}
				return settings
			},
			Sections: []Section{{
				Key: "mcp",
				Entry: func(s Server) configedit.Object {
					if s.URL != "" {
						return remoteEntry("remote", "{env:%s}")(s)
					}
					return withEnv(s, "environment", field("type", configedit.String("local")), commandLine(s))
				},
			}, {
				Key:   "lsp",
				IsLSP: true,
				Entry: func(s Server) configedit.Object {
					return withEnv(s, "env", commandLine(s), field("extensions", configedit.List(s.Extensions)))
				},
			}},
		}},
	}
}
