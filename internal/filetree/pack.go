package filetree

import (
	"bufio"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
)

// Limits on one unpacked archive. The Rust toolchain is 1 GiB in 40,000 files.
const (
	maxPackSize  = 16 << 30
	maxPackFiles = 500_000
)

// trailerSize is the listing's offset and its SHA-256.
const trailerSize = 8 + sha256.Size

// Pack keeps an unpacked archive in one file: the contents end to end, then a
// listing. The archive's names never reach this machine's file system, so its
// case rules, permissions and links have no say in the result.
type Pack struct {
	Tree Tree
	file *os.File
	out  *bufio.Writer
	size int64
}

// NewPack starts a pack in an empty file.
func NewPack(file *os.File) *Pack {
	return &Pack{Tree: Tree{}, file: file, out: bufio.NewWriterSize(file, 256<<10)}
}

// Store writes a regular file's content to the pack, and returns the file with its digest.
func (p *Pack) Store(file File, content io.Reader) (File, error) {
	limit := maxPackSize - p.size + 1
	if file.Size > 0 {
		limit = min(limit, file.Size) // lets io.Copy size its buffer to a small file
	}
	var err error
	file.store, file.offset, file.data = p.file.Name(), p.size, nil
	file.SHA256, file.Size, err = Copy(p.out, io.LimitReader(content, limit))
	if p.size += file.Size; p.size > maxPackSize {
		return file, fmt.Errorf("it unpacks to more than the limit of %d GiB", maxPackSize>>30)
	}
	return file, err
}

// Add puts one entry of an archive in the pack.
func (p *Pack) Add(name string, file File, content io.Reader) (err error) {
	switch {
	case len(p.Tree) >= maxPackFiles:
		return fmt.Errorf("it holds more than the limit of %d files", maxPackFiles)
	case file.Kind == Special:
		return fmt.Errorf("%q is a device or a pipe", name)
	case file.Kind == HardLink:
		if p.Tree[file.Link].Kind != Regular {
			return fmt.Errorf("the hard link %q leads to %q, which is no file in the archive", name, file.Link)
		}
		file = p.Tree[file.Link]
	case file.Kind == Regular:
		file, err = p.Store(file, content)
	}
	p.Tree[name] = file
	return err
}

// Finish writes the listing. Until then the files' contents cannot be read.
func (p *Pack) Finish() error {
	listing := p.Tree.list(true)
	sum := sha256.Sum256(listing)
	if _, err := p.out.Write(append(binary.BigEndian.AppendUint64(listing, uint64(p.size)), sum[:]...)); err != nil {
		return err
	}
	return p.out.Flush()
}

// OpenPack returns the files of a finished pack.
func OpenPack(path string) (Tree, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	trailer := make([]byte, trailerSize)
	end, err := file.Seek(-trailerSize, io.SeekEnd)
	if err == nil {
		_, err = io.ReadFull(file, trailer)
	}
	start := int64(binary.BigEndian.Uint64(trailer))
	if err != nil || start < 0 || start > end || end-start > maxPackFiles<<9 {
		return nil, errors.Join(DamagedError{path}, err)
	}
	var listing strings.Builder // the tree's strings are cut from it, with no copy
	listing.Grow(int(end - start))
	digest, _, err := Copy(&listing, io.NewSectionReader(file, start, end-start))
	if err != nil || digest != hex.EncodeToString(trailer[8:]) {
		return nil, errors.Join(DamagedError{path}, err)
	}
	return parseListing(listing.String(), path)
}
