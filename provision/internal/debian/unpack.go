package debian

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"strings"

	"pault.ag/go/debian/deb"

	"rolekit/internal/filetree"
	"rolekit/provision/internal/archive"
	"rolekit/provision/internal/cache"
	"rolekit/roles"
)

// controlDir holds a package's control files in its pack, as in `dpkg-deb --raw-extract`.
const controlDir = "DEBIAN/"

// Package is an unpacked package, with its entries in dpkg's database.
type Package struct {
	Files        filetree.Tree // from the root of the system
	status       stanza
	alternatives []alternative
}

// Unpack returns a pinned package's files, less its documentation and what exclude matches. None of its scripts is run.
func (a *Archive) Unpack(ctx context.Context, pin roles.Pin, exclude []string) (Package, error) {
	files, err := a.Cache.Unpack(ctx, cache.Archive{
		Name: path.Base(pin.File), SHA256: pin.SHA256, Reading: fmt.Sprintf("deb without %q", exclude), Walk: walkDeb,
		Trim: func(files filetree.Tree) {
			files.Exclude(exclude)
			maps.DeleteFunc(files, func(name string, _ filetree.File) bool { return isDocumentation(name) })
		},
		Fetch: a.fetch(ctx, strings.HasPrefix(pin.File, "pool/updates/"), pin.File, path.Base(pin.File)),
	})
	if err != nil {
		return Package{}, err
	}
	control := filetree.Tree{}
	for name, file := range files {
		if script, ok := strings.CutPrefix(name, controlDir); ok {
			control[script] = file
			delete(files, name)
		}
	}
	unpacked := Package{Files: files, alternatives: findAlternatives(readText(control, "postinst"))}
	if err := unpacked.record(control); err != nil {
		return Package{}, fmt.Errorf("%s: %w", pin.File, err)
	}
	return unpacked, configure(pin.Name, files)
}

func walkDeb(file *os.File, visit filetree.Visit) error {
	members, err := deb.LoadAr(file)
	if err != nil {
		return err
	}
	for {
		member, err := members.Next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
		case strings.HasPrefix(member.Name, "control.tar"):
			err = archive.WalkTar(member.Data, func(name string, file filetree.File, content io.Reader) error {
				return visit(controlDir+name, file, content)
			})
		case strings.HasPrefix(member.Name, "data.tar"):
			err = archive.WalkTar(member.Data, visit)
		}
		if err != nil {
			return err
		}
	}
}

// isDocumentation picks what Debian's slim images leave out too. Copyright files, and links to them, stay.
func isDocumentation(name string) bool {
	rest, ok := strings.CutPrefix(name, "usr/share/")
	if !ok {
		return false
	}
	dir, below, _ := strings.Cut(rest, "/")
	switch dir {
	case "doc":
		return strings.Contains(below, "/") && path.Base(below) != "copyright"
	case "man":
		return strings.Contains(below, "/") // later installs expect the section folders
	case "info", "locale", "lintian":
		return below != ""
	}
	return false
}
