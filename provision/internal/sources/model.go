package sources

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"

	"rolekit/internal/filetree"
	"rolekit/internal/models"
	"rolekit/internal/suggest"
	"rolekit/provision/internal/download"
	"rolekit/provision/internal/mirrors"
	"rolekit/roles"
)

// model is "model:OWNER/NAME": one that roleindex searches with, at the revision that this release pins.
type model struct{}

func (model) Resolve(_ context.Context, r Request) (revision string, pins []roles.Pin, err error) {
	pinned, ok := models.Named(r.Tool.Package())
	if !ok {
		return "", nil, fmt.Errorf("there is no pinned model %q%s", r.Tool.Package(), suggest.Hint(r.Tool.Package(), models.Names()))
	} else if r.Tool.Version != "" {
		return "", nil, errors.New("a model has one pinned revision; remove its `version`")
	}
	for _, file := range pinned.Files {
		pins = append(pins, roles.Pin{Name: path.Join(pinned.Name, file.Name), Version: pinned.Revision, File: file.Source, SHA256: file.SHA256})
	}
	return pinned.Revision, pins, nil
}

func (model) Unpack(ctx context.Context, r Request, pins []roles.Pin) (Package, error) {
	pinned, _ := models.Named(r.Tool.Package()) // a lock may outlive the pin, and holds all but the licence
	unpacked := Package{Files: filetree.Tree{}, Licenses: map[string]string{}}
	for _, pin := range pins {
		address := models.Model{Name: r.Tool.Package(), Revision: pin.Version}.Address(models.File{Source: pin.File})
		cached, err := r.Cache.Get(ctx, pin.Name, pin.SHA256, r.download(ctx, pin.Name, func() (download.Request, error) {
			return download.Request{URL: mirrors.WithLogin(address)}, nil
		}))
		if err != nil {
			return Package{}, err
		}
		info, err := os.Stat(cached)
		if err != nil {
			return Package{}, err
		}
		unpacked.Files[path.Base(pin.Name)], unpacked.Licenses[pin.Name] = filetree.Known(cached, 0o644, info.Size(), pin.SHA256), pinned.License
	}
	return unpacked, nil
}
