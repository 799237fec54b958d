package roles

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"rolekit/internal/atomicfile"
	"rolekit/internal/quote"
)

const starterManifest = `schema = 1
name = %s
agents = ["claude", "codex", "amp", "kimi", "opencode"]

[image]
base = "debian:trixie"
packages = ["git"]

[tools.ripgrep]
source = "deb:ripgrep"
bin = ["rg"]

[tools.roleindex]
source = "builtin:roleindex"
mcp = { args = ["serve", "{workspace}"] }

# job = tools in order of preference
[routes]
text = ["ripgrep"]
symbols = ["roleindex"]
`

const extendingManifest = `schema = 1
name = %s
extends = %s

# Tables here add to that role's, key by key:
#
# without = ["a-tool-to-drop"]
#
# [tools.jq]
# source = "deb:jq"
`

const starterProse = `<!-- Your own rules go here. Comments are left out of the guidance. -->
`

// Init starts a role in dir and returns the files that it wrote.
// With from, the role extends that one and starts with its pins.
func Init(ctx context.Context, dir, from string) ([]string, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	name := quote.String(nameFor(absolute))
	files := map[string]string{manifestName: fmt.Sprintf(starterManifest, name), proseName: starterProse}
	if from != "" {
		parent, err := Load(from)
		if err != nil {
			return nil, err
		}
		lock, err := parent.ReadLock()
		if err != nil {
			return nil, err
		}
		extends, err := parent.folder.relativeTo(absolute)
		if err != nil {
			return nil, err
		}
		files[manifestName], files[lockName] = fmt.Sprintf(extendingManifest, name, quote.String(extends)), lock.String()
	}
	if _, err := os.Lstat(filepath.Join(dir, manifestName)); err == nil {
		return nil, fmt.Errorf("%s already exists; edit it, or choose another folder", filepath.Join(dir, manifestName))
	}
	var written []string
	// The manifest comes last: an interrupted init can be run again.
	for _, name := range []string{proseName, lockName, manifestName} {
		path := filepath.Join(dir, name)
		if _, err := os.Lstat(path); files[name] == "" || err == nil {
			continue
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		if err := atomicfile.Write(ctx, path, []byte(files[name]), 0o644); err != nil {
			return nil, err
		}
		written = append(written, path)
	}
	return written, nil
}

func nameFor(dir string) string {
	words := strings.FieldsFunc(strings.ToLower(filepath.Base(dir)), func(r rune) bool {
		return !strings.ContainsRune(lowercase+digits, r)
	})
	if len(words) == 0 {
		return "role"
	}
	return strings.Join(words, "-")
}

// relativeTo returns how a manifest in dir refers to the folder.
func (f folder) relativeTo(dir string) (string, error) {
	if f.embedded {
		return f.path, nil
	}
	if f.origin.url != "" {
		return f.origin.reference(f.path), nil
	}
	absolute, err := filepath.Abs(f.path)
	if err != nil {
		return "", err
	}
	return filepath.Rel(dir, absolute)
}
