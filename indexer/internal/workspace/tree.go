package workspace

import (
	"context"
	"io/fs"
	"iter"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// Observer is told of a folder before it is listed, and once it is dropped.
type Observer interface {
	Add(dir string)
	Remove(dir string)
}

// Tree is the files of a workspace as they were when it last looked. Paths are relative to the root, which is ".".
type Tree struct {
	root           string
	followSymlinks bool
	observer       Observer
	outer          rules
	folders        map[string]*folder
}

type folder struct {
	stamp   Stamp
	rules   rules
	files   map[string]Stamp
	ignores map[string]Stamp // its ignore files
	folders []string
	skipped map[string]string // name to reason
}

// NewTree returns a tree that has not looked yet.
func NewTree(root string, followSymlinks bool, observer Observer) *Tree {
	return &Tree{root: root, followSymlinks: followSymlinks, observer: observer, folders: map[string]*folder{}}
}

// Stamp returns that of a file, if it is in the tree.
func (t *Tree) Stamp(name string) (stamp Stamp, ok bool) {
	if f := t.folders[path.Dir(name)]; f != nil {
		stamp, ok = f.files[path.Base(name)]
	}
	return stamp, ok
}

// HasFolder reports whether a folder is in the tree.
func (t *Tree) HasFolder(dir string) bool { return t.folders[dir] != nil }

// LooksLike reports whether a file on disk still has a stamp, as far as that stamp can tell.
func (t *Tree) LooksLike(name string, stamp Stamp) bool {
	now, ok := stampAt(unix.AT_FDCWD, t.root+"/"+name, time.Now())
	if stamp.Changed == unsettled {
		now.Changed = unsettled
	}
	return ok && now == stamp
}

// Files yields every file, in no order.
func (t *Tree) Files() iter.Seq2[string, Stamp] {
	return func(yield func(string, Stamp) bool) {
		for dir, f := range t.folders {
			for name, stamp := range f.files {
				if !yield(path.Join(dir, name), stamp) {
					return
				}
			}
		}
	}
}

// Skipped returns the links and folders that were left out for a reason worth telling.
func (t *Tree) Skipped() map[string]string {
	skipped := map[string]string{}
	for dir, f := range t.folders {
		for name, reason := range f.skipped {
			skipped[path.Join(dir, name)] = reason
		}
	}
	return skipped
}

// scan is one look at the disk.
type scan struct {
	*Tree
	isDeep  bool
	changed func(name string)
}

// ScanAll looks at every folder, and reports each file that may have been added, changed or removed.
func (t *Tree) ScanAll(ctx context.Context, changed func(name string)) error {
	outer := outerRules(t.root)
	isNew := !slices.Equal(outer, t.outer)
	t.outer = outer
	scan{t, true, changed}.visit(ctx, ".", isNew)
	return t.finish(ctx)
}

// Scan is ScanAll for some folders, and the new ones in them.
func (t *Tree) Scan(ctx context.Context, dirs []string, changed func(name string)) error {
	for _, dir := range slices.Sorted(slices.Values(dirs)) {
		if t.folders[dir] != nil {
			scan{t, false, changed}.visit(ctx, dir, false)
		}
	}
	return t.finish(ctx)
}

// finish makes sure that the next scan completes one that was cut short.
func (t *Tree) finish(ctx context.Context) error {
	if ctx.Err() != nil {
		t.outer = rules{{}}
	}
	return ctx.Err()
}

func (s scan) visit(ctx context.Context, dir string, hasNewRules bool) {
	if ctx.Err() != nil {
		return
	}
	now, before := time.Now(), s.folders[dir]
	fd, err := unix.Open(s.root+"/"+dir, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		if s.drop(dir); os.IsPermission(err) && dir != "." {
			s.folders[path.Dir(dir)].skipped[path.Base(dir)] = err.Error()
		}
		return
	}
	current, mustList := before, before == nil || hasNewRules
	stamp, _ := stampAt(fd, ".", now)
	if mustList || !before.stamp.Proves(stamp) || !areUnchanged(fd, before.ignores, now) {
		s.observer.Add(dir) // even if it is known: another folder may have taken the name
		current = s.list(fd, dir, now)
		current.stamp = stamp
		hasNewRules = mustList || !slices.Equal(before.rules, current.rules)
		s.replace(dir, before, current)
	}
	for name, old := range current.files {
		if stamp, ok := stampAt(fd, name, now); !ok {
			delete(current.files, name)
			s.changed(path.Join(dir, name))
		} else if !old.Proves(stamp) {
			current.files[name] = stamp
			s.changed(path.Join(dir, name))
		}
	}
	_ = unix.Close(fd)
	for _, name := range current.folders {
		if child := path.Join(dir, name); s.isDeep || hasNewRules || s.folders[child] == nil {
			s.visit(ctx, child, hasNewRules)
		}
	}
}

func stampAt(fd int, name string, now time.Time) (Stamp, bool) {
	var stat unix.Stat_t
	err := unix.Fstatat(fd, name, &stat, 0)
	return stampOf(&stat, now), err == nil
}

func areUnchanged(fd int, files map[string]Stamp, now time.Time) bool {
	for name, old := range files {
		if stamp, _ := stampAt(fd, name, now); !old.Proves(stamp) {
			return false
		}
	}
	return true
}

// replace carries over the stamps of the files that are still there, and reports those that are not.
func (s scan) replace(dir string, before, current *folder) {
	if s.folders[dir] = current; before == nil {
		return
	}
	for name, stamp := range before.files {
		if _, ok := current.files[name]; ok {
			current.files[name] = stamp
		} else {
			s.changed(path.Join(dir, name))
		}
	}
	for _, name := range before.folders {
		if _, ok := slices.BinarySearch(current.folders, name); !ok {
			s.drop(path.Join(dir, name))
		}
	}
}

func (s scan) drop(dir string) {
	if before := s.folders[dir]; before != nil {
		s.replace(dir, before, &folder{})
		delete(s.folders, dir)
		s.observer.Remove(dir)
	}
}

// list reads a folder. It passes over hidden names, dependencies, caches, and other checkouts of the repository.
func (s scan) list(fd int, dir string, now time.Time) *folder {
	full := filepath.Join(s.root, dir)
	f := &folder{rules: s.outer, files: map[string]Stamp{}, ignores: map[string]Stamp{}, skipped: map[string]string{}}
	if dir != "." {
		f.rules = s.folders[path.Dir(dir)].rules
	}
	entries, _ := os.ReadDir(full) // what cannot be read holds nothing to index
	for _, entry := range entries {
		switch name := entry.Name(); {
		case dir != "." && (name == "CACHEDIR.TAG" || name == "pyvenv.cfg" || name == ".git" && isWorktree(full)):
			return f
		case entry.Type().IsRegular() && slices.Contains(ignoreFiles(), name):
			f.ignores[name], _ = stampAt(fd, name, now)
			f.rules = slices.Concat(f.rules, readRules(filepath.Join(full, name), full))
		}
	}
	for _, entry := range entries {
		name, kind := entry.Name(), entry.Type()
		if strings.HasPrefix(name, ".") || name == "node_modules" || name == "__pycache__" || f.rules.ignore(filepath.Join(full, name), kind.IsDir()) {
			continue
		}
		if kind == fs.ModeSymlink {
			kind, f.skipped[name] = s.follow(dir, name)
		}
		if kind.IsDir() {
			f.folders = append(f.folders, name)
		} else if kind.IsRegular() {
			f.files[name] = Stamp{Changed: unsettled}
		}
	}
	maps.DeleteFunc(f.skipped, func(_, reason string) bool { return reason == "" })
	return f
}

// follow returns what a link leads to, or why it is not followed.
func (s scan) follow(dir, name string) (kind fs.FileMode, reason string) {
	if !s.followSymlinks {
		return fs.ModeSymlink, "it is a symlink, and indexing.follow_symlinks is off"
	}
	target, err := Inside(s.root, path.Join(dir, name))
	if err != nil {
		return fs.ModeSymlink, "it is a symlink that leads out of the workspace, or nowhere"
	}
	info, err := os.Stat(filepath.Join(s.root, target))
	if err != nil {
		return fs.ModeSymlink, err.Error()
	}
	// Following no link to a folder from inside a linked one rules out every loop, and every explosion of paths.
	if actual, _ := Inside(s.root, dir); info.IsDir() && (actual != dir || target == "." || strings.HasPrefix(dir+"/", target+"/")) {
		return fs.ModeSymlink, "it is a symlink that could form a loop"
	}
	return info.Mode().Type(), ""
}
