package filters

import (
	"bytes"
	"embed"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"rolekit/internal/textfile"
	"rolekit/internal/xdg"
)

const (
	// WorkspaceDir holds a workspace's own filters.
	WorkspaceDir = ".roleindex/filters"
	maxFileSize  = 1 << 20
)

//go:embed builtin/*.toml
var builtin embed.FS

// Set is the filters in force, the one that wins first.
type Set struct {
	Filters []Filter
	// Untrusted are the workspace's files that wait for the user's trust.
	Untrusted []string
	// Problems are the files that cannot be used.
	Problems []error
}

// Load returns the trusted filters of a workspace, the user's, a role's, and those that are built in. Either folder may be "".
// If some programs are given, it spares the time for the built-in ones that cannot be for them.
func Load(root, roleDir string, programs ...string) (set Set) {
	if root != "" {
		for _, name := range filesIn(filepath.Join(root, WorkspaceDir)) {
			if content, err := textfile.Read(name, maxFileSize); err == nil && isTrusted(root, name, content) {
				set.add(parse(name, content))
			} else {
				set.Untrusted = append(set.Untrusted, name)
			}
		}
	}
	if dir, err := xdg.Config("roleindex"); err == nil && !isInside(root, dir) {
		set.addFolder(filepath.Join(dir, "filters"))
	}
	if roleDir != "" {
		set.addFolder(roleDir)
	}
	names, _ := fs.Glob(builtin, "builtin/*.toml")
	for _, name := range names { // the tests have checked these, so a run need not
		content, _ := builtin.ReadFile(name)
		if len(programs) == 0 || slices.ContainsFunc(programs, func(program string) bool { return bytes.Contains(content, []byte(`"`+program)) }) {
			f := Filter{Name: strings.TrimSuffix(path.Base(name), ".toml")}
			err := toml.Unmarshal(content, &f)
			set.add(f, err)
		}
	}
	return set
}

func (s *Set) add(f Filter, err error) {
	if err != nil {
		s.Problems = append(s.Problems, err)
	} else {
		s.Filters = append(s.Filters, f)
	}
}

func (s *Set) addFolder(dir string) {
	for _, name := range filesIn(dir) {
		if content, err := textfile.Read(name, maxFileSize); err == nil {
			s.add(parse(name, content))
		} else if !errors.Is(err, fs.ErrNotExist) {
			s.Problems = append(s.Problems, err)
		}
	}
}

func filesIn(dir string) (names []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.EqualFold(filepath.Ext(entry.Name()), ".toml") && !strings.HasPrefix(entry.Name(), ".") {
			names = append(names, filepath.Join(dir, entry.Name()))
		}
	}
	return names
}
