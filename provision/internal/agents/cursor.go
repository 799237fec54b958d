package agents

import (
	"path/filepath"

	"rolekit/provision/internal/configedit"
)

// cursor has no global guidance file: its user rules live in the account.
func cursor(home Home) Layout {
	return Layout{
		Skills:  filepath.Join(home.Dir, ".cursor", "skills"),
		Expands: dollarBraces,
		Configs: []Config{{
			Paths:    []string{filepath.Join(home.Dir, ".cursor", "mcp.json")},
			Dialect:  configedit.JSONC,
			Sections: []Section{{Key: "mcpServers", Entry: mcpShape{remote: remoteEntry("", "${env:%s}")}.entry}},
		}},
	}
}
