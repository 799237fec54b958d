package provision

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rolekit/internal/progress"
)

// publicDir is the folder of a home that is usually on PATH.
const publicDir = ".local/bin"

// isPublished reports whether path is one of our links in a publicDir.
func isPublished(path string) bool {
	target, _ := os.Readlink(path)
	return strings.HasSuffix(target, "/"+homeRoot+"/bin/"+filepath.Base(path))
}

// publicCommands returns the commands that the machine would not have without the role.
func (p *Plan) publicCommands() (commands []string) {
	for _, part := range p.Parts {
		if !part.FromHost {
			commands = append(commands, part.Commands...)
		}
	}
	return commands
}

// publish links the plan's commands into publicDir, and removes our other links. A user's own command stays.
func publish(home Home, plan *Plan, reporter *progress.Reporter) error {
	dir, commands := home.path(publicDir), plan.publicCommands()
	present, _ := os.ReadDir(dir)
	for _, entry := range present {
		link := filepath.Join(dir, entry.Name())
		target, _ := os.Readlink(link)
		isCurrent := slices.Contains(commands, entry.Name()) && filepath.Dir(target) == plan.commandDir()
		if isPublished(link) && !isCurrent {
			if err := os.Remove(link); err != nil {
				return err
			}
		}
	}
	for _, command := range commands {
		link, target := filepath.Join(dir, command), filepath.Join(plan.commandDir(), command)
		switch err := os.Symlink(target, link); {
		case err != nil && !errors.Is(err, fs.ErrExist):
			return err
		case !isPublished(link):
			reporter.Warnf("%s is your own, and stays; the role's is %s", link, target)
		}
	}
	if len(commands) > 0 && !slices.Contains(filepath.SplitList(os.Getenv("PATH")), dir) {
		reporter.Warnf("%s is not on PATH; add it, or agents will not find the role's commands", dir)
	}
	return nil
}
