package agents

import (
	"path/filepath"

	"rolekit/provision/internal/configedit"
)

func amp(home Home) Layout {
	dir := home.dir("XDG_CONFIG_HOME", ".config")
	paths := []string{filepath.Join(dir, "amp", "settings.json"), filepath.Join(dir, "amp", "settings.jsonc")}
	if moved := home.moved("AMP_SETTINGS_FILE"); moved != "" {
		paths = []string{moved}
	}
	return Layout{
		Guidance: filepath.Join(dir, "AGENTS.md"),
		Skills:   filepath.Join(dir, "agents", "skills"),
		Expands:  dollarBraces,
		Denies:   true,
		Configs: []Config{{
			Paths:    paths,
			Dialect:  configedit.JSONC,
			Sections: []Section{{Key: "amp.mcpServers", Entry: mcpShape{remote: remoteEntry("", "${%s}")}.entry}},
			Settings: func(wishes Wishes) []Setting { return wishes.deniedByName("amp.tools.disable") },
		}},
	}
}
