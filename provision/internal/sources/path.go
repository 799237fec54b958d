package sources

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"

	"rolekit/internal/filetree"
	"rolekit/provision/internal/cache"
	"rolekit/provision/internal/download"
	"rolekit/roles"
)

// localPath is "path:FILE": a program, an archive or a folder, from the manifest's own folder.
type localPath struct{}

// measure returns a file's digest, or a folder's files and the digest of their listing.
func (localPath) measure(tool roles.Tool) (digest string, files filetree.Tree, err error) {
	target, err := filepath.EvalSymlinks(tool.Path())
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil, download.Unavailablef("%s does not exist; a relative path starts at the manifest's folder", tool.Path())
	} else if err != nil {
		return "", nil, err
	}
	top, err := filetree.Stat(target)
	if err != nil || top.Kind == filetree.Regular {
		return top.SHA256, nil, err
	}
	if top.Kind != filetree.Dir {
		return "", nil, fmt.Errorf("%s is neither a file nor a folder", target)
	}
	if files, err = filetree.Scan(target); err != nil {
		return "", nil, err
	}
	// Only what git would carry to another machine counts.
	files.Exclude([]string{".git"})
	maps.DeleteFunc(files, func(_ string, file filetree.File) bool {
		return file.Kind == filetree.Dir || file.Kind == filetree.Special
	})
	for name, file := range files {
		files[name] = file.Portable()
	}
	return filetree.Digest(files.Listing()), files, nil
}

func (p localPath) Resolve(_ context.Context, r Request) (string, []roles.Pin, error) {
	version, exact := r.Tool.ExactVersion()
	if !exact && version != "" {
		return "", nil, errors.New("a path has no releases; give an exact `version`, or none")
	}
	digest, _, err := p.measure(r.Tool)
	return version, []roles.Pin{{Name: r.Tool.Name, Version: version, File: filepath.Base(r.Tool.Path()), SHA256: digest}}, err
}

func (p localPath) Unpack(ctx context.Context, r Request, pins []roles.Pin) (Package, error) {
	digest, files, err := p.measure(r.Tool)
	switch {
	case err != nil:
		return Package{}, err
	case digest != pins[0].SHA256:
		return Package{}, cache.MismatchError{Name: r.Tool.Path(), Want: pins[0].SHA256, Got: digest}
	case files != nil:
		return Package{Files: files}, nil
	}
	local := *r.Session
	local.Cache = cache.New(r.Cache.Dir, false) // reading a file is allowed offline
	r.Session = &local
	return unpackRelease(ctx, r, pins[0], copyFile(r.Tool.Path()))
}

func copyFile(path string) cache.Fetch {
	return func(out io.Writer) error {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		_, err = io.Copy(out, file)
		return err
	}
}
