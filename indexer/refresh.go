package indexer

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"rolekit/indexer/internal/graph"
	"rolekit/indexer/internal/languages"
	"rolekit/indexer/internal/store"
	"rolekit/indexer/internal/workspace"
	"rolekit/internal/filetree"
	"rolekit/internal/textfile"
)

const (
	maxSourceSize = 4 << 20
	// A file that changes twice within the clock's resolution keeps its time. So a fresh time proves nothing.
	clockResolution = 2 * time.Second
)

// Status describes an index after a refresh.
type Status struct {
	Root    string `json:"root"`
	Files   int    `json:"files"`
	Parsed  int    `json:"parsed"` // in this refresh
	Removed int    `json:"removed"`
	store.Counts
	Skipped map[string]string `json:"skipped"` // path to reason
}

func (s Status) String() string {
	text := fmt.Sprintf("%d files (%d parsed, %d removed), %d symbols, %d calls resolved, %d not\n", s.Files, s.Parsed, s.Removed, s.Symbols, s.Calls, s.Unresolved)
	const mostShown = 20
	for _, path := range slices.Sorted(maps.Keys(s.Skipped))[:min(len(s.Skipped), mostShown)] {
		text += fmt.Sprintf("skipped %s: %s\n", path, s.Skipped[path])
	}
	return text
}

// refresh finds the changed files, parses them in parallel, resolves, and writes in one transaction.
func refresh(ctx context.Context, root string, index *store.Store) (Status, error) {
	present, err := workspace.Walk(ctx, root, func(path string) bool { return languages.For(path) != nil })
	if err != nil {
		return Status{}, err
	}
	entries, err := index.Entries(ctx)
	if err != nil {
		return Status{}, err
	}
	known := map[string]store.Entry{}
	var removed []string
	for _, entry := range entries {
		if _, ok := present[entry.Path]; ok {
			known[entry.Path] = entry
		} else {
			removed = append(removed, entry.Path)
		}
	}
	changed, err := readChanged(ctx, root, present, known)
	if err != nil {
		return Status{}, err
	}
	status := Status{Root: root, Files: len(present), Removed: len(removed), Skipped: map[string]string{}}
	for _, entry := range changed {
		if known[entry.Path] = entry; entry.File != nil {
			status.Parsed++
		}
	}
	for path, entry := range known {
		if entry.Skipped != "" {
			status.Skipped[path] = entry.Skipped
		}
	}
	var resolved *graph.Graph
	if status.Parsed+status.Removed > 0 {
		if resolved, err = resolve(ctx, index, known); err != nil {
			return status, err
		}
	}
	return status, index.Update(ctx, changed, removed, resolved)
}

func readChanged(ctx context.Context, root string, present map[string]workspace.Stamp, known map[string]store.Entry) ([]store.Entry, error) {
	var changed []store.Entry
	for path, stamp := range present {
		if entry, ok := known[path]; !ok || entry.Stamp != stamp {
			if entry.Path, entry.Stamp = path, stamp; time.Since(time.Unix(0, stamp.ModTime)) < clockResolution {
				entry.Stamp.ModTime = -1
			}
			changed = append(changed, entry)
		}
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range changed {
		group.Go(func() error {
			read(ctx, root, &changed[i])
			return ctx.Err()
		})
	}
	return changed, group.Wait()
}

// read gives an entry its facts, unless its content turns out to be the same. Trouble is a reason to skip the file.
func read(ctx context.Context, root string, entry *store.Entry) {
	content, err := readSource(filepath.Join(root, entry.Path))
	digest, file := filetree.Digest(content), graph.File{Path: entry.Path}
	if err != nil {
		digest, entry.Stamp.ModTime = err.Error(), -1 // a chmod may mend it, and changes no time
	}
	if digest == entry.SHA256 {
		return
	}
	text := textfile.Clean(content)
	if err == nil && bytes.IndexByte(text, 0) >= 0 {
		err = errors.New("it is not text")
	}
	if err == nil && ctx.Err() == nil {
		file, err = languages.For(entry.Path).Extract(ctx, entry.Path, text)
	}
	if entry.SHA256, entry.File, entry.Skipped = digest, &file, ""; err != nil {
		entry.Skipped = strings.TrimPrefix(err.Error(), filepath.Join(root, entry.Path)+": ")
	}
}

func readSource(path string) ([]byte, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return textfile.ReadAll(file, path, maxSourceSize)
}

// resolve makes the graph from the facts just read, and the stored facts of all other files.
func resolve(ctx context.Context, index *store.Store, known map[string]store.Entry) (*graph.Graph, error) {
	files, err := index.Files(ctx)
	if err != nil {
		return nil, err
	}
	files = slices.DeleteFunc(files, func(file graph.File) bool {
		entry, ok := known[file.Path]
		return !ok || entry.File != nil
	})
	for _, entry := range known {
		if entry.File != nil {
			files = append(files, *entry.File)
		}
	}
	slices.SortFunc(files, func(a, b graph.File) int { return strings.Compare(a.Path, b.Path) })
	resolved := &graph.Graph{}
	for _, language := range languages.All() {
		language.Resolve(slices.DeleteFunc(slices.Clone(files), func(file graph.File) bool { return !language.Claims(file.Path) }), resolved)
	}
	return resolved, nil
}
