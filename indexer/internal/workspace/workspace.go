// Package workspace finds a workspace's root, and the files in it that are not ignored.
package workspace

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"rolekit/internal/textfile"
)

// Root returns dir with its symlinks followed. For "" or ".", it returns the
// repository around the current folder, and refuses a home or "/" that nobody asked for.
func Root(dir string) (string, error) {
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
	if dir != "" && dir != "." {
		return root, nil
	}
	home, _ := os.UserHomeDir()
	home, _ = filepath.EvalSymlinks(home)
	for at := root; at != home && at != "/"; at = filepath.Dir(at) {
		if _, err := os.Lstat(filepath.Join(at, ".git")); err == nil {
			return at, nil
		}
	}
	if root == home || root == "/" {
		return "", fmt.Errorf("%s is not a project; start in one, or to index it anyway pass --root %[1]s", root)
	}
	return root, nil
}

// Stamp tells, without reading a file, that it may have changed.
type Stamp struct{ Size, ModTime int64 }

// Walk returns the regular files that wanted picks. It follows no symlink, and
// passes over hidden and cache folders, and what .gitignore and .ignore files name.
func Walk(ctx context.Context, root string, wanted func(path string) bool) (map[string]Stamp, error) {
	files := map[string]Stamp{}
	var visit func(dir []string, ignored []gitignore.Pattern)
	visit = func(dir []string, ignored []gitignore.Pattern) {
		folder := filepath.Join(root, path.Join(dir...))
		entries, _ := os.ReadDir(folder) // a folder that cannot be read holds nothing to index
		for _, entry := range entries {
			if entry.Name() == "CACHEDIR.TAG" && len(dir) > 0 {
				return
			}
			if entry.Type().IsRegular() && (entry.Name() == ".gitignore" || entry.Name() == ".ignore") {
				ignored = slices.Concat(ignored, readPatterns(filepath.Join(folder, entry.Name()), dir))
			}
		}
		matcher := gitignore.NewMatcher(ignored)
		for _, entry := range entries {
			parts := append(slices.Clip(dir), entry.Name())
			switch name := path.Join(parts...); {
			case ctx.Err() != nil || strings.HasPrefix(entry.Name(), ".") || !entry.IsDir() && !wanted(name) || matcher.Match(parts, entry.IsDir()):
			case entry.IsDir():
				visit(parts, ignored)
			case entry.Type()&fs.ModeType == 0:
				if info, err := entry.Info(); err == nil {
					files[name] = Stamp{info.Size(), info.ModTime().UnixNano()}
				}
			}
		}
	}
	visit(nil, readPatterns(filepath.Join(root, ".git", "info", "exclude"), nil))
	return files, ctx.Err()
}

func readPatterns(file string, dir []string) (patterns []gitignore.Pattern) {
	content, _ := os.ReadFile(file)
	for line := range strings.SplitSeq(string(textfile.Clean(content)), "\n") {
		if strings.TrimSpace(line) != "" && !strings.HasPrefix(line, "#") {
			patterns = append(patterns, gitignore.ParsePattern(line, dir))
		}
	}
	return patterns
}
