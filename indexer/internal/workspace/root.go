// Package workspace knows a workspace's root, and the files in it that are not ignored.
package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// Root returns dir with its symlinks followed. For "" or ".", it returns the
// repository around the current folder, and refuses a home or "/" that nobody asked for.
func Root(dir string) (string, error) {
	if dir == "" || dir == "." {
		return Around(".")
	}
	return folderAt(dir)
}

// Around returns the repository that a folder is in, or else the folder, unless that is a home or "/".
func Around(dir string) (string, error) {
	root, err := folderAt(dir)
	if err != nil {
		return "", err
	}
	if top := repositoryOf(root); top != "" {
		return top, nil
	}
	if root == home() || root == "/" {
		return "", fmt.Errorf("%s is not a project; start in one, or to index it anyway pass --root %[1]s", root)
	}
	return root, nil
}

func folderAt(dir string) (string, error) {
	root, err := filepath.Abs(dir)
	if err == nil {
		root, err = filepath.EvalSymlinks(root)
	}
	if err != nil {
		return "", err
	}
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return "", fmt.Errorf("%s is not a folder", dir)
	}
	return root, nil
}

func home() string {
	dir, _ := os.UserHomeDir()
	dir, _ = filepath.EvalSymlinks(dir)
	return dir
}

// repositoryOf returns the top of the repository around a folder, or "". A home that is one holds only dotfiles.
func repositoryOf(dir string) string {
	for stop := home(); dir != stop && dir != "/"; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
	}
	return ""
}

// Inside returns where a path leads, relative to the root. It fails for one that leaves the root, by a symlink or otherwise.
func Inside(root, name string) (string, error) {
	full := name
	if !filepath.IsAbs(name) {
		full = filepath.Join(root, name)
	}
	resolved, err := filepath.EvalSymlinks(full)
	if err != nil {
		resolved = full // whether something exists outside is not ours to tell
	}
	relative, _ := filepath.Rel(root, resolved)
	switch {
	case !filepath.IsLocal(relative):
		return "", fmt.Errorf("%s is outside the workspace %s", name, root)
	case errors.Is(err, fs.ErrNotExist):
		return relative, fmt.Errorf("%s: %w", name, fs.ErrNotExist)
	}
	return relative, err
}

// Open opens a file below the root for reading. No symlink can lead it out, even one that is made meanwhile.
func Open(root *os.Root, name string) (*os.File, error) {
	const flags = os.O_RDONLY | syscall.O_NONBLOCK // a pipe must not hold us up
	file, err := root.OpenFile(name, flags, 0)
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
		// A Root refuses every absolute link, even one that stays inside.
		if name, err = Inside(root.Name(), name); err == nil {
			return root.OpenFile(name, flags, 0)
		}
	}
	return file, err
}

// Holds reports whether a full path is in the root, as it is written or where its links lead.
func Holds(root, name string) bool {
	resolved, _ := filepath.EvalSymlinks(name)
	root = strings.TrimSuffix(root, "/") + "/"
	return strings.HasPrefix(filepath.Clean(name)+"/", root) || strings.HasPrefix(resolved+"/", root)
}
