// Package images packs a Plan into an OCI image, and saves, pushes, verifies and runs one.
// It needs no root, and a daemon only for what a role has BuildKit run.
package images

import (
	"context"
	"fmt"
	"maps"
	"os"
	"strconv"
	"strings"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"rolekit/internal/progress"
	"rolekit/provision"
)

// baseLayersLabel counts the layers that came with the base image.
const baseLayersLabel = "rolekit.base.layers"

// Image is a built image. Its layers are in the cache.
type Image struct {
	Name     string   `json:"name"`
	Digest   string   `json:"digest"`
	Platform string   `json:"platform"`
	Size     int64    `json:"size"`
	Layers   []Layer  `json:"layers"`
	LeftOut  []string `json:"left_out"`

	manifest, config blob
	platform         v1.Platform
	process          v1.Config // how it is run
	annotations      map[string]string
	plan             *provision.Plan
}

// Layer is one layer of an Image.
type Layer struct {
	Name   string `json:"name"`
	Digest string `json:"digest"`
	Size   int64  `json:"size"`

	blob   blob
	diffID v1.Hash
}

func newLayer(name string, content blob, diffID v1.Hash) Layer {
	return Layer{Name: name, Digest: content.Digest.String(), Size: content.Size, blob: content, diffID: diffID}
}

// Build packs a plan. The result depends on nothing else but SOURCE_DATE_EPOCH.
func Build(ctx context.Context, plan *provision.Plan, reporter *progress.Reporter) (*Image, error) {
	created, err := sourceDate()
	if err != nil {
		return nil, err
	}
	planned := plan.Image()
	image := &Image{
		Name: plan.Role, Platform: string(plan.Platform), LeftOut: append([]string{}, plan.LeftOut...),
		platform: v1.Platform{OS: plan.Platform.OS(), Architecture: plan.Platform.Arch()}, annotations: annotations(planned, created), plan: plan,
	}
	config := v1.ConfigFile{OS: image.platform.OS, Architecture: image.platform.Architecture, Created: v1.Time{Time: created}, Config: planned.Config}
	if base := planned.Base; base != nil {
		if len(base.Layers) != len(base.Config.RootFS.DiffIDs) {
			return nil, fmt.Errorf("the manifest and the config of %s disagree on its layers", plan.Base)
		}
		for i, layer := range base.Layers {
			descriptor := v1.Descriptor{MediaType: ociLayerType(layer.MediaType), Size: layer.Size, Digest: layer.Digest}
			image.Layers = append(image.Layers, newLayer(plan.Base, blob{Descriptor: descriptor, path: layer.Path}, base.Config.RootFS.DiffIDs[i]))
		}
		if config.History = base.Config.History; len(config.History) == 0 {
			config.History = make([]v1.History, len(base.Layers))
		}
	}
	labels := map[string]string{}
	maps.Copy(labels, config.Config.Labels)
	// What the base says of itself is not true of this image.
	maps.DeleteFunc(labels, func(key, _ string) bool { return strings.HasPrefix(key, standard) })
	maps.Copy(labels, image.annotations)
	labels[baseLayersLabel], labels[standard+"description"] = strconv.Itoa(len(image.Layers)), plan.Description
	config.Config.Labels = labels

	packed, err := packLayers(ctx, planned.Layers, packing{created, planned.Role.Image.Compression == "zstd"}, reporter)
	if err != nil {
		return nil, provision.ExplainDamage(err)
	}
	for _, layer := range packed {
		config.History = append(config.History, v1.History{Created: config.Created, CreatedBy: createdBy + layer.Name})
	}
	image.Layers = append(image.Layers, packed...)
	return image, image.seal(config)
}

// standard starts the names of OCI's own annotations.
const standard = "org.opencontainers.image."

// annotations leaves the source and the revision to the author: read from git, they would change the digest with every commit.
func annotations(planned provision.Image, created time.Time) map[string]string {
	role := planned.Role
	all := map[string]string{standard + "title": role.Name, standard + "description": role.Description, standard + "created": created.Format(time.RFC3339)}
	if name, isPulled := strings.CutPrefix(role.Image.Base, "docker://"); isPulled && planned.Base != nil {
		all[standard+"base.name"], all[standard+"base.digest"] = name, "sha256:"+planned.Base.Digest
	}
	maps.Copy(all, role.Image.Annotations)
	maps.DeleteFunc(all, func(_, value string) bool { return value == "" })
	return all
}

// seal writes the config and the manifest, which fixes the digest.
func (i *Image) seal(config v1.ConfigFile) (err error) {
	manifest := v1.Manifest{SchemaVersion: 2, MediaType: types.OCIManifestSchema1, Annotations: i.annotations}
	config.RootFS.Type, i.process = "layers", config.Config
	for _, layer := range i.Layers {
		config.RootFS.DiffIDs, manifest.Layers = append(config.RootFS.DiffIDs, layer.diffID), append(manifest.Layers, layer.blob.Descriptor)
		i.Size += layer.Size
	}
	if i.config, err = jsonBlob(types.OCIConfigJSON, config); err != nil {
		return err
	}
	manifest.Config = i.config.Descriptor
	i.manifest, err = jsonBlob(types.OCIManifestSchema1, manifest)
	i.Digest = i.manifest.Digest.String()
	return err
}

// ociLayerType renames Docker's media types, as some readers refuse a manifest that mixes the two.
func ociLayerType(mediaType types.MediaType) types.MediaType {
	switch mediaType {
	case types.DockerLayer:
		return types.OCILayer
	case types.DockerUncompressedLayer:
		return types.OCIUncompressedLayer
	default:
		return mediaType
	}
}

// sourceDate is the time of every file, and of the image.
func sourceDate() (time.Time, error) {
	text := os.Getenv("SOURCE_DATE_EPOCH")
	if text == "" {
		return time.Unix(0, 0).UTC(), nil
	}
	seconds, err := strconv.ParseUint(text, 10, 33) // what a tar header holds
	if err != nil {
		return time.Time{}, fmt.Errorf("SOURCE_DATE_EPOCH is %q; set it to a number of seconds since 1970", text)
	}
	return time.Unix(int64(seconds), 0).UTC(), nil
}
