package provision

import (
	"path/filepath"

	"rolekit/provision/internal/agents"
)

// Home is a home folder.
type Home struct {
	agents agents.Home
}

// FindHome returns dir as a home. For "" it returns the user's own, where
// variables such as CODEX_HOME move a runtime's files.
func FindHome(dir string) (home Home, err error) {
	home.agents, err = agents.FindHome(dir)
	return home, err
}

func (h Home) path(name string) string { return filepath.Join(h.agents.Dir, name) }

func (h Home) root() string { return h.path(homeRoot) }
