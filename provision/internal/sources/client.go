package sources

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"

	"rolekit/internal/filetree"
	"rolekit/provision/internal/download"
	"rolekit/roles"
)

// client is a run of an ecosystem's own program, which knows the user's addresses and tokens.
type client struct {
	program     string
	alternative string // what to do without it
	dir         string
	env         []string
}

// run returns the program's standard output, also when it fails.
func (c client) run(ctx context.Context, args ...string) ([]byte, error) {
	if _, err := exec.LookPath(c.program); err != nil {
		return nil, download.Unavailablef("%s is not on PATH; install it, or %s", c.program, c.alternative)
	}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, c.program, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = c.dir, append(os.Environ(), c.env...), &stderr
	output, err := cmd.Output()
	if err != nil && ctx.Err() == nil {
		lines := strings.Split(strings.TrimSpace(stderr.String()), "\n")
		err = fmt.Errorf("%s %s: %w\n%s", c.program, args[0], err, strings.Join(lines[max(len(lines)-15, 0):], "\n"))
	}
	return output, err
}

// inScratch runs work in a folder that is removed afterwards.
func inScratch(work func(dir string) error) error {
	dir, err := os.MkdirTemp("", "rolekit-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	return work(dir)
}

// addFolder puts the files below dir in a pack, below the path into.
func addFolder(pack *filetree.Pack, dir, into string) error {
	files, err := filetree.Scan(dir)
	if err != nil {
		return err
	}
	for _, name := range files.Paths() {
		if err := addFile(pack, into+name, files[name], filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	return nil
}

func addFile(pack *filetree.Pack, name string, file filetree.File, path string) error {
	if file.Kind != filetree.Regular {
		return pack.Add(name, file, nil)
	}
	content, err := os.Open(path)
	if err != nil {
		return err
	}
	defer content.Close()
	return pack.Add(name, file, content)
}

// eachPin unpacks the pins at once, and returns the results in their order.
func eachPin[Result any](ctx context.Context, r Request, pins []roles.Pin, unpack func(context.Context, roles.Pin) (Result, error)) ([]Result, error) {
	results := make([]Result, len(pins))
	step, done := r.Progress.Count("packages of "+r.Tool.Name, len(pins))
	defer done()
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(32) // the cache has tighter limits of its own; this one is on open files
	for i, pin := range pins {
		group.Go(func() (err error) {
			defer step()
			results[i], err = unpack(ctx, pin)
			return err
		})
	}
	return results, group.Wait()
}
