package live

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path"
	"runtime/debug"
	"slices"
	"time"

	"rolekit/indexer/internal/store"
	"rolekit/indexer/internal/syntax"
	"rolekit/indexer/internal/update"
)

// refresh brings the index up to date. When nothing has changed it takes no lock.
func (x *Index) refresh(ctx context.Context, mustSweep bool) error {
	if x.isFrozen {
		return errors.Join(x.openRoot(), x.connect())
	}
	if err := x.look(ctx, mustSweep); err != nil {
		return err
	}
	if x.isConnected() && x.connect() == nil && len(x.changes()) == 0 {
		return nil
	}
	return x.locked(ctx, func() error {
		if err := store.RemoveDraft(x.Path); err != nil {
			return err
		}
		unusable := x.connect()
		if unusable == nil {
			unusable = cmp.Or(x.store.Migrate(), x.connect())
		}
		if unusable != nil && !store.IsUnusable(unusable) {
			return unusable
		}
		// While we waited, the files may have moved on, and another process may have indexed them.
		if err := x.lookAgain(ctx, unusable != nil); err != nil {
			return err
		}
		if unusable != nil {
			return x.build(ctx)
		}
		if changes := x.changes(); len(changes) > 0 {
			return x.apply(ctx, changes)
		}
		return nil
	})
}

func (x *Index) build(ctx context.Context) (err error) {
	x.closeStore()
	if x.store, err = store.Draft(x.Path); err != nil {
		return err
	}
	x.catalog = x.store.Catalog()
	x.suspectAll()
	if err = x.apply(ctx, x.changes()); err != nil {
		x.closeStore()
		return errors.Join(err, store.RemoveDraft(x.Path))
	}
	err, x.store = x.store.Publish(), nil
	if err != nil {
		return err
	}
	return x.connect()
}

func (x *Index) target() update.Target {
	return update.Target{Root: x.root, Store: x.store, Catalog: x.catalog, Languages: x.languages, RenameSimilarity: x.Settings.RenameSimilarity, Cache: &x.declarations}
}

// manyFiles make an update that needs much memory for a while.
const manyFiles = 100

func (x *Index) apply(ctx context.Context, changes []update.Change) error {
	if x.watcher != nil && len(changes) >= manyFiles {
		defer debug.SetGCPercent(debug.SetGCPercent(60))
	}
	result, err := update.Apply(ctx, x.target(), changes)
	if err != nil {
		x.catalog = nil
		return err
	}
	clear(x.suspects)
	x.announce()
	x.lastUpdate.Parsed, x.lastUpdate.Removed = x.lastUpdate.Parsed+result.Parsed, x.lastUpdate.Removed+result.Removed
	if written, err := os.Stat(x.Path); err == nil {
		x.opened = written
	}
	if x.watcher != nil && result.Resolved >= manyFiles { // a server lives on, and should not hold its peak
		x.declarations = update.Cache{}
		go func() {
			debug.FreeOSMemory()
			syntax.ReleaseMemory()
		}()
	}
	return nil
}

// look finds the files that may have changed: by what the watcher says, or by a sweep of every folder.
func (x *Index) look(ctx context.Context, mustSweep bool) error {
	events := x.watcher.Drain()
	if !mustSweep && !events.IsPartial && x.root != nil {
		return x.tree.Scan(ctx, events.Dirs, x.suspect)
	}
	if err := x.openRoot(); err != nil {
		return err
	}
	began := time.Now()
	x.sweptAt = time.Time{}
	if err := x.tree.ScanAll(ctx, x.suspect); err != nil {
		return err
	}
	x.sweptAt, x.sweepCost = time.Now(), time.Since(began)
	return nil
}

func (x *Index) lookAgain(ctx context.Context, isEverywhere bool) error {
	if isEverywhere {
		return x.look(ctx, true)
	}
	dirs := map[string]bool{}
	for _, change := range x.changes() {
		dir := path.Dir(change.Path)
		for dir != "." && !x.tree.HasFolder(dir) {
			dir = path.Dir(dir)
		}
		dirs[dir] = true
	}
	return x.tree.Scan(ctx, slices.Collect(maps.Keys(dirs)), x.suspect)
}

func (x *Index) suspect(name string) { x.suspects[name] = true }

func (x *Index) suspectAll() {
	for name := range x.tree.Files() {
		x.suspect(name)
	}
	for name := range x.catalog.ByPath {
		x.suspect(name)
	}
}

// changes returns the suspects that do differ, and clears the others.
func (x *Index) changes() (changes []update.Change) {
	for name := range x.suspects {
		stamp, isPresent := x.tree.Stamp(name)
		if known := x.catalog.ByPath[name]; known == nil && !isPresent || known != nil && isPresent && known.Proves(stamp) {
			delete(x.suspects, name)
		} else {
			changes = append(changes, update.Change{Path: name, Stamp: stamp, IsGone: !isPresent})
		}
	}
	return changes
}

func (x *Index) areUnchanged(files []*store.File) bool {
	return !slices.ContainsFunc(files, func(file *store.File) bool { return !x.tree.LooksLike(file.Path, file.Stamp) })
}
