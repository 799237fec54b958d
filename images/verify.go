package images

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"rolekit/internal/decompress"
	"rolekit/internal/filetree"
	"rolekit/internal/registry"
	"rolekit/provision"
	"rolekit/roles"
)

// Verify compares a role with an image: in an OCI layout, which is a folder or a tar file, or in a registry.
// It reads every platform of an index, streams the layers, and runs nothing from them.
func Verify(ctx context.Context, role *roles.Role, location string, options provision.Options) (provision.Verdict, error) {
	found, err := open(ctx, location, options.Offline)
	if err != nil {
		return provision.Verdict{}, err
	}
	verdict := provision.Verdict{Role: role.Name, OK: true, Drift: []provision.Drift{}, Notes: []string{}}
	for _, image := range found.images {
		snapshot, err := found.snapshot(ctx, image)
		if err != nil {
			return verdict, fmt.Errorf("%s: %w", location, err)
		}
		if snapshot.Name = location; len(found.images) > 1 {
			snapshot.Name += " (" + snapshot.Config.OS + "/" + snapshot.Config.Architecture + ")"
		}
		one, err := provision.VerifyImage(ctx, role, snapshot, options)
		if err != nil {
			return verdict, err
		}
		if found.repository != nil && len(snapshot.SBOMs) == 0 {
			one.Notes = append(one.Notes, snapshot.Name+" has no SBOM attached")
		}
		verdict.OK, verdict.Files = verdict.OK && one.OK, verdict.Files+one.Files
		verdict.Drift, verdict.Notes = appendNew(verdict.Drift, one.Drift), appendNew(verdict.Notes, one.Notes)
	}
	return verdict, nil
}

func appendNew[Item comparable](list, more []Item) []Item {
	return append(list, slices.DeleteFunc(more, func(item Item) bool { return slices.Contains(list, item) })...)
}

func (s *source) snapshot(ctx context.Context, image v1.Image) (snapshot provision.Snapshot, err error) {
	var layers []v1.Layer
	if snapshot.Config, layers, err = s.contents(ctx, image); err != nil {
		return snapshot, err
	}
	snapshot.BaseLayers, _ = strconv.Atoi(snapshot.Config.Config.Labels[baseLayersLabel])
	if snapshot.BaseLayers < 0 || snapshot.BaseLayers > len(layers) {
		return snapshot, errors.New("its manifest and its config disagree on its layers")
	}
	snapshot.Files, snapshot.Kept, snapshot.Damage = filetree.Tree{}, map[string]filetree.File{}, slices.Clone(s.damage)
	for n, layer := range layers {
		err := s.retry(ctx, func() error {
			return hashLayer(ctx, snapshot.Files, snapshot.Kept, layer, snapshot.Config.RootFS.DiffIDs[n])
		})
		if ctx.Err() != nil || registry.IsUnreachable(err) {
			return snapshot, cmp.Or(ctx.Err(), err)
		} else if err != nil {
			snapshot.Damage = append(snapshot.Damage, fmt.Sprintf("layer %d is damaged: %v", n+1, err))
		}
		if n+1 == snapshot.BaseLayers {
			snapshot.BaseFiles = maps.Clone(snapshot.Files)
		}
	}
	if s.repository != nil {
		if snapshot.SBOMs, err = s.readAttachments(ctx, image); err != nil && !registry.IsUnreachable(err) && ctx.Err() == nil {
			snapshot.Damage, err = append(snapshot.Damage, fmt.Sprintf("what is attached to it is damaged: %v", err)), nil
		}
	}
	return snapshot, err
}

// hashLayer adds a layer's files, with their digests in place of their content.
func hashLayer(ctx context.Context, files filetree.Tree, contents map[string]filetree.File, layer v1.Layer, diffID v1.Hash) error {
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
			contents[kept.SHA256] = kept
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
