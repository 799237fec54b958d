package sources

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"rolekit/internal/filetree"
	"rolekit/provision/internal/debian"
	"rolekit/provision/internal/download"
	"rolekit/provision/internal/mirrors"
	"rolekit/roles"
)

// deb is "deb:PACKAGE": Debian packages with the dependencies that the base lacks.
type deb struct{}

func (deb) Resolve(ctx context.Context, r Request) (string, []roles.Pin, error) {
	pins, err := r.resolveDebian(ctx, debian.Request{
		System: r.System, Suite: r.Tool.Suite, Packages: append([]string{r.Tool.Package()}, r.Tool.Packages...), Allows: r.Tool.Allows,
	})
	if err != nil {
		return "", nil, err
	}
	return pins[slices.IndexFunc(pins, func(pin roles.Pin) bool { return pin.Name == r.Tool.Package() })].Version, pins, nil
}

func (r Request) resolveDebian(ctx context.Context, request debian.Request) ([]roles.Pin, error) {
	if err := request.System.RequireDebian(); err != nil {
		return nil, err
	}
	request.Arch = r.Platform.Arch()
	return r.debian.Resolve(ctx, request)
}

func (deb) Unpack(ctx context.Context, r Request, pins []roles.Pin) (Package, error) {
	packages, err := eachPin(ctx, r, pins, func(ctx context.Context, pin roles.Pin) (debian.Package, error) {
		return r.debian.Unpack(ctx, pin, r.Tool.Exclude)
	})
	if err != nil {
		return Package{}, err
	}
	files := filetree.Tree{}
	for _, unpacked := range packages {
		for name, file := range unpacked.Files {
			// As with dpkg, a link that stands for a folder is not replaced by one.
			if files[name].Kind != filetree.Symlink || file.Kind != filetree.Dir {
				files[name] = file
			}
		}
		clear(unpacked.Files)
	}
	return Package{Files: files, Debian: packages}, nil
}

// locateDebian takes the mirror and the keyring from the user's settings, else from
// this machine's apt, else from Debian's official image. Packages are pinned, so
// the choice changes nothing in the result.
func (s *Session) locateDebian(ctx context.Context) (debian.Mirror, error) {
	mirror := debian.Mirror{Main: s.mirrors["deb"], Security: s.mirrors["deb_security"]}
	if file := os.Getenv(debian.KeyringVariable); file != "" {
		keyring, err := os.ReadFile(file)
		if err != nil {
			return mirror, fmt.Errorf("%s: %w", debian.KeyringVariable, err)
		}
		mirror.Keyrings = [][]byte{keyring}
	}
	complete := func(from debian.Mirror) bool {
		if mirror.Main == "" {
			mirror.Main, mirror.Security = from.Main, cmp.Or(mirror.Security, from.Security)
		}
		if mirror.Keyrings == nil {
			mirror.Keyrings = from.Keyrings
		}
		return mirror.Main != "" && mirror.Keyrings != nil
	}
	if complete(debian.FindMirror(debian.HostFiles())) {
		return mirror, nil
	}
	official, err := s.officialDebian(ctx)
	if err == nil && !complete(debian.FindMirror(official)) {
		err = errors.New("it has no apt sources or no keyring")
	}
	if err != nil {
		return mirror, download.Unavailablef("this machine has no Debian mirror or keyring, and Debian's image did not supply them (%s); set %s and %s",
			err.Error(), mirrors.Variable("deb"), debian.KeyringVariable)
	}
	return mirror, nil
}

func (s *Session) officialDebian(ctx context.Context) (filetree.Tree, error) {
	const ref, platform = "docker://debian:stable-slim", "linux/amd64"
	// The caller holds one of the cache's download slots, and its fellows may hold the rest.
	store := s.images
	store.Cache = s.Cache.WithOwnLimits()
	digest, err := store.Resolve(ctx, ref, platform)
	if err != nil {
		return nil, err
	}
	image, err := store.Fetch(ctx, ref, platform, digest)
	if err != nil {
		return nil, err
	}
	return store.Skeleton(ctx, image, debian.SystemGlobs())
}
