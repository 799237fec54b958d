package images

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"github.com/klauspost/compress/zstd"
	"github.com/klauspost/pgzip"
	"golang.org/x/sync/errgroup"

	"rolekit/internal/atomicfile"
	"rolekit/internal/filetree"
	"rolekit/internal/progress"
	"rolekit/internal/xdg"
	"rolekit/provision"
)

const (
	// layersDir changes its number whenever the same files would pack differently.
	layersDir = "layers-1"
	// The block size is part of the result; the number of blocks in flight is not.
	gzipLevel, gzipBlockSize = 5, 1 << 20
	maxBlocksInFlight        = 12
	parallelLayers           = 2
)

// packedLayer is the note that is kept beside a layer in the cache.
type packedLayer struct {
	Digest, DiffID v1.Hash
	Size           int64
}

// packing is all that a layer's bytes depend on besides its files.
type packing struct {
	modTime time.Time
	isZstd  bool
}

func (p packing) key(layer provision.Layer) string {
	key := fmt.Appendf(nil, "%s %d", layer.Key, p.modTime.Unix())
	if p.isZstd {
		key = append(key, " zstd"...)
	}
	return filetree.Digest(key)
}

func (p packing) mediaType() types.MediaType {
	if p.isZstd {
		return types.OCILayerZStd
	}
	return types.OCILayer
}

func (p packing) compressor(out io.Writer) (io.WriteCloser, error) {
	if p.isZstd {
		// With one core the encoder would take another path, and give other bytes.
		return zstd.NewWriter(out, zstd.WithEncoderConcurrency(2))
	}
	compressor, err := pgzip.NewWriterLevel(out, gzipLevel)
	if err != nil {
		return nil, err
	}
	return compressor, compressor.SetConcurrency(gzipBlockSize, min(runtime.GOMAXPROCS(0)+1, maxBlocksInFlight))
}

func packLayers(ctx context.Context, layers []provision.Layer, how packing, reporter *progress.Reporter) ([]Layer, error) {
	cache, err := xdg.Cache("rolekit")
	if err != nil {
		return nil, err
	}
	packed := make([]Layer, len(layers))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelLayers)
	for i, layer := range layers {
		group.Go(func() error {
			path := filepath.Join(cache, layersDir, how.key(layer))
			var note packedLayer
			isCached := func() bool {
				content, _ := os.ReadFile(path + ".json")
				info, err := os.Stat(path)
				return err == nil && json.Unmarshal(content, &note) == nil && info.Size() == note.Size
			}
			err := atomicfile.Once(ctx, path, isCached, func(file *os.File) (err error) {
				reporter.Printf("packing %s (%s)", layer.Name, progress.Size(layer.Files.Size()))
				if note, err = pack(ctx, layer.Files, how, file); err != nil {
					return fmt.Errorf("packing %s: %w", layer.Name, err)
				}
				content, _ := json.Marshal(note)
				return os.WriteFile(path+".json", content, 0o644) // if it is cut short, the layer is packed again
			})
			packed[i] = newLayer(layer.Name, blob{Descriptor: v1.Descriptor{MediaType: how.mediaType(), Size: note.Size, Digest: note.Digest}, path: path}, note.DiffID)
			return err
		})
	}
	return packed, group.Wait()
}

func pack(ctx context.Context, files filetree.Tree, how packing, out *os.File) (packedLayer, error) {
	digest, diffID := sha256.New(), sha256.New()
	compressor, err := how.compressor(io.MultiWriter(out, digest))
	if err != nil {
		return packedLayer{}, err
	}
	stream := bufio.NewWriterSize(cancellable{ctx, io.MultiWriter(compressor, diffID)}, 256<<10)
	if err = files.WriteTar(stream, how.modTime); err == nil {
		err = stream.Flush()
	}
	if closing := compressor.Close(); err == nil {
		err = closing
	}
	size, seeking := out.Seek(0, io.SeekCurrent)
	return packedLayer{sha256Hash(hex.EncodeToString(digest.Sum(nil))), sha256Hash(hex.EncodeToString(diffID.Sum(nil))), size}, errors.Join(err, seeking)
}

// cancellable ends a long copy when the user interrupts it.
type cancellable struct {
	ctx context.Context
	out io.Writer
}

func (c cancellable) Write(data []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.out.Write(data)
}
