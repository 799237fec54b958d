// Package cache keeps downloads by their digest, and what they unpack to.
// Any number of runs can share it: an entry is made by one of them, and appears whole.
package cache

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"golang.org/x/sync/semaphore"

	"rolekit/internal/atomicfile"
	"rolekit/internal/filetree"
	"rolekit/provision/internal/download"
)

const (
	parallelDownloads = 8
	// maxParallelUnpacks bounds memory: each decoder holds a window of its own.
	maxParallelUnpacks = 4
	// packsDir changes its number whenever a package would unpack differently.
	packsDir = "packs-1"
)

// Cache is a folder.
type Cache struct {
	Dir       string
	offline   bool
	downloads *semaphore.Weighted
	unpacks   *semaphore.Weighted
}

// New returns the cache in dir. Offline, it fetches nothing.
func New(dir string, offline bool) *Cache {
	return &Cache{dir, offline, semaphore.NewWeighted(parallelDownloads), semaphore.NewWeighted(int64(min(runtime.GOMAXPROCS(0), maxParallelUnpacks)))}
}

// Fetch writes a file's bytes.
type Fetch func(out io.Writer) error

// MismatchError says that a file is not the pinned one. It is always fatal.
type MismatchError struct{ Name, Want, Got string }

func (e MismatchError) Error() string {
	return fmt.Sprintf("%s has the SHA-256 %s, but %s is pinned; nothing of it was used", e.Name, e.Got, e.Want)
}

// Path returns where the file with this digest is kept.
func (c *Cache) Path(digest string) string { return filepath.Join(c.Dir, "sha256", digest) }

// Online refuses to go on with something that needs the network under --offline.
func (c *Cache) Online(name string) error {
	if c.offline {
		return download.Unavailablef("%s is not in the cache; run once without --offline", name)
	}
	return nil
}

// Get returns the path of the file with this digest, fetching it if the cache lacks it or holds it damaged.
func (c *Cache) Get(ctx context.Context, name, digest string, fetch Fetch) (string, error) {
	path := c.Path(digest)
	intact := func() bool {
		file, err := filetree.Stat(path)
		return err == nil && file.SHA256 == digest
	}
	if err := c.downloads.Acquire(ctx, 1); err != nil {
		return "", err
	}
	defer c.downloads.Release(1)
	return path, atomicfile.Once(ctx, path, intact, func(file *os.File) error {
		got, err := c.fill(name, file, fetch)
		if err == nil && got != digest {
			return MismatchError{name, digest, got}
		}
		return err
	})
}

// Add fetches a file whose digest is not known yet, and returns the digest.
func (c *Cache) Add(ctx context.Context, name string, fetch Fetch) (string, error) {
	if err := c.downloads.Acquire(ctx, 1); err != nil {
		return "", err
	}
	defer c.downloads.Release(1)
	placeholder := c.Path("new-" + filetree.Digest([]byte(name)))
	if err := os.MkdirAll(filepath.Dir(placeholder), 0o755); err != nil {
		return "", err
	}
	draft, err := atomicfile.Begin(ctx, placeholder)
	if err != nil {
		return "", err
	}
	defer draft.Discard()
	digest, err := c.fill(name, draft.File, fetch)
	if err != nil {
		return "", err
	}
	return digest, draft.CommitAs(c.Path(digest), 0o644)
}

func (c *Cache) fill(name string, file *os.File, fetch Fetch) (digest string, err error) {
	if err := c.Online(name); err != nil {
		return "", err
	}
	hash := sha256.New()
	err = fetch(io.MultiWriter(file, hash))
	return hex.EncodeToString(hash.Sum(nil)), err
}

func (c *Cache) packPath(key []string) string {
	return filepath.Join(c.Dir, packsDir, filetree.Digest([]byte(strings.Join(key, "\x00"))))
}

// Drop has the next Pack of a key call its fill again.
func (c *Cache) Drop(key []string) { Forget(c.packPath(key)) }

// Pack returns the files that fill makes, calling it only the first time for a key.
func (c *Cache) Pack(ctx context.Context, key []string, fill func(*filetree.Pack) error) (filetree.Tree, error) {
	path := c.packPath(key)
	var tree filetree.Tree
	opens := func() bool {
		var err error
		tree, err = filetree.OpenPack(path)
		return err == nil
	}
	err := atomicfile.Once(ctx, path, opens, func(file *os.File) error {
		pack := filetree.NewPack(file)
		if err := fill(pack); err != nil {
			return err
		}
		return pack.Finish()
	})
	if err != nil || tree != nil {
		return tree, err
	}
	return filetree.OpenPack(path)
}

// Archive is a pinned file and the way to unpack it.
type Archive struct {
	Name, SHA256 string
	Fetch        Fetch
	// Reading tells apart the ways in which one file can be unpacked.
	Reading string
	Walk    func(file *os.File, visit filetree.Visit) error
	// Trim, if set, drops files once and for all, so that no later run reads their names.
	Trim func(filetree.Tree)
}

// Unpack returns an archive's files, which are read only after its digest was checked.
func (c *Cache) Unpack(ctx context.Context, archive Archive) (filetree.Tree, error) {
	return c.Pack(ctx, []string{archive.SHA256, archive.Reading}, func(pack *filetree.Pack) error {
		path, err := c.Get(ctx, archive.Name, archive.SHA256, archive.Fetch)
		if err != nil {
			return err
		}
		if err := c.unpacks.Acquire(ctx, 1); err != nil {
			return err
		}
		defer c.unpacks.Release(1)
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		err = archive.Walk(file, func(name string, entry filetree.File, content io.Reader) error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return pack.Add(name, entry, content)
		})
		if err != nil {
			return fmt.Errorf("cannot unpack %s: %w", archive.Name, err)
		}
		if archive.Trim != nil {
			archive.Trim(pack.Tree)
		}
		return nil
	})
}

// Forget removes a damaged pack, and reports whether path was one.
func Forget(path string) bool {
	return filepath.Base(filepath.Dir(path)) == packsDir && os.Remove(path) == nil
}

// WithOwnLimits returns the same cache, for work that is done in the middle of a fetch.
func (c *Cache) WithOwnLimits() *Cache { return New(c.Dir, c.offline) }
