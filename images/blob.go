package images

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"rolekit/internal/filetree"
)

// blob is content, in memory or in a file.
type blob struct {
	v1.Descriptor
	data []byte
	path string
}

func bytesBlob(mediaType types.MediaType, data []byte) blob {
	return blob{Descriptor: v1.Descriptor{MediaType: mediaType, Size: int64(len(data)), Digest: sha256Hash(filetree.Digest(data))}, data: data}
}

func jsonBlob[Document any](mediaType types.MediaType, document Document) (blob, error) {
	data, err := json.Marshal(document)
	return bytesBlob(mediaType, data), err
}

func sha256Hash(hex string) v1.Hash { return v1.Hash{Algorithm: "sha256", Hex: hex} }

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
