package sources

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"rolekit/internal/filetree"
	"rolekit/provision/internal/baseimage"
	"rolekit/provision/internal/debian"
	"rolekit/roles"
)

// manifestFile is the File of the pin that holds a base image's digest.
const manifestFile = "manifest"

// Base is what an image's layers go on.
type Base struct {
	Image    *baseimage.Image // nil for scratch, and for Debian made from packages
	Skeleton filetree.Tree    // the image's folders, links and wanted files
	System   debian.System    // with Packages installed
	Pins     []roles.Pin      // all of the base's entry in the lock
	Packages []roles.Pin      // those of them that are Debian's
	Seed     filetree.Tree    // what must exist before the packages are unpacked
}

// BaseRequest is a role's base on one platform.
type BaseRequest struct {
	*Session
	Role     *roles.Role
	Platform roles.Platform
	Wanted   []string // files to read from an image
}

func (r BaseRequest) ref() string {
	if strings.HasPrefix(r.Role.Image.Base, "oci:") {
		return "oci:" + r.Role.BasePath()
	}
	return r.Role.Image.Base
}

// Resolve pins the base image, or the packages of a Debian release, and the role's packages on top.
func (r BaseRequest) Resolve(ctx context.Context) ([]roles.Pin, error) {
	var pins []roles.Pin
	request := debian.Request{Packages: r.Role.Image.Packages}
	if strings.HasPrefix(r.ref(), "debian:") {
		request.Essential = true
		request.Packages = slices.Concat(request.Packages, []string{"apt", "ca-certificates", "debian-archive-keyring", "mawk", "netbase"})
	} else {
		digest, err := r.images.Resolve(ctx, r.ref(), r.Platform)
		if err != nil {
			return nil, err
		}
		if pins = []roles.Pin{{Name: "image", File: manifestFile, SHA256: digest}}; len(request.Packages) == 0 {
			return pins, nil
		}
	}
	base, err := r.Open(ctx, pins)
	if err != nil {
		return nil, err
	}
	request.System = base.System
	packages, err := Request{Session: r.Session, Platform: r.Platform}.resolveDebian(ctx, request)
	return append(pins, packages...), err
}

// Open fetches the pinned image, if there is one. It leaves the packages to be unpacked.
func (r BaseRequest) Open(ctx context.Context, pins []roles.Pin) (base Base, err error) {
	base = Base{Skeleton: filetree.Tree{}, Seed: filetree.Tree{}, Pins: pins, Packages: pins}
	switch release, isDebian := strings.CutPrefix(r.ref(), "debian:"); {
	case r.ref() == "scratch":
	case isDebian:
		base.System.Release, base.Seed = release, debian.MergedUsr(r.Platform.Arch())
	case len(pins) == 0 || pins[0].File != manifestFile:
		return base, fmt.Errorf("%s has no digest for the base; run `rolekit lock --update`", r.Role.LockFile())
	default:
		if base.Image, err = r.images.Fetch(ctx, r.ref(), r.Platform, pins[0].SHA256); err != nil {
			return base, err
		}
		if base.Skeleton, err = r.images.Skeleton(ctx, base.Image, append(debian.SystemGlobs(), r.Wanted...)); err != nil {
			return base, err
		}
		base.System, base.Packages = debian.ReadSystem(base.Skeleton), pins[1:]
	}
	base.System = base.System.With(base.Packages)
	return base, nil
}
