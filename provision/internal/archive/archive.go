// Package archive walks a downloaded file, whichever kind of archive it turns out to be.
package archive

import (
	"archive/zip"
	"bufio"
	"bytes"
	"io"
	"io/fs"
	"os"

	"rolekit/internal/decompress"
	"rolekit/internal/filetree"
)

// Walk visits the entries of a zip or tar file. Any other file, compressed or
// not, is a program: it is visited as one executable, named bare.
func Walk(file *os.File, bare string, visit filetree.Visit) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	head := make([]byte, 4)
	if _, err := file.ReadAt(head, 0); err == nil && string(head) == "PK\x03\x04" {
		return walkZip(file, info.Size(), visit)
	}
	content, err := decompress.Open(io.NewSectionReader(file, 0, info.Size()))
	if err != nil {
		return err
	}
	defer content.Close()
	const magicOffset, magic = 257, "ustar"
	buffered := bufio.NewReader(content)
	if head, _ := buffered.Peek(magicOffset + len(magic)); bytes.HasSuffix(head, []byte(magic)) || bare == "" {
		return filetree.WalkTar(buffered, visit)
	}
	return visit(bare, filetree.File{Kind: filetree.Regular, Mode: 0o755}, buffered)
}

// WalkTar visits the entries of a tar stream, compressed or not.
func WalkTar(stream io.Reader, visit filetree.Visit) error {
	content, err := decompress.Open(stream)
	if err != nil {
		return err
	}
	defer content.Close()
	return filetree.WalkTar(content, visit)
}

func walkZip(file io.ReaderAt, size int64, visit filetree.Visit) error {
	entries, err := zip.NewReader(file, size)
	if err != nil {
		return err
	}
	for _, entry := range entries.File {
		if err := visitZipEntry(entry, visit); err != nil {
			return err
		}
	}
	return nil
}

func visitZipEntry(entry *zip.File, visit filetree.Visit) error {
	name, err := filetree.CleanName(entry.Name)
	if err != nil || name == "." {
		return err
	}
	content, err := entry.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	file := filetree.File{Kind: filetree.Regular, Mode: uint32(entry.Mode().Perm())}
	switch {
	case entry.Mode().IsDir():
		file.Kind = filetree.Dir
	case entry.Mode()&fs.ModeSymlink != 0:
		target, err := io.ReadAll(io.LimitReader(content, 4096))
		if err != nil {
			return err
		}
		file = filetree.LinkTo(string(target))
	}
	return visit(name, file, content)
}
