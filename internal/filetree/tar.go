package filetree

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"time"
)

// Visit receives one entry of an archive.
type Visit func(name string, file File, content io.Reader) error

// CleanName returns an archive entry's path, refusing one that leaves the archive.
func CleanName(name string) (string, error) {
	if path.IsAbs(name) || slices.Contains(strings.Split(name, "/"), "..") {
		return "", fmt.Errorf("the entry %q leads out of the archive", name)
	}
	return path.Clean(name), nil
}

// WalkTar visits the entries of an uncompressed tar stream, and reads it to its end.
func WalkTar(stream io.Reader, visit Visit) error { return walkTar(stream, CleanName, visit) }

func walkTar(stream io.Reader, clean func(string) (string, error), visit Visit) error {
	entries := tar.NewReader(stream)
	for {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			_, err = io.Copy(io.Discard, stream) // the checksum comes last
			return err
		}
		if err != nil {
			return err
		}
		name, err := clean(header.Name)
		file := File{Kind: Special, Mode: uint32(header.Mode & 0o7777), UID: header.Uid, GID: header.Gid}
		switch header.Typeflag {
		case tar.TypeXGlobalHeader:
			continue
		case tar.TypeReg, tar.TypeGNUSparse:
			file.Kind, file.Size = Regular, header.Size
		case tar.TypeDir:
			file.Kind = Dir
		case tar.TypeSymlink:
			file = LinkTo(header.Linkname)
		case tar.TypeLink:
			if file.Kind = HardLink; err == nil {
				file.Link, err = clean(header.Linkname)
			}
		}
		if err == nil && name != "." {
			err = visit(name, file, entries)
		}
		if err != nil {
			return err
		}
	}
}

// WriteTar writes the tree as a tar stream that depends on nothing but the tree and modTime.
func (t Tree) WriteTar(out io.Writer, modTime time.Time) error {
	archive := tar.NewWriter(out)
	first := map[Origin]string{}
	for _, name := range t.Paths() {
		file := t[name]
		header := &tar.Header{Name: name, Mode: int64(file.Mode), Uid: file.UID, Gid: file.GID, ModTime: modTime, Linkname: file.Link}
		switch twin := first[file.Origin()]; {
		case file.Kind == Dir:
			header.Typeflag, header.Name = tar.TypeDir, name+"/"
		case file.Kind == Symlink:
			header.Typeflag = tar.TypeSymlink
		case twin != "" && file.Origin() != Origin{} && t[twin].Mode == file.Mode:
			header.Typeflag, header.Linkname = tar.TypeLink, twin
		default:
			header.Typeflag, header.Size = tar.TypeReg, file.Size
			first[file.Origin()] = name
		}
		err := archive.WriteHeader(header)
		if err == nil && header.Size > 0 {
			_, err = file.WriteTo(archive)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return archive.Close()
}
