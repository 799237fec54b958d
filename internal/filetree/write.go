package filetree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
)

// WriteDir creates dir with the tree's files in it, all owned by the current user.
// No link, whatever its target, makes it write outside dir.
func (t Tree) WriteDir(ctx context.Context, dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	made := map[string]bool{".": true}
	for _, name := range t.Paths() {
		if err := ctx.Err(); err != nil {
			return err
		}
		if parent := path.Dir(name); !made[parent] {
			made[parent] = true
			err = root.MkdirAll(parent, 0o755)
		}
		if err := errors.Join(err, write(root, name, t[name])); err != nil {
			return fmt.Errorf("in %s: %w", dir, err)
		}
	}
	return nil
}

func write(root *os.Root, name string, file File) error {
	mode := fs.FileMode(file.Mode).Perm()
	switch file.Kind {
	case Dir:
		// The owner must be able to fill the folder, and to delete it later.
		return errors.Join(root.MkdirAll(name, 0o700), root.Chmod(name, mode|0o700))
	case Symlink:
		return root.Symlink(file.Link, name)
	case Regular:
		out, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
		if err != nil {
			return err
		}
		_, err = file.WriteTo(out)
		return errors.Join(err, out.Chmod(mode), out.Close())
	default:
		return nil
	}
}
