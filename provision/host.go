package provision

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// gatherFromHost takes a Debian tool from the machine: its packages fit only the root of an image.
func (p *planner) gatherFromHost(item *ingredient) {
	item.fromHost = map[string]string{}
	var lacking []string
	for _, command := range item.tool.Bin {
		if path := p.findOnHost(command); path != "" {
			item.fromHost[command] = path
		} else {
			lacking = append(lacking, command)
		}
	}
	switch {
	case len(item.fromHost) == 0:
		p.leaveOut(item.tool, fmt.Errorf("Debian packages go only in images, and this machine has no %s on PATH", strings.Join(lacking, ", "))) //nolint:staticcheck // a proper noun
	case len(lacking) > 0:
		p.session.Progress.Warnf("%s is this machine's own, which lacks %s", item.tool.Name, strings.Join(lacking, ", "))
	}
}

// findOnHost searches PATH, passing over the commands of an earlier install.
func (p *planner) findOnHost(command string) string {
	if p.isOverlay {
		return "/usr/bin/" + command // where apt will put it
	}
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		candidate := filepath.Join(dir, command)
		if _, err := exec.LookPath(candidate); err == nil && filepath.IsAbs(dir) && filepath.Clean(dir) != p.plan.commandDir() && !isPublished(candidate) {
			return candidate
		}
	}
	return ""
}
