// Package live keeps an index true to its workspace, for any number of processes at once.
package live

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"rolekit/indexer/internal/languages"
	"rolekit/indexer/internal/meaning"
	"rolekit/indexer/internal/query"
	"rolekit/indexer/internal/settings"
	"rolekit/indexer/internal/store"
	"rolekit/indexer/internal/update"
	"rolekit/indexer/internal/watch"
	"rolekit/indexer/internal/workspace"
	"rolekit/internal/filetree"
	"rolekit/internal/xdg"
)

// Index is the index of one workspace. Its questions take turns.
type Index struct {
	// Root is the workspace, and Path the index's file.
	Root, Path string
	Settings   settings.Settings
	// isFrozen says that the file is only looked into, and never brought up to date.
	isFrozen bool

	turn         chan struct{} // a mutex that can be waited for with a context
	languages    languages.Set
	memory       *query.Memory
	meaning      *meaning.Searcher
	declarations update.Cache
	connection

	tree    *workspace.Tree
	watcher *watch.Watcher
	// suspects are the files in which the tree and the catalog may differ.
	suspects         map[string]bool
	sweptAt, askedAt time.Time
	sweepCost        time.Duration
	lastUpdate       update.Result
	// listeners hear of each new generation.
	listeners []chan struct{}
}

// New returns the index of the folder root, or for "" of the repository around the current folder. It opens nothing yet.
func New(root string) (*Index, error) {
	root, err := workspace.Root(root)
	if err != nil {
		return nil, err
	}
	configured, err := settings.Load(root)
	if err != nil {
		return nil, err
	}
	cache, err := xdg.Cache("roleindex")
	if err != nil {
		return nil, err
	}
	key := root
	if configured.FollowSymlinks { // the one setting that changes what an index holds
		key += "\x00symlinks"
	}
	return At(root, filepath.Join(cache, filetree.Digest([]byte(key))[:32], "index.db"), configured), nil
}

// At returns the index of a root that is kept in a given file.
func At(root, path string, configured settings.Settings) *Index {
	x := &Index{
		Root: root, Path: path, Settings: configured, turn: make(chan struct{}, 1),
		languages: languages.All(), memory: query.NewMemory(filepath.Dir(path)), suspects: map[string]bool{},
		meaning: meaning.NewSearcher(filepath.Dir(path), configured),
	}
	x.tree = workspace.NewTree(root, configured.FollowSymlinks, x.watcher)
	return x
}

// Frozen returns an index that answers from a file as it is. root is where sources are read.
func Frozen(root, path string) *Index {
	x := At(root, path, settings.Default())
	x.isFrozen, x.memory = true, query.NewMemory("")
	return x
}

// Exists reports whether the index has been built.
func (x *Index) Exists() bool {
	_, err := os.Stat(x.Path)
	return err == nil
}

// Visit notes that a file was used, which ranks it higher in searches.
func (x *Index) Visit(name string) { x.memory.Visit(name) }

// Close frees what the index holds open. A later question opens it again.
func (x *Index) Close() {
	x.turn <- struct{}{}
	defer x.endTurn()
	x.disconnect()
	x.meaning.Close()
}

func (x *Index) takeTurn(ctx context.Context) error {
	select {
	case x.turn <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (x *Index) endTurn() { <-x.turn }

// Ask answers a question about the files as they are now.
func Ask[Answer fmt.Stringer](ctx context.Context, x *Index, question func(*query.Source, query.Request) (Answer, error), request query.Request) (answer Answer, err error) {
	if err := x.takeTurn(ctx); err != nil {
		return answer, err
	}
	defer x.endTurn()
	x.askedAt, x.lastUpdate = time.Now(), update.Result{}
	err = x.mending(ctx, func() error {
		return x.consult(ctx, func(source *query.Source) (err error) {
			answer, err = query.Bounded(source, question, request)
			return err
		})
	})
	return answer, err
}

// mending runs some work again on a new index, if the old one turns out to be damaged.
func (x *Index) mending(ctx context.Context, work func() error) error {
	err := work()
	if store.IsUnusable(err) && x.isFrozen {
		return fmt.Errorf("%s: %w", x.Path, err)
	}
	if store.IsUnusable(err) {
		if err = x.locked(ctx, x.discard); err == nil {
			err = work()
		}
	}
	return err
}

// consult gives use a fresh index. The watcher is then checked against the files that use looked at,
// or against all if it found none, and use runs again if the watcher has missed a change.
func (x *Index) consult(ctx context.Context, use func(*query.Source) error) error {
	began := time.Now()
	if err := x.refresh(ctx, time.Since(x.sweptAt) > 2*x.sweepInterval()); err != nil {
		return err
	}
	seen, err := x.read(ctx, use)
	if x.isFrozen || store.IsUnusable(err) || x.sweptAt.After(began) || len(seen) > 0 && x.areUnchanged(seen) {
		return err
	}
	generation := x.catalog.Generation
	if err := x.refresh(ctx, true); err != nil {
		return err
	}
	if x.catalog.Generation != generation {
		_, err = x.read(ctx, use)
	}
	return err
}

// read runs use on the index at one moment, and returns the files that it looked at.
func (x *Index) read(ctx context.Context, use func(*query.Source) error) ([]*store.File, error) {
	x.store.Begin()
	x.loadCatalog()
	source := query.NewSource(ctx, query.Workspace{
		Root: x.root, Store: x.store, Catalog: x.catalog, Languages: x.languages, Settings: x.Settings, Memory: x.memory, Meaning: x.meaning,
		Upkeep: query.Upkeep{Path: x.Path, Parsed: x.lastUpdate.Parsed, Removed: x.lastUpdate.Removed, Watcher: x.watcher, Unvisited: x.tree.Skipped},
	})
	err := guarded(use, source)
	if failure := x.store.End(nil); failure != nil { // what use made of a failed read means nothing
		return nil, failure
	}
	return source.Seen(), errors.Join(err, ctx.Err())
}

// guarded keeps one question's bug from ending a server.
func guarded(use func(*query.Source) error, source *query.Source) (err error) {
	defer func() {
		if failure := recover(); failure != nil {
			err = fmt.Errorf("roleindex failed, which is a bug: %v", failure)
		}
	}()
	return use(source)
}
