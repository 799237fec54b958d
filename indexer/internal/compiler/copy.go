package compiler

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"rolekit/indexer/internal/workspace"
)

// copySources gives a compiler a workspace with nothing but the sources, the manifests and what it reads beside those.
// Every tool has files that make it run a program: .cargo/config.toml, rust-toolchain.toml, rust-analyzer.toml and so on.
// A list of what it may see stays safe when a new one appears. Nor can it write to the workspace, or see a file change midway.
func (j Job) copySources(ctx context.Context, into string) error {
	dirs := map[string]bool{".": true}
	for name := range j.Hashes {
		if err := errors.Join(ctx.Err(), j.copyFile(name, into)); err != nil {
			return err
		}
		for dir := path.Dir(name); !j.Language.IsSource(name) && !dirs[dir]; dir = path.Dir(dir) {
			dirs[dir] = true
		}
	}
	for dir := range dirs {
		folder, err := fs.Sub(j.Root.FS(), dir)
		if err != nil {
			continue // its name is not UTF-8
		}
		for _, pattern := range j.Language.Compiler.Beside {
			names, _ := fs.Glob(folder, pattern)
			for _, name := range names {
				if err := j.copyFile(path.Join(dir, name), into); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// copyFile links to a folder, which is one of dependencies. What cannot be read is left out, as it is of the index.
func (j Job) copyFile(name, into string) error {
	copied := filepath.Join(into, name)
	if err := os.MkdirAll(filepath.Dir(copied), 0o700); err != nil {
		return err
	}
	if info, err := j.Root.Stat(name); err == nil && info.IsDir() {
		if _, err := os.Lstat(copied); err != nil {
			return os.Symlink(filepath.Join(j.Root.Name(), name), copied)
		}
	}
	if text, err := workspace.ReadText(j.Root, name, nil); err == nil {
		return os.WriteFile(copied, text, 0o600)
	}
	return nil
}

// scratch returns an empty folder that is not below the workspace, since tools look for their settings in the folders above.
func (j *Job) scratch() (dir string, err error) {
	if dir := filepath.Join(j.Folder, "copy"); !workspace.Holds(j.Root.Name(), j.Folder) {
		return dir, errors.Join(os.RemoveAll(dir), os.Mkdir(dir, 0o700))
	}
	if workspace.Holds(j.Root.Name(), os.TempDir()) {
		return "", errors.New("safe mode needs a folder outside the workspace; set XDG_CACHE_HOME to one")
	}
	j.Folder, err = os.MkdirTemp("", "roleindex-") // the workspace may have brought its own cache, with a program in it
	return j.Folder, err
}
