package roles

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"

	"rolekit/internal/atomicfile"
)

// Lock holds the exact files that a role is made of.
type Lock struct {
	Schema int              `toml:"schema"`
	Base   Entry            `toml:"base"`
	Tools  map[string]Entry `toml:"tools"`
}

// Entry pins one tool, or the base. It repeats what the manifest asked for, to tell when it is stale.
type Entry struct {
	Source   string             `toml:"source"`
	Version  string             `toml:"version"`
	Packages []string           `toml:"packages"`
	Suite    string             `toml:"suite"`
	Assets   map[string]string  `toml:"assets"`
	Files    map[Platform][]Pin `toml:"files"`
}

// Pin is one file. It has no address: that comes from the machine's own configuration.
type Pin struct {
	Name    string `toml:"name"`
	Version string `toml:"version"`
	File    string `toml:"file"`
	Into    string `toml:"into"` // the folder of an npm package
	SHA256  string `toml:"sha256"`
}

// Entry returns the tool's entry before anything is pinned.
func (t Tool) Entry() Entry {
	return Entry{Source: t.Source, Packages: t.Packages, Suite: t.Suite, Assets: t.Assets}
}

// Stale says how an entry differs from what the tool asks for, or returns "".
func (t Tool) Stale(entry Entry) string {
	switch {
	case entry.Source != t.Source:
		return fmt.Sprintf("the lock has the source %q, the manifest %q", entry.Source, t.Source)
	case t.Scheme() == "dockerfile" && entry.Version != t.Version:
		return "the Dockerfile or its args have changed"
	case !t.Allows(entry.Version):
		return fmt.Sprintf("the lock has version %s, the manifest asks for %q", entry.Version, t.Version)
	case !slices.Equal(entry.Packages, t.Packages):
		return fmt.Sprintf("the lock has the packages %v, the manifest %v", entry.Packages, t.Packages)
	case entry.Suite != t.Suite:
		return fmt.Sprintf("the lock has the suite %q, the manifest %q", entry.Suite, t.Suite)
	case !maps.Equal(entry.Assets, t.Assets):
		return "the lock has other assets than the manifest"
	}
	return ""
}

// LockFile returns the lock's name for messages.
func (r *Role) LockFile() string { return r.folder.show(lockName) }

// IsEmbedded reports whether the role ships in the binary, where its lock cannot be written.
func (r *Role) IsEmbedded() bool { return r.folder.embedded }

// IsReadOnly reports whether the role is embedded or fetched by git, and so not the user's to write to.
func (r *Role) IsReadOnly() bool { return r.folder.embedded || r.folder.origin.url != "" }

// ReadLock reads the role's lock. A role that has none gets an empty one.
func (r *Role) ReadLock() (*Lock, error) { return readLock(r.folder, lockName) }

// InheritedLocks reads the locks of the roles that this one extends, nearest first.
func (r *Role) InheritedLocks() ([]*Lock, error) {
	var locks []*Lock
	for parent := r.parent; parent != nil; parent = parent.parent {
		lock, err := parent.ReadLock()
		if err != nil {
			return nil, err
		}
		locks = append(locks, lock)
	}
	return locks, nil
}

// ReadLockFile reads a lock that is kept outside its role.
func ReadLockFile(path string) (*Lock, error) { return readLock(folder{}, path) }

func readLock(at folder, name string) (*Lock, error) {
	lock := &Lock{Schema: schema, Tools: map[string]Entry{}}
	text, err := at.read(name, maxLockSize)
	if errors.Is(err, fs.ErrNotExist) || err == nil && strings.TrimSpace(string(text)) == "" {
		return lock, nil
	}
	if err != nil {
		return nil, err
	}
	doc, err := parseDocument(at.show(name), text)
	if err == nil {
		err = doc.decode(doc.values, reflect.ValueOf(lock).Elem(), nil)
	}
	if err == nil {
		err = lock.Base.validate(doc, "base")
	}
	for name, entry := range lock.Tools {
		if err == nil {
			err = entry.validate(doc, "tools", name)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%w\nrestore the lock from version control, or delete it and run `rolekit lock`", err)
	}
	return lock, nil
}

// validate keeps a lock's strings, which become paths and arguments, to what they should be.
func (e Entry) validate(doc *document, key ...string) error {
	if strings.HasPrefix(e.Version, "-") {
		return doc.at(append(key, "version")...).Errorf("%q is not a version", e.Version)
	}
	for platform, pins := range e.Files {
		at := doc.at(append(key, "files", string(platform))...)
		for i, pin := range pins {
			pins[i].SHA256 = strings.ToLower(pin.SHA256)
			switch {
			case len(pin.SHA256) != 64 || strings.Trim(pins[i].SHA256, digits+"abcdef") != "":
				return at.Errorf("the sha256 of %s must be 64 hex digits, not %q", pin.Name, pin.SHA256)
			case !fs.ValidPath(pin.File) || pin.Into != "" && !fs.ValidPath(pin.Into):
				return at.Errorf("the paths of %s must be relative and have no \"..\"", pin.Name)
			case pin.Name == "" || strings.HasPrefix(pin.Name, "-") || strings.HasPrefix(pin.Version, "-"):
				return at.Errorf("%q %q is not a package and its version", pin.Name, pin.Version)
			}
		}
	}
	return nil
}

// Write stores the lock at path, through a symlink if there is one.
func (l *Lock) Write(ctx context.Context, path string) error {
	target, err := atomicfile.Target(path)
	if err != nil {
		return err
	}
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(target); err == nil {
		mode = info.Mode().Perm()
	}
	return atomicfile.Write(ctx, target, []byte(l.String()), mode)
}
