package filetree

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"maps"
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

// Store is given a regular file's content, and returns the file with what it kept of that.
type Store func(name string, file File, content io.Reader) (File, error)

// ApplyLayer changes the tree as a container runtime would for one image layer.
func (t Tree) ApplyLayer(layer io.Reader, store Store) error {
	const whiteout, opaque = ".wh.", ".wh..wh..opq"
	added := map[string]bool{}
	removeBelow := func(dir string) {
		maps.DeleteFunc(t, func(name string, _ File) bool {
			return !added[name] && (dir == "." || strings.HasPrefix(name, dir+"/"))
		})
	}
	rooted := func(name string) (string, error) { return CleanName(strings.TrimLeft(name, "/")) }
	return walkTar(layer, rooted, func(name string, file File, content io.Reader) (err error) {
		name = t.Locate(name)
		switch dir, base := path.Dir(name), path.Base(name); {
		case base == opaque:
			removeBelow(dir)
			return nil
		case strings.HasPrefix(base, whiteout):
			name = path.Join(dir, base[len(whiteout):])
			if kind := t[name].Kind; kind == Dir || kind == 0 {
				removeBelow(name)
			}
			delete(t, name)
			return nil
		case file.Kind == HardLink:
			if file = t[t.Locate(file.Link)]; file.Kind == 0 {
				return fmt.Errorf("the hard link %q leads to no file", name)
			}
		case file.Kind == Regular:
			file, err = store(name, file, content)
		}
		if t[name].Kind == Dir && file.Kind != Dir {
			removeBelow(name)
		}
		t[name], added[name] = file, true
		return err
	})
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
