// Package indexer keeps a workspace's symbol graph, and answers from it.
package indexer

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"rolekit/indexer/internal/query"
	"rolekit/indexer/internal/store"
	"rolekit/indexer/internal/workspace"
	"rolekit/internal/filelock"
	"rolekit/internal/filetree"
	"rolekit/internal/xdg"
)

// Index is the index of one workspace. Every answer is of the files as they are at that moment.
type Index struct {
	root string
	dir  string // in the cache: nothing is written to the workspace
}

// New returns the index of the folder root, or for "" of the repository around the current folder.
func New(root string) (*Index, error) {
	root, err := workspace.Root(root)
	if err != nil {
		return nil, err
	}
	cache, err := xdg.Cache("roleindex")
	return &Index{root: root, dir: filepath.Join(cache, filetree.Digest([]byte(root))[:32])}, err
}

// Refresh brings the index up to date, and describes it.
func (x *Index) Refresh(ctx context.Context) (Status, error) {
	return answer(ctx, x, func(source query.Source, status Status) (_ Status, err error) {
		status.Counts, err = source.Store.Count(ctx)
		return status, err
	})
}

// Lookup finds where a name is defined. cursor is 0, or an earlier answer's.
func (x *Index) Lookup(ctx context.Context, name string, cursor int) (query.Definitions, error) {
	return answer(ctx, x, func(source query.Source, _ Status) (query.Definitions, error) {
		return source.Lookup(ctx, name, cursor)
	})
}

// Outline lists a file's definitions.
func (x *Index) Outline(ctx context.Context, file string, cursor int) (query.FileOutline, error) {
	return answer(ctx, x, func(source query.Source, _ Status) (query.FileOutline, error) {
		return source.Outline(ctx, file, cursor)
	})
}

// Callers finds the calls of a function.
func (x *Index) Callers(ctx context.Context, name string, cursor int) (query.CallSites, error) {
	return answer(ctx, x, func(source query.Source, _ Status) (query.CallSites, error) { return source.Callers(ctx, name, cursor) })
}

// answer refreshes the index and asks it, under a lock that all processes share.
// The file is opened anew each time, so one that was replaced or damaged is noticed.
func answer[Answer any](ctx context.Context, x *Index, ask func(query.Source, Status) (Answer, error)) (result Answer, err error) {
	if err := os.MkdirAll(x.dir, 0o700); err != nil {
		return result, err
	}
	release, err := filelock.Dir(ctx, x.dir)
	if err != nil {
		return result, err
	}
	defer release()
	path := filepath.Join(x.dir, "index.db")
	try := func() (err error) {
		index, err := store.Open(ctx, path)
		if err != nil {
			return err
		}
		status, err := refresh(ctx, x.root, index)
		if err == nil {
			result, err = ask(query.Source{Store: index, Root: x.root}, status)
		}
		return errors.Join(err, index.Close())
	}
	if err = try(); store.IsUnusable(err) {
		if err = store.Remove(path); err == nil {
			err = try()
		}
	}
	return result, err
}
