package sources

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"rolekit/internal/dockerfile"
	"rolekit/internal/filetree"
	"rolekit/provision/internal/baseimage"
	"rolekit/provision/internal/debian"
	"rolekit/roles"
)

// The File of the pins that hold an image's digest, and a Dockerfile's.
const (
	manifestFile = "manifest"
	recipeFile   = "dockerfile"
)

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
	// Build returns the image of the role's Dockerfile, given each image that it names by digest.
	Build func(ctx context.Context, images map[string]string) (Base, error)
	// Kept are pins of a Dockerfile's images that need not be resolved again.
	Kept []roles.Pin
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
		var err error
		if pins, err = r.pinImages(ctx); err != nil || len(request.Packages) == 0 {
			return pins, err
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

func (r BaseRequest) pinImages(ctx context.Context) ([]roles.Pin, error) {
	file := r.Role.Dockerfile()
	if file.File == "" {
		digest, err := r.images.Resolve(ctx, r.ref(), r.Platform)
		return []roles.Pin{{Name: "image", File: manifestFile, SHA256: digest}}, err
	}
	instructions, err := dockerfile.Parse(file.File, file.Text, r.Role.Image.Args)
	if err != nil {
		return nil, err
	}
	pins := []roles.Pin{{Name: "Dockerfile", File: recipeFile, SHA256: filetree.Digest([]byte(file.Text))}}
	for _, image := range dockerfile.Images(instructions) {
		pin := roles.Pin{Name: image, File: manifestFile}
		if i := slices.IndexFunc(r.Kept, func(kept roles.Pin) bool { return kept.Name == image }); i >= 0 {
			pin = r.Kept[i]
		} else if strings.Contains(image, "$") {
			return nil, fmt.Errorf("%s names the image %s, which cannot be pinned; give its ARG a value in image.args", file.File, image)
		} else if pin.SHA256, err = r.images.Digest(ctx, image); err != nil {
			return nil, err
		}
		pins = append(pins, pin)
	}
	return pins, nil
}

// ImageDigest returns what a registry's reference stands for on all platforms.
func (s *Session) ImageDigest(ctx context.Context, ref string) (string, error) {
	return s.images.Digest(ctx, ref)
}

// IsImage reports whether a pin of the base is an image.
func IsImage(pin roles.Pin) bool { return pin.File == manifestFile }

// IsPackage reports whether a pin of the base is a Debian package.
func IsPackage(pin roles.Pin) bool { return !IsImage(pin) && pin.File != recipeFile }

// Open fetches or builds the pinned image, if there is one. It leaves the packages to be unpacked.
func (r BaseRequest) Open(ctx context.Context, pins []roles.Pin) (base Base, err error) {
	base = Base{Skeleton: filetree.Tree{}}
	switch release, isDebian := strings.CutPrefix(r.ref(), "debian:"); {
	case r.ref() == "scratch":
	case isDebian:
		base.System.Release, base.Seed = release, debian.MergedUsr(r.Platform.Arch())
	case r.Role.Dockerfile().File != "":
		base, err = r.build(ctx, pins)
	case len(pins) == 0 || !IsImage(pins[0]):
		err = fmt.Errorf("%s has no digest for the base; run `rolekit lock --update`", r.Role.LockFile())
	default:
		base, err = r.Load(ctx, r.ref(), pins[0].SHA256)
	}
	if base.Image != nil {
		base.System = debian.ReadSystem(base.Skeleton)
	}
	base.Pins, base.Packages = pins, slices.DeleteFunc(slices.Clone(pins), func(pin roles.Pin) bool { return !IsPackage(pin) })
	base.System = base.System.With(base.Packages)
	return base, err
}

func (r BaseRequest) build(ctx context.Context, pins []roles.Pin) (_ Base, err error) {
	images := map[string]string{}
	for _, pin := range pins {
		if IsImage(pin) {
			if images[pin.Name], err = r.images.Address(pin.Name, pin.SHA256); err != nil {
				return Base{}, err
			}
		}
	}
	return r.Build(ctx, images)
}

// Load brings an image into the cache, and reads its skeleton.
func (r BaseRequest) Load(ctx context.Context, ref, digest string) (base Base, err error) {
	if base.Image, err = r.images.Fetch(ctx, ref, r.Platform, digest); err == nil {
		base.Skeleton, err = r.images.Skeleton(ctx, base.Image, slices.Concat(debian.SystemGlobs(), []string{debian.CopyrightGlob}, r.Wanted))
	}
	return base, err
}
