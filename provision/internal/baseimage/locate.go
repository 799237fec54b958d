package baseimage

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"rolekit/internal/ocilayout"
	"rolekit/internal/registry"
	"rolekit/provision/internal/cache"
	"rolekit/provision/internal/download"
	"rolekit/roles"
)

// Resolve returns the manifest digest that ref, "docker://REF" or "oci:DIR", has for a platform.
func (s Store) Resolve(ctx context.Context, ref string, platform roles.Platform) (string, error) {
	var config *v1.ConfigFile
	var digest v1.Hash
	err := s.pull(ctx, ref, func() error {
		image, err := s.locate(ctx, ref, platform, "")
		if err == nil {
			digest, err = image.Digest()
		}
		if err == nil {
			config, err = image.ConfigFile()
		}
		return err
	})
	if err != nil {
		return "", err
	}
	if has := roles.Platform(config.OS + "/" + config.Architecture); has != platform {
		return "", fmt.Errorf("%s is an image for %s, not %s; choose another base or --platform", ref, has, platform)
	}
	return digest.Hex, nil
}

// Digest returns what a registry's reference stands for on all platforms: an index, or a lone manifest.
func (s Store) Digest(ctx context.Context, ref string) (digest string, err error) {
	if err := s.Cache.Online(ref); err != nil {
		return "", err
	}
	err = s.pull(ctx, ref, func() error {
		reference, _ := s.reference(ref) // pull has parsed it
		found, err := remote.Get(reference, s.Registry.Options(ctx)...)
		if err == nil {
			digest = found.Digest.Hex
		}
		return err
	})
	return digest, err
}

// Address returns where another program pulls a pinned image from.
func (s Store) Address(ref, digest string) (string, error) {
	reference, err := s.reference(ref)
	if err != nil {
		return "", err
	}
	return reference.Context().Digest("sha256:" + digest).Name(), nil
}

func (s Store) reference(ref string) (name.Reference, error) {
	var options []name.Option
	if s.Mirror != "" {
		host, insecure := strings.CutPrefix(s.Mirror, "http://")
		if options = append(options, name.WithDefaultRegistry(strings.TrimPrefix(host, "https://"))); insecure {
			options = append(options, name.Insecure)
		}
	}
	written := strings.TrimPrefix(ref, "docker://")
	if !strings.Contains(written, "/") {
		written = "library/" + written
	}
	return name.ParseReference(written, options...)
}

func (s Store) locate(ctx context.Context, ref string, platform roles.Platform, digest string) (v1.Image, error) {
	if dir, isLayout := strings.CutPrefix(ref, "oci:"); isLayout {
		image, err := ocilayout.Open(dir, string(platform))
		if err != nil {
			return nil, err
		}
		if has, err := image.Digest(); err == nil && digest != "" && has.Hex != digest {
			return nil, download.NotFoundf("%s no longer holds the pinned image", dir)
		}
		return image, nil
	}
	if err := s.Cache.Online(ref); err != nil {
		return nil, err
	}
	reference, err := s.reference(ref)
	if err != nil {
		return nil, err
	}
	if digest != "" {
		reference = reference.Context().Digest("sha256:" + digest)
	}
	return remote.Image(reference, s.Registry.Options(ctx, remote.WithPlatform(v1.Platform{OS: platform.OS(), Architecture: platform.Arch()}))...)
}

// pull repeats a call on a registry's image, and sorts its error for the planner.
func (s Store) pull(ctx context.Context, ref string, call func() error) error {
	if strings.HasPrefix(ref, "oci:") {
		return call()
	}
	reference, err := s.reference(ref)
	if err != nil {
		return err
	}
	err = registry.Retry(ctx, reference.Context().Registry, call)
	_, isMismatch := errors.AsType[cache.MismatchError](err)
	switch {
	case err == nil || isMismatch || ctx.Err() != nil || errors.Is(err, download.ErrUnavailable):
		return err
	case registry.IsNotFound(err):
		return download.NotFoundf("%s: %w", ref, err)
	}
	return download.Unavailablef("cannot pull %s: %w", ref, err)
}
