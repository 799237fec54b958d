package watch

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

const (
	structural = unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVED_FROM | unix.IN_MOVED_TO
	wanted     = structural | unix.IN_MODIFY | unix.IN_CLOSE_WRITE | unix.IN_ATTRIB | unix.IN_MOVE_SELF | unix.IN_DELETE_SELF | unix.IN_ONLYDIR
)

// Watcher has one watch for each folder. A nil one sees nothing, and says so. Only Wait may run beside its other methods.
type Watcher struct {
	root    string
	fd      int
	file    *os.File // fd, for the runtime's poller
	dirs    map[int32]string
	watches map[string]int32
	failure string // why it has given up
	buffer  []byte
}

// New returns a Watcher for folders below a root.
func New(root string) *Watcher {
	w := &Watcher{root: root, dirs: map[int32]string{}, watches: map[string]int32{}, buffer: make([]byte, 64<<10)}
	fd, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	if err != nil {
		w.failure = "inotify: " + err.Error()
		return w
	}
	if w.fd, w.file = fd, os.NewFile(uintptr(fd), "inotify"); isShared(root) {
		w.GiveUp("others can change this file system unseen")
	}
	return w
}

// isShared knows network file systems, and the folders that a virtual machine's host shares with it.
func isShared(dir string) bool {
	var stat unix.Statfs_t
	return unix.Statfs(dir, &stat) == nil && slices.Contains([]uint32{
		unix.NFS_SUPER_MAGIC, unix.SMB_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC, unix.CIFS_SUPER_MAGIC, unix.FUSE_SUPER_MAGIC, unix.V9FS_MAGIC, unix.CEPH_SUPER_MAGIC,
	}, uint32(stat.Type))
}

func (w *Watcher) isBlind() bool { return w == nil || w.failure != "" }

// Add watches a folder.
func (w *Watcher) Add(dir string) {
	if w.isBlind() {
		return
	}
	id, err := unix.InotifyAddWatch(w.fd, filepath.Join(w.root, dir), wanted)
	switch {
	case errors.Is(err, unix.ENOSPC) || errors.Is(err, unix.ENOMEM):
		w.GiveUp("the system's limit on watches, fs.inotify.max_user_watches, is reached")
	case err == nil:
		if old, ok := w.watches[dir]; ok && old != int32(id) {
			w.Remove(dir)
		}
		w.dirs[int32(id)], w.watches[dir] = dir, int32(id)
	}
}

// Remove stops watching a folder.
func (w *Watcher) Remove(dir string) {
	if w.isBlind() {
		return
	}
	// A folder that was moved keeps its watch under its new name.
	if id, ok := w.watches[dir]; ok && w.dirs[id] == dir {
		_, _ = unix.InotifyRmWatch(w.fd, uint32(id))
		delete(w.dirs, id)
	}
	delete(w.watches, dir)
}

// GiveUp frees the watches. From now on each Drain asks for a look at every folder.
func (w *Watcher) GiveUp(reason string) {
	if !w.isBlind() {
		w.failure, w.dirs, w.watches = reason, nil, nil
		w.Close()
	}
}

// Drain returns all that has happened up to now.
func (w *Watcher) Drain() (changes Changes) {
	if w.isBlind() {
		return Changes{IsPartial: true}
	}
	dirs := map[string]bool{}
	for {
		n, err := unix.Read(w.fd, w.buffer)
		if err != nil || n <= 0 {
			changes.Dirs, changes.IsPartial = slices.Collect(maps.Keys(dirs)), changes.IsPartial || !errors.Is(err, unix.EAGAIN)
			return changes
		}
		for events := w.buffer[:n]; len(events) >= unix.SizeofInotifyEvent; {
			id, mask, length := int32(binary.NativeEndian.Uint32(events)), binary.NativeEndian.Uint32(events[4:]), binary.NativeEndian.Uint32(events[12:])
			name := bytes.TrimRight(events[unix.SizeofInotifyEvent:][:length], "\x00")
			events = events[unix.SizeofInotifyEvent+length:]
			// A folder that comes, goes or moves may take the place of a whole known one.
			isSweeping := mask&(unix.IN_Q_OVERFLOW|unix.IN_MOVE_SELF|unix.IN_DELETE_SELF|unix.IN_UNMOUNT) != 0 || mask&unix.IN_ISDIR != 0
			if dir, ok := w.dirs[id]; isSweeping {
				changes.IsPartial = true
			} else if ok && len(name) > 0 {
				dirs[dir] = true
			}
		}
	}
}

// Wait returns once there is something to drain. It returns false if there never will be.
func (w *Watcher) Wait(ctx context.Context) bool {
	if w == nil || w.file == nil {
		return false
	}
	defer context.AfterFunc(ctx, func() { _ = w.file.SetReadDeadline(time.Now()) })()
	connection, err := w.file.SyscallConn()
	return err == nil && connection.Read(func(fd uintptr) bool {
		waiting, _ := unix.IoctlGetInt(int(fd), unix.TIOCINQ)
		return waiting > 0
	}) == nil
}

// String says how changes are found.
func (w *Watcher) String() string {
	switch {
	case w == nil:
		return "polling"
	case w.failure != "":
		return "polling, because " + w.failure
	}
	return fmt.Sprintf("watching %d folders", len(w.dirs))
}

// Close frees the watches.
func (w *Watcher) Close() {
	if w != nil && w.file != nil {
		_ = w.file.Close()
	}
}
