// Package ocilayout opens an image in an OCI layout: a folder, or a tar file of one.
package ocilayout

import (
	"archive/tar"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/partial"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"rolekit/internal/filetree"
)

// BlobName returns a blob's path within a layout.
func BlobName(digest v1.Hash) string { return path.Join("blobs", digest.Algorithm, digest.Hex) }

// Open returns the layout's image for a platform such as "linux/amd64", or its only image.
// The manifest and config are checked against their digests; layers are left to the reader.
func Open(location, platform string) (v1.Image, error) {
	images, err := open(location, platform, false)
	if err != nil {
		return nil, err
	}
	return images[0], nil
}

// OpenAll is Open, except that it returns every platform of an index that the layout names.
func OpenAll(location, platform string) ([]v1.Image, error) { return open(location, platform, true) }

func open(location, platform string, wantsAll bool) ([]v1.Image, error) {
	source := layout(location)
	index, err := source.read("index.json")
	if err != nil {
		return nil, fmt.Errorf("%s is not an OCI image layout: %w", location, err)
	}
	images, err := source.find(index, platform, wantsAll)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", location, err)
	}
	return images, nil
}

type layout string

func (l layout) open(name string) (io.ReadCloser, error) {
	if info, err := os.Stat(string(l)); err == nil && info.IsDir() {
		return os.Open(filepath.Join(string(l), name))
	}
	file, err := os.Open(string(l))
	if err != nil {
		return nil, err
	}
	for entries := tar.NewReader(file); ; {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			err = fmt.Errorf("%s: %w", name, fs.ErrNotExist)
		}
		if err != nil {
			return nil, errors.Join(err, file.Close())
		}
		if path.Clean(header.Name) == name {
			return struct {
				io.Reader
				io.Closer
			}{entries, file}, nil
		}
	}
}

func (l layout) read(name string) ([]byte, error) {
	file, err := l.open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, filetree.MaxReadSize))
}

func (l layout) readBlob(digest v1.Hash) ([]byte, error) {
	content, err := l.read(BlobName(digest))
	if err == nil && filetree.Digest(content) != digest.Hex {
		err = fmt.Errorf("%s does not have the digest that names it", BlobName(digest))
	}
	return content, err
}

// find returns the first entry that fits the platform, or with no platform each one that is for Linux.
func (l layout) find(rawIndex []byte, platform string, wantsAll bool) (images []v1.Image, err error) {
	index, err := v1.ParseIndexManifest(bytes.NewReader(rawIndex))
	if err != nil {
		return nil, err
	}
	for _, entry := range index.Manifests {
		if has := entry.Platform; len(index.Manifests) > 1 && has != nil && has.OS+"/"+has.Architecture != platform && (platform != "" || has.OS != "linux") {
			continue
		}
		found, err := l.imagesOf(entry, platform, wantsAll)
		if images = append(images, found...); err != nil || platform != "" {
			return images, err
		}
	}
	if images == nil {
		return nil, fmt.Errorf("it holds no image for %s", cmp.Or(platform, "Linux"))
	}
	return images, nil
}

func (l layout) imagesOf(entry v1.Descriptor, platform string, wantsAll bool) ([]v1.Image, error) {
	content, err := l.readBlob(entry.Digest)
	switch {
	case err != nil:
		return nil, err
	case entry.MediaType.IsIndex() && wantsAll:
		return l.find(content, "", wantsAll)
	case entry.MediaType.IsIndex():
		return l.find(content, platform, wantsAll)
	}
	found := &image{layout: l, mediaType: entry.MediaType, rawManifest: content}
	if found.manifest, err = v1.ParseManifest(bytes.NewReader(content)); err != nil {
		return nil, err
	}
	whole, err := partial.CompressedToImage(found)
	return []v1.Image{whole}, err
}

type image struct {
	layout      layout
	mediaType   types.MediaType
	rawManifest []byte
	manifest    *v1.Manifest
}

func (i *image) MediaType() (types.MediaType, error) { return i.mediaType, nil }
func (i *image) RawManifest() ([]byte, error)        { return i.rawManifest, nil }
func (i *image) RawConfigFile() ([]byte, error)      { return i.layout.readBlob(i.manifest.Config.Digest) }

func (i *image) LayerByDigest(digest v1.Hash) (partial.CompressedLayer, error) {
	for _, descriptor := range i.manifest.Layers {
		if descriptor.Digest == digest {
			return layer{i.layout, descriptor}, nil
		}
	}
	return nil, fmt.Errorf("the image has no layer %s", digest)
}

type layer struct {
	layout     layout
	descriptor v1.Descriptor
}

func (l layer) Digest() (v1.Hash, error)            { return l.descriptor.Digest, nil }
func (l layer) Size() (int64, error)                { return l.descriptor.Size, nil }
func (l layer) MediaType() (types.MediaType, error) { return l.descriptor.MediaType, nil }
func (l layer) Compressed() (io.ReadCloser, error) {
	return l.layout.open(BlobName(l.descriptor.Digest))
}

// Manifest returns the layout's manifest with this digest, whether or not its index names it.
func Manifest(location, digest string) (*v1.Manifest, error) {
	hash, err := v1.NewHash(digest)
	if err != nil {
		return nil, err
	}
	content, err := layout(location).readBlob(hash)
	if err != nil {
		return nil, err
	}
	return v1.ParseManifest(bytes.NewReader(content))
}
