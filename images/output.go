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
	"rolekit/internal/filetree"
	"rolekit/internal/ocilayout"
)

const (
	layoutMarker  = "oci-layout"
	layoutVersion = `{"imageLayoutVersion":"1.0.0"}`
	refAnnotation = "org.opencontainers.image.ref.name"
	tag           = "latest"
)

// Save writes the image to path: a tar file that `docker load` and `podman load`
// take if the name ends in .tar, and an OCI layout folder otherwise.
func (i *Image) Save(ctx context.Context, path string) error {
	if !strings.HasSuffix(strings.ToLower(path), ".tar") {
		return i.saveLayout(ctx, path)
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
	if err := i.writeTar(cancellable{ctx, draft}, i.reference(tag)); err != nil {
		return fmt.Errorf("%s is unchanged: %w", path, err)
	}
	return draft.Commit(0o644)
}

// reference returns the name that an engine gives the image when it loads it.
func (i *Image) reference(tag string) string { return strings.ToLower(i.Name) + ":" + tag }

func (i *Image) blobs() []blob {
	blobs := []blob{i.config, i.manifest}
	for _, layer := range i.Layers {
		if !slices.ContainsFunc(blobs, func(b blob) bool { return b.Digest == layer.blob.Digest }) {
			blobs = append(blobs, layer.blob)
		}
	}
	return blobs
}

func (i *Image) index(annotations map[string]string, others []v1.Descriptor) ([]byte, error) {
	entry := i.manifest.Descriptor
	entry.Platform, entry.Annotations = &i.platform, annotations
	return json.Marshal(v1.IndexManifest{SchemaVersion: 2, MediaType: types.OCIImageIndex, Manifests: append([]v1.Descriptor{entry}, others...)})
}

// copyTo writes the blob, checking it: a damaged cache must not reach an image.
func (b blob) copyTo(out io.Writer) error {
	if b.path == "" {
		_, err := out.Write(b.data)
		return err
	}
	file, err := os.Open(b.path)
	if err != nil {
		return err
	}
	defer file.Close()
	digest, _, err := filetree.Copy(out, file)
	if err == nil && digest != b.Digest.Hex {
		return errors.Join(fmt.Errorf("%s was damaged; it is now out of the cache, so run the command again", b.path), os.Remove(b.path))
	}
	return err
}

// writeTar writes an OCI layout that also has the manifest.json of Docker's older format.
func (i *Image) writeTar(out io.Writer, reference string) error {
	type dockerManifest struct {
		Config           string
		RepoTags, Layers []string
	}
	docker := dockerManifest{Config: ocilayout.BlobName(i.config.Digest), RepoTags: []string{reference}}
	for _, layer := range i.Layers {
		docker.Layers = append(docker.Layers, ocilayout.BlobName(layer.blob.Digest))
	}
	manifest, _ := json.Marshal([]dockerManifest{docker})
	index, err := i.index(map[string]string{refAnnotation: reference}, nil)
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
	for _, content := range i.blobs() {
		add(ocilayout.BlobName(content.Digest), content.Size, content.copyTo)
	}
	if err != nil {
		return err
	}
	return archive.Close()
}

// saveLayout writes the blobs and then the index, so the folder holds a whole image at every moment.
// Images that other tools have put there, under other tags, stay.
func (i *Image) saveLayout(ctx context.Context, dir string) error {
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
	for _, content := range i.blobs() {
		if err := saveBlob(ctx, content, filepath.Join(dir, ocilayout.BlobName(content.Digest))); err != nil {
			return err
		}
	}
	var others []v1.Descriptor
	present, _ := os.ReadFile(filepath.Join(dir, "index.json"))
	if earlier, err := v1.ParseIndexManifest(bytes.NewReader(present)); err == nil {
		others = slices.DeleteFunc(earlier.Manifests, func(d v1.Descriptor) bool { return d.Annotations[refAnnotation] == tag })
	}
	index, err := i.index(map[string]string{refAnnotation: tag}, others)
	if err != nil || bytes.Equal(index, present) {
		return err
	}
	if err := atomicfile.Write(ctx, filepath.Join(dir, "index.json"), index, 0o644); err != nil || len(others) > 0 {
		return err
	}
	return i.removeOtherBlobs(filepath.Join(dir, "blobs", "sha256"))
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

func (i *Image) removeOtherBlobs(dir string) error {
	present, err := os.ReadDir(dir)
	for _, entry := range present {
		if !slices.ContainsFunc(i.blobs(), func(b blob) bool { return b.Digest.Hex == entry.Name() }) {
			err = errors.Join(err, os.Remove(filepath.Join(dir, entry.Name())))
		}
	}
	return err
}
