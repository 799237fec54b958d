// Package filetree describes files as values: what each is, and where its bytes can be read.
package filetree

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// Kind is the type of a file, as its letter in a listing.
type Kind byte

// The kinds of file. A HardLink exists only while an archive is read.
const (
	Regular  Kind = 'f'
	Dir      Kind = 'd'
	Symlink  Kind = 'l'
	HardLink Kind = 'h'
	Special  Kind = 's' // a device, pipe or socket
)

// File is one entry of a Tree.
type File struct {
	Kind     Kind
	Mode     uint32 // Unix permission bits
	UID, GID int
	Size     int64
	SHA256   string
	Link     string

	store  string // the file on this machine that holds the bytes, at offset
	offset int64
	data   []byte // or the bytes themselves
}

// Bytes returns a regular file that holds data.
func Bytes(data []byte, mode uint32) File {
	return File{Kind: Regular, Mode: mode, Size: int64(len(data)), SHA256: Digest(data), data: data}
}

// LinkTo returns a symlink.
func LinkTo(target string) File { return File{Kind: Symlink, Mode: 0o777, Link: target} }

// Folder returns a directory.
func Folder(mode uint32) File { return File{Kind: Dir, Mode: mode} }

// Stat describes what is at path on this machine, without following a last symlink.
func Stat(path string) (File, error) {
	info, err := os.Lstat(path)
	switch {
	case err != nil:
		return File{}, err
	case info.IsDir():
		return Folder(uint32(info.Mode().Perm())), nil
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := os.Readlink(path)
		return LinkTo(target), err
	case !info.Mode().IsRegular():
		return File{Kind: Special}, nil
	}
	content, err := os.Open(path)
	if err != nil {
		return File{}, err
	}
	defer content.Close()
	file := File{Kind: Regular, Mode: uint32(info.Mode().Perm()), store: path}
	file.SHA256, file.Size, err = Copy(io.Discard, content)
	return file, err
}

// Known is Stat for a regular file whose digest is at hand.
func Known(path string, mode uint32, size int64, digest string) File {
	return File{Kind: Regular, Mode: mode, Size: size, SHA256: digest, store: path}
}

// Portable returns the file as root's, with a mode that no umask or packager changes.
func (f File) Portable() File {
	f.UID, f.GID = 0, 0
	switch {
	case f.Kind == Symlink:
	case f.Kind == Dir || f.Mode&0o100 != 0:
		f.Mode = 0o755
	default:
		f.Mode = 0o644
	}
	return f
}

// IsExecutable reports whether the file can be run.
func (f File) IsExecutable() bool { return f.Kind == Regular && f.Mode&0o111 != 0 }

// Origin is the same for hard links to one file. It is zero for a file that shares nothing.
type Origin struct {
	store  string
	offset int64
}

// Origin returns where the file's bytes are kept.
func (f File) Origin() Origin {
	if f.Size == 0 {
		return Origin{}
	}
	return Origin{f.store, f.offset}
}

// DamagedError says that stored bytes no longer have the digest that was recorded for them.
type DamagedError struct{ Store string }

func (e DamagedError) Error() string { return e.Store + " was changed or damaged after it was read" }

// WriteTo writes the file's content, checking it against its digest.
func (f File) WriteTo(out io.Writer) (int64, error) {
	if f.store == "" {
		if int64(len(f.data)) != f.Size {
			return 0, errors.New("the file's content was not kept")
		}
		return bytes.NewReader(f.data).WriteTo(out)
	}
	store, err := os.Open(f.store)
	if err != nil {
		return 0, err
	}
	defer store.Close()
	digest, size, err := Copy(out, io.LimitReader(io.NewSectionReader(store, f.offset, f.Size), f.Size))
	if err == nil && digest != f.SHA256 {
		err = DamagedError{f.store}
	}
	return size, err
}

// Inspect lets visit read parts of the content, which is not checked against its digest.
func (f File) Inspect(visit func(content io.ReaderAt) error) error {
	if f.store == "" {
		return visit(bytes.NewReader(f.data))
	}
	store, err := os.Open(f.store)
	if err != nil {
		return err
	}
	defer store.Close()
	return visit(io.NewSectionReader(store, f.offset, f.Size))
}

// MaxReadSize bounds the files that are read whole: metadata, scripts and receipts.
const MaxReadSize = 64 << 20

// Read returns the content of a small file.
func (f File) Read() ([]byte, error) {
	if f.Size > MaxReadSize {
		return nil, fmt.Errorf("%d bytes is over the limit of %d MiB for metadata", f.Size, MaxReadSize>>20)
	}
	content := bytes.NewBuffer(make([]byte, 0, f.Size))
	_, err := f.WriteTo(content)
	return content.Bytes(), err
}

// Digest returns the SHA-256 of data in hex.
func Digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// Copy copies in to out, and returns the SHA-256 and size of what passed.
func Copy(out io.Writer, in io.Reader) (digest string, size int64, err error) {
	hash := sha256.New()
	size, err = io.Copy(io.MultiWriter(hash, out), in)
	return hex.EncodeToString(hash.Sum(nil)), size, err
}
