package roles

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rolekit/internal/atomicfile"
	"rolekit/internal/quote"
)

const starterManifest = `agents = ["claude", "codex", "amp", "kimi", "opencode"]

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

const extendingManifest = `extends = %s

# Tables here add to that role's, key by key:
#
# without = ["a-tool-to-drop"]
#
# [tools.jq]
# source = "deb:jq"
`

const starterProse = `<!-- Your own rules go here. Comments are left out of the guidance. -->
`

const schemaName = "rolekit.schema.json"

var (
	//go:embed starter/role.yml
	starterWorkflow string
	//go:embed starter/renovate.json
	starterRenovate string
)

// Init starts a role in dir, with a workflow and Renovate's settings, and returns the files that it wrote.
// With from, the role extends that one and starts with its pins.
func Init(ctx context.Context, dir, from string) ([]string, error) {
	body, files := starterManifest, map[string]string{"renovate.json": starterRenovate, ".github/workflows/role.yml": starterWorkflow}
	if from != "" {
		parent, err := Load(from)
		if err != nil {
			return nil, err
		}
		lock, err := parent.ReadLock()
		if err != nil {
			return nil, err
		}
		extends, err := parent.ReferenceFrom(dir)
		if err != nil {
			return nil, err
		}
		body, files[lockName] = fmt.Sprintf(extendingManifest, quote.String(extends)), lock.String()
	}
	return create(ctx, dir, body, files)
}

// Create starts a role in dir whose manifest goes on, after its name, with body.
func Create(ctx context.Context, dir, body string) ([]string, error) {
	return create(ctx, dir, body, map[string]string{})
}

// create overwrites nothing.
func create(ctx context.Context, dir, body string, files map[string]string) (written []string, err error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if _, err := os.Lstat(filepath.Join(dir, manifestName)); err == nil {
		return nil, fmt.Errorf("%s already exists; edit it, or choose another folder", filepath.Join(dir, manifestName))
	}
	if files[schemaName] = string(JSONSchema()); !strings.Contains(body, "[guidance]") {
		files[proseName] = starterProse
	}
	// The manifest comes last: an interrupted init can be run again.
	names := append(slices.Sorted(maps.Keys(files)), manifestName)
	files[manifestName] = fmt.Sprintf("#:schema ./%s\nschema = %d\nname = %s\n%s", schemaName, schema, quote.String(nameFor(absolute)), body)
	for _, name := range names {
		path := filepath.Join(dir, name)
		if _, err := os.Lstat(path); err == nil {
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

// ReferenceFrom returns how a manifest or a command in dir refers to the role.
func (r *Role) ReferenceFrom(dir string) (string, error) {
	if r.IsReadOnly() {
		return cmp.Or(r.Origin(), r.folder.path), nil
	}
	from, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	to, err := filepath.Abs(r.folder.path)
	if err != nil {
		return "", err
	}
	return filepath.Rel(from, to)
}
