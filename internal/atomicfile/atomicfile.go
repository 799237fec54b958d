// Package atomicfile replaces files so that a reader, a crash or a full disk
// sees the old content or the new, and never a part.
package atomicfile

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"rolekit/internal/filelock"
)

// Draft is the next content of a file.
//
// Each path has one draft name, and the draft is its own lock. Writers of a
// path therefore take turns, and the draft of a killed writer is reused by the
// next one instead of piling up.
type Draft struct {
	*os.File
	path string
	done bool
}

// Begin waits for its turn to write path. The caller defers Discard.
func Begin(ctx context.Context, path string) (*Draft, error) {
	name := filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".rolekit-draft")
	for {
		file, err := os.OpenFile(name, os.O_RDWR|os.O_CREATE|syscall.O_NOFOLLOW, 0o600)
		if errors.Is(err, fs.ErrPermission) && os.Remove(name) == nil {
			continue // left by a writer with another uid
		}
		if err != nil {
			return nil, err
		}
		if err := filelock.Hold(ctx, file); err != nil {
			return nil, errors.Join(err, file.Close())
		}
		if stillNamed(file) {
			draft := &Draft{File: file, path: path}
			if err := errors.Join(file.Chmod(0o600), file.Truncate(0)); err != nil {
				draft.Discard()
				return nil, err
			}
			return draft, nil
		}
		_ = file.Close() // the writer before us renamed or removed it
	}
}

func stillNamed(file *os.File) bool {
	held, err := file.Stat()
	if err != nil {
		return false
	}
	named, err := os.Lstat(file.Name())
	return err == nil && os.SameFile(held, named)
}

// Commit puts the draft in place. Call Sync first for content that cannot be made again.
func (d *Draft) Commit(mode fs.FileMode) error { return d.CommitAs(d.path, mode) }

// CommitAs is Commit for a name that is known only once the content is.
func (d *Draft) CommitAs(path string, mode fs.FileMode) error {
	if err := d.Chmod(mode); err != nil {
		return err
	}
	if err := os.Rename(d.Name(), path); err != nil {
		if errors.Is(err, syscall.EBUSY) {
			return fmt.Errorf("%s is a mount point and cannot be replaced safely; mount its folder instead", path)
		}
		return err
	}
	d.done = true
	return d.Close()
}

// Discard drops a draft that was not committed.
func (d *Draft) Discard() {
	if !d.done {
		d.done = true
		_ = os.Remove(d.Name())
		_ = d.Close()
	}
}

// Write replaces path with data, durably, creating its folder if need be.
func Write(ctx context.Context, path string, data []byte, mode fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return Replace(ctx, path, data, mode, func() error { return nil })
}

// Replace is Write with a last check, made once the new content is on disk.
// The file keeps its owner where the caller may give it away.
func Replace(ctx context.Context, path string, data []byte, mode fs.FileMode, check func() error) error {
	draft, err := Begin(ctx, path)
	if err != nil {
		return err
	}
	defer draft.Discard()
	if _, err = draft.Write(data); err == nil {
		err = draft.Sync()
	}
	if err != nil {
		return fmt.Errorf("%s is unchanged: %w", path, err)
	}
	if info, err := os.Lstat(path); err == nil {
		if owner, ok := info.Sys().(*syscall.Stat_t); ok {
			_ = draft.Chown(int(owner.Uid), int(owner.Gid))
		}
	}
	if err := check(); err != nil {
		return err
	}
	return draft.Commit(mode)
}

// Target follows symlinks to the file that a write to path should replace,
// which need not exist yet.
func Target(path string) (string, error) {
	const maxLinks = 40
	for range maxLinks {
		link, err := os.Readlink(path)
		if err != nil {
			return path, nil //nolint:nilerr // not a link, or not there
		}
		if !filepath.IsAbs(link) {
			link = filepath.Dir(path) + "/" + link // not Join: ".." must be taken after links
		}
		dir, name := filepath.Split(link)
		if dir, err = filepath.EvalSymlinks(dir); err != nil {
			return "", fmt.Errorf("%s links into a folder that cannot be reached: %w", path, err)
		}
		path = filepath.Join(dir, name)
	}
	return "", fmt.Errorf("%s: too many levels of symbolic links", path)
}

// Once creates path with fill unless valid accepts what is there. Of several
// processes that want the same file, one does the work and the others wait.
func Once(ctx context.Context, path string, valid func() bool, fill func(*os.File) error) error {
	if valid() {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	draft, err := Begin(ctx, path)
	if err != nil {
		return err
	}
	defer draft.Discard()
	if valid() {
		return nil
	}
	if err := fill(draft.File); err != nil {
		return err
	}
	return draft.Commit(0o644)
}
