package images

import (
	"context"
	"errors"
	"io"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"rolekit/internal/filetree"
	"rolekit/internal/registry"
	"rolekit/internal/sbom"
)

// readAttachments reads the referrers of the kinds that we attach, each against its digest, and returns our SBOMs.
func (s *source) readAttachments(ctx context.Context, image v1.Image) (sboms [][]byte, err error) {
	digest, err := image.Digest()
	if err != nil {
		return nil, err
	}
	referrers, err := s.referrers(ctx, digest)
	if err != nil {
		return nil, err
	}
	for _, entry := range referrers {
		if entry.ArtifactType != sbom.MediaType && entry.ArtifactType != inTotoType {
			continue
		}
		artifact, err := s.image(ctx, entry.Digest)
		if err != nil {
			return nil, err
		}
		var document []byte
		if err := s.retry(ctx, func() (err error) { document, err = documentOf(artifact); return err }); err != nil {
			return nil, err
		}
		if entry.ArtifactType == sbom.MediaType && sbom.IsOurs(document) {
			sboms = append(sboms, document)
		}
	}
	return sboms, nil
}

func (s *source) referrers(ctx context.Context, subject v1.Hash) ([]v1.Descriptor, error) {
	// A registry with no API for referrers keeps their list under this tag.
	list, err := s.get(ctx, s.repository.Tag(subject.Algorithm+"-"+subject.Hex))
	if err == nil {
		err = s.requireKnown(ctx, list.Digest)
	}
	if err != nil && !registry.IsNotFound(err) {
		return nil, err
	}
	var index v1.ImageIndex
	if err := s.retry(ctx, func() (err error) {
		index, err = remote.Referrers(s.repository.Digest(subject.String()), s.client.Options(ctx)...)
		return err
	}); err != nil {
		return nil, err
	}
	listed, err := index.IndexManifest()
	if err != nil {
		return nil, err
	}
	return listed.Manifests, nil
}

// documentOf reads all of a referrer's blobs, and returns the last.
func documentOf(artifact v1.Image) (document []byte, err error) {
	if _, err := artifact.RawConfigFile(); err != nil {
		return nil, err
	}
	layers, err := artifact.Layers()
	if err != nil {
		return nil, err
	}
	for _, layer := range layers {
		content, err := layer.Compressed()
		if err != nil {
			return nil, err
		}
		document, err = io.ReadAll(io.LimitReader(content, filetree.MaxReadSize))
		if err := errors.Join(err, content.Close()); err != nil {
			return nil, err
		}
	}
	return document, nil
}
