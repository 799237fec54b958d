package images

import (
	"maps"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"rolekit/roles"
)

// Bundle is a role's images, one for each platform, under one digest.
type Bundle struct {
	Images []*Image
	top    blob // the index, or a lone image's manifest
}

// Join bundles one image or more.
func Join(images ...*Image) *Bundle {
	bundle := &Bundle{Images: images, top: images[0].manifest}
	if len(images) > 1 {
		index := v1.IndexManifest{SchemaVersion: 2, MediaType: types.OCIImageIndex, Annotations: maps.Clone(images[0].annotations)}
		delete(index.Annotations, standard+"base.digest") // each platform has its own
		for _, image := range slices.SortedFunc(slices.Values(images), func(a, b *Image) int { return strings.Compare(a.Platform, b.Platform) }) {
			entry := image.manifest.Descriptor
			entry.Platform = &image.platform
			index.Manifests = append(index.Manifests, entry)
		}
		bundle.top, _ = jsonBlob(types.OCIImageIndex, index) // the manifests held the same kinds of value
	}
	return bundle
}

// Digest returns that of the index, or of the only image.
func (b *Bundle) Digest() string { return b.top.Digest.String() }

// native returns the image for this machine's architecture, or else the first.
func (b *Bundle) native() *Image {
	return b.Images[max(0, slices.IndexFunc(b.Images, func(image *Image) bool { return image.platform.Architecture == roles.Host().Arch() }))]
}

func (b *Bundle) blobs() []blob {
	all := []blob{b.top}
	for _, image := range b.Images {
		all = append(append(all, image.manifest), image.contents()...)
	}
	return distinct(all)
}

// contents returns the blobs that the image's manifest names.
func (i *Image) contents() []blob {
	blobs := []blob{i.config}
	for _, layer := range i.Layers {
		blobs = append(blobs, layer.blob)
	}
	return blobs
}

func distinct(blobs []blob) []blob {
	seen := map[v1.Hash]bool{}
	return slices.DeleteFunc(blobs, func(content blob) (isRepeated bool) {
		isRepeated, seen[content.Digest] = seen[content.Digest], true
		return isRepeated
	})
}
