package images

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"rolekit/internal/ocilayout"
	"rolekit/internal/registry"
	"rolekit/roles"
)

// source is where images are read from: a layout, or a registry's repository.
type source struct {
	images     []v1.Image
	repository *name.Repository
	client     registry.Client
	damage     []string
}

// IsReference reports whether a location is a registry's, and no path. A mistyped path must not be asked of a registry.
func IsReference(location string) bool {
	if scheme, _, isURL := strings.Cut(location, "://"); isURL {
		return scheme == "docker"
	}
	if _, err := os.Lstat(location); err == nil || strings.IndexAny(location, "./~") == 0 || strings.HasSuffix(location, ".oci") || strings.HasSuffix(location, ".tar") {
		return false
	}
	host, _, hasHost := strings.Cut(location, "/")
	_, notOne := name.ParseReference(location)
	return notOne == nil && (strings.Contains(location, ":") || hasHost && (strings.Contains(host, ".") || host == "localhost"))
}

func open(ctx context.Context, location string, isOffline bool) (s *source, err error) {
	s = &source{}
	if !IsReference(location) {
		s.images, err = ocilayout.OpenAll(location, "linux/"+roles.Host().Arch())
		return s, err
	}
	if isOffline {
		return nil, fmt.Errorf("%s is in a registry; leave out --offline", location)
	}
	reference, err := name.ParseReference(strings.TrimPrefix(location, "docker://"))
	if err != nil {
		return nil, err
	}
	s.repository, s.client = new(reference.Context()), registry.New()
	if err := s.pull(ctx, reference); err != nil {
		return nil, fmt.Errorf("%s: %w", location, err)
	}
	return s, nil
}

func (s *source) retry(ctx context.Context, call func() error) error {
	if s.repository == nil {
		return call()
	}
	return registry.Retry(ctx, s.repository.Registry, call)
}

func (s *source) get(ctx context.Context, reference name.Reference) (manifest *remote.Descriptor, err error) {
	err = s.retry(ctx, func() (err error) {
		manifest, err = remote.Get(reference, s.client.Options(ctx)...)
		return err
	})
	return manifest, err
}

func (s *source) image(ctx context.Context, digest v1.Hash) (v1.Image, error) {
	manifest, err := s.get(ctx, s.repository.Digest(digest.String()))
	if err != nil {
		return nil, err
	}
	return manifest.Image()
}

func (s *source) pull(ctx context.Context, reference name.Reference) error {
	top, err := s.get(ctx, reference)
	if err != nil {
		return err
	}
	if err := s.requireKnown(ctx, top.Digest); registry.IsUnreachable(err) {
		return err
	} else if err != nil {
		s.damage = []string{"its manifest is damaged: " + err.Error()}
	}
	if !top.MediaType.IsIndex() {
		image, err := top.Image()
		s.images = []v1.Image{image}
		return err
	}
	index, err := v1.ParseIndexManifest(bytes.NewReader(top.Manifest))
	if err != nil {
		return err
	}
	for _, entry := range index.Manifests {
		if entry.Platform == nil || entry.Platform.OS == "linux" {
			image, err := s.image(ctx, entry.Digest)
			if s.images = append(s.images, image); err != nil {
				return err
			}
		}
	}
	if s.images == nil {
		return errors.New("it holds no image for Linux")
	}
	return nil
}

// requireKnown checks a manifest that came by tag, which names no digest: changed, it is one that the registry was never given.
func (s *source) requireKnown(ctx context.Context, digest v1.Hash) error {
	_, err := s.get(ctx, s.repository.Digest(digest.String()))
	if registry.IsNotFound(err) {
		return fmt.Errorf("the registry serves %s, which it was never given", digest)
	}
	return err
}

func (s *source) contents(ctx context.Context, image v1.Image) (config *v1.ConfigFile, layers []v1.Layer, err error) {
	err = s.retry(ctx, func() (err error) {
		if config, err = image.ConfigFile(); err == nil {
			layers, err = image.Layers()
		}
		return err
	})
	if err == nil && len(layers) != len(config.RootFS.DiffIDs) {
		err = errors.New("its manifest and its config disagree on its layers")
	}
	return config, layers, err
}
