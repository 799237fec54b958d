package images

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/partial"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"golang.org/x/sync/errgroup"

	"rolekit/internal/progress"
	"rolekit/internal/registry"
)

const parallelUploads = 4

// Pushed is what a push has sent.
type Pushed struct {
	Reference string `json:"reference"`
	// Uploaded are the digests of the blobs that the registry lacked. Bytes counts those and the manifests.
	Uploaded []string `json:"uploaded"`
	Bytes    int64    `json:"bytes"`
}

// CheckTag refuses what Push would, before anything is built.
func CheckTag(ref string) error {
	_, err := parseTag(ref)
	return err
}

func parseTag(ref string) (name.Tag, error) {
	tag, err := name.NewTag(strings.TrimPrefix(ref, "docker://"))
	if err != nil || strings.Contains(ref, "@") {
		return tag, errors.New("the image must read REGISTRY/NAME:TAG, in small letters and with no login or digest")
	}
	return tag, nil
}

// Push sends the images, each with its SBOM and provenance. The tag moves last, so it never names anything partial.
func (b *Bundle) Push(ctx context.Context, ref string, reporter *progress.Reporter) (Pushed, error) {
	tag, err := parseTag(ref)
	if err != nil {
		return Pushed{}, err
	}
	var blobs, manifests []blob
	for _, image := range b.Images {
		attachments, err := image.attachments()
		if err != nil {
			return Pushed{}, err
		}
		blobs, manifests = append(blobs, image.contents()...), append(manifests, image.manifest)
		for _, attached := range attachments {
			blobs, manifests = append(blobs, attached.config, attached.document), append(manifests, attached.manifest)
		}
	}
	p := &pusher{repository: tag.Context(), client: registry.New(), reporter: reporter, result: Pushed{Reference: ref, Uploaded: []string{}}}
	err = p.uploadAll(ctx, distinct(blobs))
	for _, manifest := range manifests {
		if err == nil {
			err = p.put(ctx, p.repository.Digest(manifest.Digest.String()), manifest)
		}
	}
	if err != nil {
		return p.result, fmt.Errorf("%s is unchanged: %w", ref, err)
	}
	if err := p.put(ctx, tag, b.top); err != nil {
		return p.result, fmt.Errorf("%s names the image that it did, or all of the new one: %w", ref, err)
	}
	return p.result, nil
}

type pusher struct {
	repository name.Repository
	client     registry.Client
	reporter   *progress.Reporter

	mu     sync.Mutex
	result Pushed
}

func (p *pusher) uploadAll(ctx context.Context, blobs []blob) error {
	step, done := p.reporter.Count("blobs to "+p.repository.String(), len(blobs))
	defer done()
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelUploads)
	for _, content := range blobs {
		group.Go(func() error {
			defer step()
			return p.upload(ctx, content)
		})
	}
	return group.Wait()
}

func (p *pusher) upload(ctx context.Context, content blob) error {
	sending := &upload{content: content}
	layer, err := partial.CompressedToLayer(sending)
	if err != nil {
		return err
	}
	err = registry.Retry(ctx, p.repository.Registry, func() error {
		err := remote.WriteLayer(p.repository, layer, p.client.Options(ctx)...)
		if damage := sending.damage.Load(); damage != nil {
			return *damage
		}
		return err
	})
	if err == nil && sending.isRead.Load() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.result.Uploaded, p.result.Bytes = append(p.result.Uploaded, content.Digest.String()), p.result.Bytes+content.Size
		p.reporter.Printf("pushed %.19s (%s)", content.Digest, progress.Size(content.Size))
	}
	return err
}

// put writes a manifest even if it is there: only that lists a referrer in a registry with no API for them.
func (p *pusher) put(ctx context.Context, at name.Reference, manifest blob) error {
	p.result.Bytes += manifest.Size
	return registry.Retry(ctx, p.repository.Registry, func() error { return remote.Put(at, rawManifest{manifest}, p.client.Options(ctx)...) })
}

type rawManifest struct{ content blob }

func (m rawManifest) RawManifest() ([]byte, error)        { return m.content.data, nil }
func (m rawManifest) MediaType() (types.MediaType, error) { return m.content.MediaType, nil }

// upload is a blob as the registry's client wants it. That reads it only if the registry lacks it.
type upload struct {
	content blob
	isRead  atomic.Bool
	damage  atomic.Pointer[error] // our fault, not the network's
}

func (u *upload) Digest() (v1.Hash, error)            { return u.content.Digest, nil }
func (u *upload) Size() (int64, error)                { return u.content.Size, nil }
func (u *upload) MediaType() (types.MediaType, error) { return u.content.MediaType, nil }

func (u *upload) Compressed() (io.ReadCloser, error) {
	out, in := io.Pipe()
	u.isRead.Store(true)
	go func() {
		err := u.content.copyTo(in)
		if err != nil && !errors.Is(err, io.ErrClosedPipe) {
			u.damage.Store(&err)
		}
		in.CloseWithError(err)
	}()
	return out, nil
}
