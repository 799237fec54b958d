package filetree

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Tree maps clean, relative, slash-separated paths to files. Folders may be implied.
type Tree map[string]File

// Scan describes the files below dir on this machine.
func Scan(dir string) (Tree, error) {
	tree := Tree{}
	err := filepath.WalkDir(dir, func(name string, _ fs.DirEntry, err error) error {
		if err != nil || name == dir {
			return err
		}
		relative, err := filepath.Rel(dir, name)
		if err == nil {
			tree[relative], err = Stat(name)
		}
		return err
	})
	return tree, err
}

// Paths returns the paths in order, each folder before its content.
func (t Tree) Paths() []string { return slices.Sorted(maps.Keys(t)) }

// Graft adds the files of other below dir.
func (t Tree) Graft(dir string, other Tree) {
	for name, file := range other {
		t[path.Join(dir, name)] = file
	}
}

// Size returns the bytes in all files.
func (t Tree) Size() (size int64) {
	for _, file := range t {
		size += file.Size
	}
	return size
}

// Exclude removes what matches a glob, and everything below a folder that does.
func (t Tree) Exclude(patterns []string) {
	for _, pattern := range patterns {
		pattern = strings.Trim(pattern, "/")
		depth := strings.Count(pattern, "/") + 1
		maps.DeleteFunc(t, func(name string, _ File) bool {
			matched, _ := path.Match(pattern, leading(name, depth))
			return matched
		})
	}
}

// Matches reports whether a path matches one of the globs.
func Matches(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		matched, _ := path.Match(glob, name)
		return matched
	})
}

// leading returns the first n parts of a path.
func leading(name string, n int) string {
	for i := range len(name) {
		if name[i] == '/' {
			if n--; n == 0 {
				return name[:i]
			}
		}
	}
	return name
}

// Resolve follows the symlinks in a path as if the tree were the root of a file
// system. inside is false if, anywhere else, a link would lead out of the tree.
func (t Tree) Resolve(name string) (resolved string, inside bool) {
	const maxLinks = 40
	resolved, inside = ".", true
	rest := strings.Split(name, "/")
	for links := 0; len(rest) > 0; {
		part := rest[0]
		rest = rest[1:]
		if part == ".." && resolved == "." {
			inside = false
			continue
		}
		next := path.Join(resolved, part)
		if t[next].Kind != Symlink {
			resolved = next
			continue
		}
		if links++; links > maxLinks {
			return next, inside // a loop leads nowhere
		}
		if path.IsAbs(t[next].Link) {
			resolved, inside = ".", false
		}
		rest = append(strings.Split(t[next].Link, "/"), rest...)
	}
	return resolved, inside
}

// Follow returns the file that name leads to; its Kind is zero if there is none.
func (t Tree) Follow(name string) File {
	resolved, _ := t.Resolve(name)
	return t[resolved]
}

// Locate returns where name itself is, once the symlinks among its folders are followed.
func (t Tree) Locate(name string) string {
	dir, _ := t.Resolve(path.Dir(name))
	return path.Join(dir, path.Base(name))
}

// Confine refuses a tree that would reach outside the folder it is written to.
func (t Tree) Confine() error {
	for _, name := range t.Paths() {
		if t[name].Kind == Symlink {
			if _, inside := t.Resolve(name); !inside {
				return fmt.Errorf("the link %q leads out of the package, to %q", name, t[name].Link)
			}
		}
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			if parent, ok := t[dir]; ok && parent.Kind != Dir {
				return fmt.Errorf("%q would be written through %q, which is not a folder", name, dir)
			}
		}
	}
	return nil
}
