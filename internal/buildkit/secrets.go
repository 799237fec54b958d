package buildkit

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/moby/buildkit/client"

	"rolekit/internal/decompress"
	"rolekit/internal/ocilayout"
	"rolekit/internal/solve"
)

// shortestSearched keeps a value such as "1" from being found in every layer.
const shortestSearched = 8

// secrets maps each value to its name.
type secrets map[string]string

func newSecrets(values map[string][]byte) secrets {
	found := secrets{}
	for name, value := range values {
		if text := strings.TrimSpace(string(value)); text != "" {
			found[text] = name
		}
	}
	return found
}

// hide takes out each line of each secret, as logs come line by line.
func (s secrets) hide(text string) string {
	var lines []string
	for value := range s {
		for line := range strings.Lines(value) {
			if line = strings.TrimSpace(line); len(line) >= shortestSearched || line == value {
				lines = append(lines, line)
			}
		}
	}
	slices.SortFunc(lines, func(a, b string) int { return len(b) - len(a) }) // one may hold another
	for _, line := range lines {
		text = strings.ReplaceAll(text, line, "***")
	}
	return text
}

// filter passes the statuses on. It holds a log's last line back until that ends: a secret may come in two pieces.
func (s secrets) filter(in <-chan *client.SolveStatus, out chan<- *client.SolveStatus) {
	defer close(out)
	type stream struct {
		vertex string
		number int
	}
	pending := map[stream]*client.VertexLog{}
	release := func(isDue func(stream) bool) (logs []*client.VertexLog) {
		for key, log := range pending {
			if isDue(key) {
				log.Data, logs = []byte(s.hide(string(log.Data))), append(logs, log)
				delete(pending, key)
			}
		}
		return logs
	}
	for status := range in {
		for _, log := range status.Logs {
			key, rest := stream{string(log.Vertex), log.Stream}, *log
			if earlier := pending[key]; earlier != nil {
				log.Data = append(earlier.Data, log.Data...)
			}
			end := bytes.LastIndexAny(log.Data, "\r\n") + 1
			rest.Data, log.Data = log.Data[end:], []byte(s.hide(string(log.Data[:end])))
			pending[key] = &rest
		}
		for _, vertex := range status.Vertexes {
			vertex.Name, vertex.Error = s.hide(vertex.Name), s.hide(vertex.Error)
			status.Logs = append(status.Logs, release(func(key stream) bool { return vertex.Completed != nil && key.vertex == string(vertex.Digest) })...)
		}
		out <- status
	}
	out <- &client.SolveStatus{Logs: release(func(stream) bool { return true })}
}

// refuseIn fails if the image holds a secret as it was given, and deletes the blobs that do.
func (s secrets) refuseIn(job solve.Job, digest string) error {
	if len(s.longEnough()) == 0 {
		return nil
	}
	manifest, err := ocilayout.Manifest(job.Layout, digest)
	if err != nil {
		return err
	}
	blobs := append([]v1.Descriptor{manifest.Config}, manifest.Layers...)
	if job.Step != nil {
		blobs = blobs[len(blobs)-1:]
	}
	var leak error
	for _, blob := range blobs {
		path := filepath.Join(job.Layout, ocilayout.BlobName(blob.Digest))
		if name, err := s.findIn(path); err != nil {
			return err
		} else if name != "" {
			leak = errors.Join(fmt.Errorf("the build wrote the secret %s into the image, which was dropped; delete the file in the command that writes it", name), os.Remove(path))
		}
	}
	return leak
}

func (s secrets) longEnough() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s)), func(value string) bool { return len(value) < shortestSearched })
}

// findIn returns the name of a secret that a blob holds, or "".
func (s secrets) findIn(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	plain, err := decompress.Open(file)
	if err != nil {
		return "", err
	}
	defer plain.Close()
	values := s.longEnough()
	overlap := len(slices.MaxFunc(values, func(a, b string) int { return len(a) - len(b) }))
	window := make([]byte, overlap+1<<20)
	for {
		n, err := io.ReadFull(plain, window[overlap:])
		for _, value := range values {
			if bytes.Contains(window[:overlap+n], []byte(value)) {
				return s[value], nil
			}
		}
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return "", nil
		} else if err != nil {
			return "", err
		}
		copy(window, window[n:])
	}
}
