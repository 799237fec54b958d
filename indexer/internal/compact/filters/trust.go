package filters

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rolekit/indexer/internal/workspace"
	"rolekit/internal/atomicfile"
	"rolekit/internal/filetree"
	"rolekit/internal/textfile"
	"rolekit/internal/xdg"
)

// A filter decides what an agent sees, so a workspace's is used only with the very bytes that the user has trusted.

func isInside(root, dir string) bool { return root != "" && workspace.Holds(root, dir) }

func trustFile(root string) (string, error) {
	dir, err := xdg.Data("roleindex")
	if err == nil && isInside(root, dir) {
		err = fmt.Errorf("%s is inside the workspace, which could then trust itself; move XDG_DATA_HOME", dir)
	}
	return filepath.Join(dir, "trust", filetree.Digest([]byte(workspace.Project(root)))[:32]+".v1"), err
}

func trustLine(name string, content []byte) string {
	return fmt.Sprintf("%s %q", filetree.Digest(content), filepath.Base(name))
}

func isTrusted(root, name string, content []byte) bool {
	file, err := trustFile(root)
	trusted, _ := os.ReadFile(file)
	return err == nil && slices.Contains(strings.Split(string(trusted), "\n"), trustLine(name, content))
}

// Trust accepts a workspace's filters as they are now, if all pass their tests.
func Trust(ctx context.Context, root string) error {
	file, err := trustFile(root)
	if err != nil {
		return err
	}
	names := filesIn(filepath.Join(root, WorkspaceDir))
	if len(names) == 0 {
		return fmt.Errorf("%s has no filters to trust; they go in %s", root, WorkspaceDir)
	}
	var trusted strings.Builder
	for _, name := range names {
		content, err := textfile.Read(name, maxFileSize)
		if err != nil {
			return err
		}
		f, err := parse(name, content)
		if err == nil {
			err = f.Check()
		}
		if err != nil {
			return err
		}
		trusted.WriteString(trustLine(name, content) + "\n")
	}
	return atomicfile.Write(ctx, file, []byte(trusted.String()), 0o600)
}

// Distrust takes Trust back.
func Distrust(root string) error {
	file, err := trustFile(root)
	if err == nil {
		err = os.Remove(file)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
