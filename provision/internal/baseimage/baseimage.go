// Package baseimage pins and fetches the container images that a role builds on.
package baseimage

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"golang.org/x/sync/errgroup"

	"rolekit/internal/decompress"
	"rolekit/internal/filetree"
	"rolekit/internal/progress"
	"rolekit/internal/registry"
	"rolekit/provision/internal/cache"
	"rolekit/roles"
)

// Image is a base whose blobs are all in the cache.
type Image struct {
	Digest string
	Config *v1.ConfigFile
	Layers []Layer
}

// Layer is one compressed layer, and the file that holds it.
type Layer struct {
	v1.Descriptor
	Path string
}

// Store fetches bases into a cache.
type Store struct {
	Cache    *cache.Cache
	Mirror   string // stands in for the default registry
	Registry registry.Client
	Progress *progress.Reporter
}

// Fetch brings the image with this manifest digest into the cache.
func (s Store) Fetch(ctx context.Context, ref string, platform roles.Platform, digest string) (*Image, error) {
	blob := func(wanted string, open func(v1.Image) (io.ReadCloser, error)) (path string, err error) {
		fetch := func(out io.Writer) error {
			image, err := s.locate(ctx, ref, platform, digest)
			if err != nil {
				return err
			}
			content, err := open(image)
			if err != nil {
				return err
			}
			defer content.Close()
			tracked, done := s.Progress.Track(fmt.Sprintf("%s %.12s", ref, wanted), -1, content)
			defer done()
			_, err = io.Copy(out, tracked)
			return err
		}
		err = s.pull(ctx, ref, func() (err error) {
			path, err = s.Cache.Get(ctx, ref, wanted, fetch)
			return err
		})
		return path, err
	}
	document := func(wanted string, raw func(v1.Image) ([]byte, error)) (io.Reader, error) {
		file, err := blob(wanted, func(image v1.Image) (io.ReadCloser, error) {
			content, err := raw(image)
			return io.NopCloser(bytes.NewReader(content)), err
		})
		if err != nil {
			return nil, err
		}
		content, err := os.ReadFile(file)
		return bytes.NewReader(content), err
	}
	content, err := document(digest, v1.Image.RawManifest)
	if err != nil {
		return nil, err
	}
	manifest, err := v1.ParseManifest(content)
	if err != nil {
		return nil, err
	}
	if content, err = document(manifest.Config.Digest.Hex, v1.Image.RawConfigFile); err != nil {
		return nil, err
	}
	image := &Image{Digest: digest, Layers: make([]Layer, len(manifest.Layers))}
	if image.Config, err = v1.ParseConfigFile(content); err != nil {
		return nil, err
	}
	var group errgroup.Group
	for i, descriptor := range manifest.Layers {
		group.Go(func() (err error) {
			image.Layers[i].Descriptor = descriptor
			image.Layers[i].Path, err = blob(descriptor.Digest.Hex, func(source v1.Image) (io.ReadCloser, error) {
				layer, err := source.LayerByDigest(descriptor.Digest)
				if err != nil {
					return nil, err
				}
				return layer.Compressed()
			})
			return err
		})
	}
	return image, group.Wait()
}

// Skeleton returns the image's folders and links, and those of its files that match a glob.
func (s Store) Skeleton(ctx context.Context, image *Image, globs []string) (filetree.Tree, error) {
	return s.Cache.Pack(ctx, append([]string{"skeleton", image.Digest}, globs...), func(pack *filetree.Pack) error {
		for _, layer := range image.Layers {
			err := applyLayer(pack.Tree, layer.Path, func(name string, file filetree.File, content io.Reader) (filetree.File, error) {
				if filetree.Matches(globs, name) {
					return pack.Store(file, content)
				}
				return file, ctx.Err()
			})
			if err != nil {
				return fmt.Errorf("the base's layer %s: %w", layer.Digest, err)
			}
		}
		for name, file := range pack.Tree {
			if file.Kind != filetree.Dir && file.Kind != filetree.Symlink && file.SHA256 == "" {
				delete(pack.Tree, name)
			}
		}
		return nil
	})
}

func applyLayer(tree filetree.Tree, blob string, store filetree.Store) error {
	file, err := os.Open(blob)
	if err != nil {
		return err
	}
	defer file.Close()
	content, err := decompress.Open(file)
	if err != nil {
		return err
	}
	defer content.Close()
	return tree.ApplyLayer(content, store)
}
