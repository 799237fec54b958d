package images

import (
	"archive/tar"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"rolekit/internal/atomicfile"
	"rolekit/internal/filelock"
	"rolekit/internal/ocilayout"
)

const (
	layoutMarker  = "oci-layout"
	layoutVersion = `{"imageLayoutVersion":"1.0.0"}`
	refAnnotation = "org.opencontainers.image.ref.name"
	tag           = "latest"
)

// Save writes the images to path: a tar file that `docker load` and `podman load`
// take if the name ends in .tar, and an OCI layout folder otherwise.
func (b *Bundle) Save(ctx context.Context, path string) error {
	if !strings.HasSuffix(strings.ToLower(path), ".tar") {
		return b.saveLayout(ctx, path)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file; choose another --output", path)
	}
	draft, err := atomicfile.Begin(ctx, path)
	if err != nil {
		return err
	}
	defer draft.Discard()
	if err := b.writeTar(cancellable{ctx, draft}, b.native().reference(tag)); err != nil {
		return fmt.Errorf("%s is unchanged: %w", path, err)
	}
	return draft.Commit(0o644)
}

// indexFile returns a layout's index.json.
func (b *Bundle) indexFile(annotations map[string]string, others []v1.Descriptor) ([]byte, error) {
	entry := b.top.Descriptor
	if entry.Annotations = annotations; len(b.Images) == 1 {
		entry.Platform = &b.Images[0].platform
	}
	return json.Marshal(v1.IndexManifest{SchemaVersion: 2, MediaType: types.OCIImageIndex, Manifests: append([]v1.Descriptor{entry}, others...)})
}

// writeTar writes an OCI layout that also has the manifest.json of Docker's older format, which holds one platform.
func (b *Bundle) writeTar(out io.Writer, reference string) error {
	type dockerManifest struct {
		Config           string
		RepoTags, Layers []string
	}
	docker := dockerManifest{Config: ocilayout.BlobName(b.native().config.Digest), RepoTags: []string{reference}}
	for _, layer := range b.native().Layers {
		docker.Layers = append(docker.Layers, ocilayout.BlobName(layer.blob.Digest))
	}
	manifest, _ := json.Marshal([]dockerManifest{docker})
	index, err := b.indexFile(map[string]string{refAnnotation: reference}, nil)
	if err != nil {
		return err
	}
	archive := tar.NewWriter(out)
	add := func(name string, size int64, write func(io.Writer) error) {
		if err == nil {
			err = archive.WriteHeader(&tar.Header{Name: name, Size: size, Mode: 0o644, ModTime: time.Unix(0, 0)})
		}
		if err == nil {
			err = write(archive)
		}
	}
	for n, content := range [][]byte{[]byte(layoutVersion), index, manifest} {
		add([]string{layoutMarker, "index.json", "manifest.json"}[n], int64(len(content)), blob{data: content}.copyTo)
	}
	for _, content := range b.blobs() {
		add(ocilayout.BlobName(content.Digest), content.Size, content.copyTo)
	}
	if err != nil {
		return err
	}
	return archive.Close()
}

// saveLayout writes the blobs and then the index, so the folder holds a whole image at every moment.
// Images that other tools have put there, under other tags, stay.
func (b *Bundle) saveLayout(ctx context.Context, dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	release, err := filelock.Dir(ctx, dir)
	if err != nil {
		return err
	}
	defer release()
	if marker, _ := os.ReadFile(filepath.Join(dir, layoutMarker)); len(marker) == 0 {
		if present, _ := os.ReadDir(dir); slices.ContainsFunc(present, func(e os.DirEntry) bool { return !strings.Contains(e.Name(), layoutMarker) }) {
			return fmt.Errorf("%s holds files but no OCI layout; choose an empty or new folder for --output", dir)
		}
		if err := atomicfile.Write(ctx, filepath.Join(dir, layoutMarker), []byte(layoutVersion), 0o644); err != nil {
			return err
		}
	}
	for _, content := range b.blobs() {
		if err := saveBlob(ctx, content, filepath.Join(dir, ocilayout.BlobName(content.Digest))); err != nil {
			return err
		}
	}
	var others []v1.Descriptor
	present, _ := os.ReadFile(filepath.Join(dir, "index.json"))
	if earlier, err := v1.ParseIndexManifest(bytes.NewReader(present)); err == nil {
		others = slices.DeleteFunc(earlier.Manifests, func(d v1.Descriptor) bool { return d.Annotations[refAnnotation] == tag })
	}
	index, err := b.indexFile(map[string]string{refAnnotation: tag}, others)
	if err != nil || bytes.Equal(index, present) {
		return err
	}
	if err := atomicfile.Write(ctx, filepath.Join(dir, "index.json"), index, 0o644); err != nil || len(others) > 0 {
		return err
	}
	return b.removeOtherBlobs(filepath.Join(dir, "blobs", "sha256"))
}

// saveBlob skips a large blob that is there and untouched, which its time tells:
// every copy is given the same one, and any later write changes it.
func saveBlob(ctx context.Context, content blob, path string) error {
	stamp := time.Unix(1<<30, 0)
	isThere := func() bool {
		info, err := os.Stat(path)
		return err == nil && info.Size() == content.Size && info.ModTime().Equal(stamp)
	}
	return atomicfile.Once(ctx, path, isThere, func(file *os.File) error {
		if err := content.copyTo(cancellable{ctx, file}); err != nil {
			return err
		}
		return os.Chtimes(file.Name(), stamp, stamp)
	})
}

func (b *Bundle) removeOtherBlobs(dir string) error {
	present, err := os.ReadDir(dir)
	for _, entry := range present {
		if !slices.ContainsFunc(b.blobs(), func(ours blob) bool { return ours.Digest.Hex == entry.Name() }) {
			err = errors.Join(err, os.Remove(filepath.Join(dir, entry.Name())))
		}
	}
	return err
}

// Save is Bundle.Save for one image.
func (i *Image) Save(ctx context.Context, path string) error { return Join(i).Save(ctx, path) }
