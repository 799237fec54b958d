// Package filelock takes locks that the kernel releases when their holder dies.
package filelock

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// Hold waits for an exclusive lock on file, which lasts until file is closed.
func Hold(ctx context.Context, file *os.File) error {
	// Polling, because a blocking flock cannot be cancelled.
	for pause := time.Millisecond; ; pause = min(2*pause, 50*time.Millisecond) {
		err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if err == nil {
			return nil
		}
		if !errors.Is(err, syscall.EWOULDBLOCK) && !errors.Is(err, syscall.EINTR) {
			return fmt.Errorf("lock %s: %w", file.Name(), err)
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("waiting for the lock on %s: %w", file.Name(), ctx.Err())
		case <-time.After(pause):
		}
	}
}

// Dir locks a folder itself, so that no lock file is left in it.
func Dir(ctx context.Context, dir string) (release func(), err error) {
	release, err = open(ctx, dir, os.O_RDONLY)
	if errors.Is(err, syscall.EBADF) {
		// NFS locks only what is open for writing.
		return open(ctx, filepath.Join(dir, ".rolekit-lock"), os.O_RDWR|os.O_CREATE)
	}
	return release, err
}

// Alone is Dir for work that need not be done twice at once: it fails where that would wait.
func Alone(dir string) (release func(), err error) { return try(dir, syscall.LOCK_EX) }

// Use marks a folder as in use, by any number of processes, until release.
func Use(dir string) (release func(), err error) { return try(dir, syscall.LOCK_SH) }

// IsUsed reports whether any process has the folder in use.
func IsUsed(dir string) bool {
	release, err := try(dir, syscall.LOCK_EX)
	if err == nil {
		release()
	}
	return err != nil
}

func try(dir string, how int) (release func(), err error) {
	file, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), how|syscall.LOCK_NB); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return func() { _ = file.Close() }, nil
}

func open(ctx context.Context, path string, flags int) (func(), error) {
	file, err := os.OpenFile(path, flags, 0o666)
	if err != nil {
		return nil, err
	}
	release := func() { _ = file.Close() }
	if err := Hold(ctx, file); err != nil {
		release()
		return nil, err
	}
	return release, nil
}
