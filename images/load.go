package images

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
)

// reference returns the name that an engine gives the image when it loads it.
func (i *Image) reference(tag string) string { return strings.ToLower(i.Name) + ":" + tag }

// Load gives docker, or else podman, the image for this machine's architecture, and returns its name there.
func (b *Bundle) Load(ctx context.Context) (string, error) {
	engines := []string{"docker", "podman"}
	found := slices.IndexFunc(engines, func(engine string) bool { return works(ctx, engine) })
	if found < 0 {
		return "", errors.New("found no running docker and no podman to load the image into; start one, or write a .tar with --output")
	}
	reference := b.native().reference(tag)
	return reference, b.native().loadInto(ctx, engines[found], reference)
}

func (i *Image) loadInto(ctx context.Context, engine, reference string) error {
	archive, sink := io.Pipe()
	defer archive.Close()
	go func() { sink.CloseWithError(Join(i).writeTar(sink, reference)) }()
	load := exec.CommandContext(ctx, engine, "load")
	load.Stdin = archive
	if output, err := load.CombinedOutput(); err != nil {
		return fmt.Errorf("%s load: %w: %s", engine, err, output)
	}
	return nil
}
