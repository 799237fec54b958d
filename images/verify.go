package images

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"maps"
	"strconv"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"rolekit/internal/decompress"
	"rolekit/internal/filetree"
	"rolekit/internal/ocilayout"
	"rolekit/provision"
	"rolekit/roles"
)

// Verify compares a role with the image in an OCI layout, a folder or a tar file.
// It streams the layers, and runs nothing from them.
func Verify(ctx context.Context, role *roles.Role, path string, options provision.Options) (provision.Verdict, error) {
	image, err := ocilayout.Open(path, "linux/"+roles.Host().Arch())
	if err != nil {
		return provision.Verdict{}, err
	}
	snapshot, err := readSnapshot(ctx, image)
	if err != nil {
		return provision.Verdict{}, fmt.Errorf("%s: %w", path, err)
	}
	snapshot.Name = path
	return provision.VerifyImage(ctx, role, snapshot, options)
}

func readSnapshot(ctx context.Context, image v1.Image) (snapshot provision.Snapshot, err error) {
	if snapshot.Config, err = image.ConfigFile(); err != nil {
		return snapshot, err
	}
	layers, err := image.Layers()
	if err != nil {
		return snapshot, err
	}
	snapshot.BaseLayers, _ = strconv.Atoi(snapshot.Config.Config.Labels[baseLayersLabel])
	if len(layers) != len(snapshot.Config.RootFS.DiffIDs) || snapshot.BaseLayers < 0 || snapshot.BaseLayers > len(layers) {
		return snapshot, errors.New("its manifest and its config disagree on its layers")
	}
	snapshot.Files = filetree.Tree{}
	for n, layer := range layers {
		err := hashLayer(ctx, snapshot.Files, layer, snapshot.Config.RootFS.DiffIDs[n])
		if ctx.Err() != nil {
			return snapshot, ctx.Err()
		} else if err != nil {
			snapshot.Damage = append(snapshot.Damage, fmt.Sprintf("layer %d is damaged: %v", n+1, err))
		}
		if n+1 == snapshot.BaseLayers {
			snapshot.BaseFiles = maps.Clone(snapshot.Files)
		}
	}
	return snapshot, nil
}

// hashLayer adds a layer's files, with their digests in place of their content.
func hashLayer(ctx context.Context, files filetree.Tree, layer v1.Layer, diffID v1.Hash) error {
	digest, err := layer.Digest()
	if err != nil {
		return err
	}
	compressed, err := layer.Compressed()
	if err != nil {
		return err
	}
	defer compressed.Close()
	return applyLayer(files, compressed, digest, diffID, func(name string, file filetree.File, content io.Reader) (_ filetree.File, err error) {
		if provision.KeepsContent(name, file.Size) {
			data, err := io.ReadAll(content)
			kept := filetree.Bytes(data, file.Mode)
			kept.UID, kept.GID = file.UID, file.GID
			return kept, err
		}
		file.SHA256, _, err = filetree.Copy(cancellable{ctx, io.Discard}, io.LimitReader(content, file.Size))
		return file, err
	})
}

// applyLayer reads a layer into files, and checks it against both of its digests.
func applyLayer(files filetree.Tree, compressed io.Reader, digest, diffID v1.Hash, store filetree.Store) error {
	packedHash, plainHash := sha256.New(), sha256.New()
	plain, err := decompress.Open(io.TeeReader(compressed, packedHash))
	if err != nil {
		return err
	}
	defer plain.Close()
	if err := files.ApplyLayer(io.TeeReader(plain, plainHash), store); err != nil {
		return err
	}
	if hex.EncodeToString(packedHash.Sum(nil)) != digest.Hex || hex.EncodeToString(plainHash.Sum(nil)) != diffID.Hex {
		return fmt.Errorf("its content does not have the digest %s", digest)
	}
	return nil
}
