// Package recall keeps the originals of what was shortened, for a while.
package recall

import (
	"bytes"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"github.com/klauspost/compress/s2"

	"rolekit/indexer/internal/private"
	"rolekit/internal/filetree"
	"rolekit/internal/xdg"
)

const (
	idLength    = 8
	mostEntries = 1000
	longestKept = 7 * 24 * time.Hour
	// Pruning leaves one part in slack free, which entries too small to start another cannot fill.
	slack = 10
)

// Store is bounded in entries, age and bytes. The oldest entry goes first.
type Store struct {
	place private.Place
	limit int64
	// hasRoom says that the next small entry is known to fit.
	hasRoom *atomic.Bool
}

// NewStore returns the user's, which is to take no more than some megabytes.
func NewStore(megabytes int) Store {
	return Store{private.Below(xdg.Cache, "recall-v1"), int64(megabytes) * 1e6, &atomic.Bool{}}
}

// Command is the way back to an original, which ends every answer that leaves something out.
func Command(id string) string { return "roleindex recall " + id }

// NewID returns one at random.
func NewID() string {
	id := make([]byte, idLength/2)
	_, _ = rand.Read(id)
	return hex.EncodeToString(id)
}

func isID(id string) bool {
	_, err := hex.DecodeString(id)
	return err == nil && len(id) == idLength
}

// Entry is an original that is being written. What each Write has taken can be recalled at once.
type Entry struct {
	ID     string
	store  Store
	file   *os.File
	packer *s2.Writer
}

// Create starts an entry.
func (s Store) Create(id string) (*Entry, error) {
	file, err := s.place.Create(id, os.O_EXCL)
	if err != nil {
		return nil, err
	}
	return &Entry{id, s, file, s2.NewWriter(file, s2.WriterConcurrency(1), s2.WriterBlockSize(128<<10))}, nil
}

// Write fails once the entry takes over half the store.
func (e *Entry) Write(data []byte) error {
	_, err := e.packer.Write(data)
	if err = errors.Join(err, e.packer.Flush()); err != nil {
		return err
	}
	if size, _ := e.file.Seek(0, io.SeekCurrent); size > e.store.limit/2 {
		return errors.New("it is too large to keep")
	}
	return nil
}

// Reader reads the entry from its start, even if it has been removed meanwhile.
func (e *Entry) Reader() io.Reader { return s2.NewReader(io.NewSectionReader(e.file, 0, 1<<62)) }

// Close keeps the entry, and makes room if the store may be full. Looking at every entry takes milliseconds, so that is seldom done.
func (e *Entry) Close() error {
	now, dir := time.Now(), filepath.Dir(e.file.Name())
	size, _ := e.file.Seek(0, io.SeekCurrent)
	err := errors.Join(e.file.Close(), os.Chtimes(e.file.Name(), now, now))
	if size > e.store.limit/slack/mostEntries || !e.store.hasRoom.Swap(false) && countIn(dir) > mostEntries {
		e.store.prune(dir)
	}
	return err
}

func countIn(dir string) int {
	folder, err := os.Open(dir)
	if err != nil {
		return 0
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(0)
	return len(names)
}

// Tidy removes what is too old, and makes room ahead of time.
func (s Store) Tidy() {
	for _, dir := range s.place.Folders() {
		s.prune(dir)
	}
	s.hasRoom.Store(true)
}

// Discard removes the entry.
func (e *Entry) Discard() { _, _ = e.file.Close(), os.Remove(e.file.Name()) }

// Save keeps a text under its hash.
func (s Store) Save(text []byte) (id string, err error) {
	id = filetree.Digest(text)[:idLength]
	if known, err := s.Load(id, len(text)+1); err == nil && bytes.Equal(known, text) {
		now := time.Now()
		return id, os.Chtimes(s.place.Find(id), now, now)
	} else if s.place.Find(id) != "" { // damaged, half written, or another text's
		id = NewID()
	}
	entry, err := s.Create(id)
	if err != nil {
		return "", err
	}
	if err := entry.Write(text); err != nil {
		entry.Discard()
		return "", err
	}
	return id, entry.Close()
}

// Load returns the start of an original.
func (s Store) Load(id string, most int) (text []byte, err error) {
	err = s.read(id, func(original io.Reader) error {
		text, err = io.ReadAll(io.LimitReader(original, int64(most)))
		return err
	})
	return text, err
}

func (s Store) read(id string, use func(io.Reader) error) error {
	if !isID(id) {
		return fmt.Errorf("%q is not an id; take the %d characters after `roleindex recall`", id, idLength)
	}
	file, err := os.Open(s.place.Find(id))
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no %s, or it has made room for newer output; run the command again", id)
	} else if err != nil {
		return err
	}
	defer file.Close()
	if err = use(s2.NewReader(file)); errors.Is(err, s2.ErrCorrupt) || errors.Is(err, s2.ErrCRC) {
		return fmt.Errorf("%s is damaged; run the command again", id)
	}
	return err
}

func (s Store) prune(dir string) {
	entries, _ := os.ReadDir(dir)
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	size := int64(0)
	for i, file := range files {
		if size += file.Size(); i >= mostEntries-mostEntries/slack || size > s.limit-s.limit/slack || time.Since(file.ModTime()) > longestKept {
			_ = os.Remove(filepath.Join(dir, file.Name()))
		}
	}
}
