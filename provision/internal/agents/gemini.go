package agents

import (
	"cmp"
	"path/filepath"

	"rolekit/provision/internal/configedit"
)

func gemini(home Home) Layout {
	dir := filepath.Join(cmp.Or(home.moved("GEMINI_CLI_HOME"), home.Dir), ".gemini")
	return Layout{
		Guidance: filepath.Join(dir, "GEMINI.md"),
		Skills:   filepath.Join(dir, "skills"),
		Expands:  dollarNames,
		Allows:   true,
		Denies:   true,
		Configs: []Config{{
			Paths:    []string{filepath.Join(dir, "settings.json")},
			Dialect:  configedit.JSONComments,
			Sections: []Section{{Key: "mcpServers", Entry: mcpShape{remoteEntry("http", "${%s}"), "includeTools", "excludeTools"}.entry}},
		}},
	}
}
