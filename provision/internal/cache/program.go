package cache

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"rolekit/internal/atomicfile"
	"rolekit/internal/filetree"
)

// Program describes a large file of this machine's, and hashes it only after a change.
// That is told by the inode's own time, which unlike the file's no program can set back.
func (c *Cache) Program(ctx context.Context, path string) (filetree.File, error) {
	var status unix.Stat_t
	if err := unix.Stat(path, &status); err != nil {
		return filetree.File{}, fmt.Errorf("%s: %w", path, err)
	}
	note, stamp := filepath.Join(c.Dir, "digests", filetree.Digest([]byte(path))), fmt.Sprintln(status.Ino, status.Size, status.Ctim.Nano())
	content, _ := os.ReadFile(note)
	if digest, isCurrent := strings.CutPrefix(string(content), stamp); isCurrent && len(digest) == 2*sha256.Size {
		return filetree.Known(path, uint32(status.Mode&0o777), status.Size, digest), nil //nolint:unconvert // it has 16 bits on macOS
	}
	file, err := filetree.Stat(path)
	if err == nil {
		_ = atomicfile.Write(ctx, note, []byte(stamp+file.SHA256), 0o644) // without it, the next run hashes again
	}
	return file, err
}
