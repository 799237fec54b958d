package live

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"rolekit/indexer/internal/store"
	"rolekit/internal/filelock"
)

// connection is what an Index holds open between questions.
type connection struct {
	root    *os.Root
	store   *store.Store
	catalog *store.Catalog
	// opened is the store's file as this process last left it.
	opened os.FileInfo
}

// locked runs work while no other process opens, writes or replaces the index.
// The lock is on the index's folder, so it has to be taken again if somebody clears the cache meanwhile.
func (x *Index) locked(ctx context.Context, work func() error) (err error) {
	const attempts = 5
	for range attempts {
		if err = x.lockedOnce(ctx, work); !errors.Is(err, errCleared) && !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return err
}

var errCleared = errors.New("the cache keeps being cleared")

func (x *Index) lockedOnce(ctx context.Context, work func() error) error {
	name := filepath.Dir(x.Path)
	if err := os.MkdirAll(name, 0o700); err != nil {
		return fmt.Errorf("%w; set XDG_CACHE_HOME to a folder that can hold the index", err)
	}
	dir, err := os.Open(name) // while it is open, no new folder can pass for it
	if err != nil {
		return err
	}
	defer dir.Close()
	isCleared := func() bool {
		held, _ := dir.Stat()
		now, _ := os.Stat(name)
		return !os.SameFile(held, now)
	}
	release, err := filelock.Dir(ctx, name)
	if err != nil {
		return err
	}
	defer release()
	if isCleared() {
		return errCleared
	}
	if err = work(); err != nil && isCleared() {
		return errCleared
	}
	return err
}

// isConnected is false once the file has been written to by another process, which may have replaced it.
func (x *Index) isConnected() bool {
	now, err := os.Stat(x.Path)
	return x.store != nil && err == nil && os.SameFile(now, x.opened) && now.Size() == x.opened.Size() && now.ModTime().Equal(x.opened.ModTime())
}

func (x *Index) connect() (err error) {
	if !x.isConnected() {
		x.closeStore()
		if x.store, err = store.Open(x.Path); err != nil {
			return err
		}
		if x.opened, err = os.Stat(x.Path); err != nil {
			x.closeStore()
			return err
		}
	}
	x.store.Begin()
	x.loadCatalog()
	return x.store.End(nil)
}

// openRoot is done anew with each sweep, as another folder may have taken the root's name.
func (x *Index) openRoot() (err error) {
	root, err := os.OpenRoot(x.Root)
	if err == nil {
		x.closeRoot()
		x.root = root
	}
	return err
}

// loadCatalog takes in what other processes have written.
func (x *Index) loadCatalog() {
	if x.catalog != nil && x.catalog.Generation == x.store.Generation() {
		return
	}
	if x.catalog = x.store.Catalog(); x.store.Err() != nil {
		x.catalog.Generation++ // it is not whole, so it must not pass for the stored one
	}
	x.suspectAll()
	x.announce()
}

func (x *Index) closeStore() {
	if x.store != nil {
		_ = x.store.Close() // every write has been committed, or has failed before
		x.store = nil
	}
}

func (x *Index) closeRoot() {
	if x.root != nil {
		_ = x.root.Close()
		x.root = nil
	}
}

func (x *Index) disconnect() {
	x.closeStore()
	x.closeRoot()
}

// discard removes a damaged index, unless another process has replaced it meanwhile.
func (x *Index) discard() error {
	now, err := os.Stat(x.Path)
	isReplaced := err == nil && x.opened != nil && !os.SameFile(now, x.opened)
	x.closeStore()
	if x.catalog = nil; isReplaced {
		return nil
	}
	return store.Remove(x.Path)
}
