package roles

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"rolekit/internal/suggest"
	"rolekit/internal/textfile"
)

//go:embed the-architect rust-base go-base typescript-base
var embedded embed.FS

const (
	maxManifestSize = 1 << 20
	maxLockSize     = 16 << 20
)

// Embedded returns the names of the roles that ship in the binary.
func Embedded() []string {
	entries, _ := embedded.ReadDir(".")
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names
}

// folder is where a role's files are.
type folder struct {
	path     string
	embedded bool
	origin   origin // of a role that git has fetched
}

// find resolves a reference: a git URL, a role's folder or manifest, else the name of an embedded role.
func (f folder) find(ref string) (folder, error) {
	if f.embedded {
		return folder{path: ref, embedded: true}, nil
	}
	if isGitURL(ref) {
		return fetch(ref, f.path != "")
	}
	dir := f.resolve(ref)
	if filepath.Base(dir) == manifestName {
		dir = filepath.Dir(dir)
	}
	_, err := os.Stat(filepath.Join(dir, manifestName))
	// A role that extends its namesake means the embedded one.
	isSelf := f.path != "" && filepath.Clean(f.path) == dir
	switch {
	case err == nil && !f.origin.holds(dir):
		return folder{}, fmt.Errorf("%s is outside the repository %s", ref, f.origin.url)
	case err == nil && !isSelf:
		return folder{path: dir, origin: f.origin}, nil
	case slices.Contains(Embedded(), strings.ToLower(ref)):
		return folder{path: strings.ToLower(ref), embedded: true}, nil
	case err == nil:
		return folder{path: dir, origin: f.origin}, nil
	case !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR):
		return folder{}, err
	case strings.ContainsAny(ref, "./"):
		return folder{}, fmt.Errorf("%s does not exist; start a role there with `rolekit init %s`", filepath.Join(dir, manifestName), dir)
	}
	return folder{}, fmt.Errorf("%q is neither a folder with a %s nor an embedded role%s", ref, manifestName, suggest.Hint(ref, Embedded()))
}

func (f folder) resolve(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(f.path, name)
}

// show returns a file's name for messages.
func (f folder) show(name string) string {
	if f.embedded {
		return "embedded:" + path.Join(f.path, name)
	}
	return f.resolve(name)
}

// read returns a file as clean UTF-8.
func (f folder) read(name string, limit int64) ([]byte, error) {
	var file fs.File
	var err error
	if f.embedded {
		file, err = embedded.Open(path.Join(f.path, name))
	} else {
		file, err = os.OpenFile(f.resolve(name), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := textfile.ReadAll(file, f.show(name), limit)
	if err != nil {
		return nil, err
	}
	text := textfile.Clean(data)
	return text, textfile.RequireUTF8(f.show(name), text)
}
