// Package textfile reads text as people really save it, and points at places in it.
package textfile

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"
	"unicode/utf16"
	"unicode/utf8"
)

// BOM is the UTF-8 byte order mark.
const BOM = "\xef\xbb\xbf"

// Position is a place in a file. Line and Column start at 1; zero means unknown.
type Position struct {
	File         string
	Line, Column int
}

// PositionAt locates a byte offset of text, counting columns in characters.
func PositionAt(file string, text []byte, offset int) Position {
	before := bytes.TrimPrefix(text[:min(max(offset, 0), len(text))], []byte(BOM))
	line := before[bytes.LastIndexByte(before, '\n')+1:]
	return Position{file, bytes.Count(before, []byte{'\n'}) + 1, utf8.RuneCount(line) + 1}
}

func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// Errorf returns an error that starts with the position.
func (p Position) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", p, fmt.Errorf(format, args...))
}

// Read is ReadAll for a path. A pipe in the file's place does not hold it up.
func Read(name string, limit int64) ([]byte, error) {
	file, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return ReadAll(file, name, limit)
}

// ReadAll reads a regular file of at most limit bytes.
func ReadAll(file fs.File, name string, limit int64) ([]byte, error) {
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s: not a regular file", name)
	case info.Size() > limit:
		return nil, fmt.Errorf("%s: %d bytes is over the limit of %d MiB", name, info.Size(), limit>>20)
	}
	buffer := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	_, err = buffer.ReadFrom(io.LimitReader(file, limit))
	return buffer.Bytes(), err
}

// Clean returns data as UTF-8 with no byte order mark and with LF line ends.
func Clean(data []byte) []byte {
	if order := utf16Order(data); order != nil {
		units := make([]uint16, len(data)/2)
		for i := range units {
			units[i] = order.Uint16(data[2*i:])
		}
		data = []byte(string(utf16.Decode(units)))
	}
	data = bytes.TrimPrefix(data, []byte(BOM))
	if !bytes.ContainsRune(data, '\r') {
		return data
	}
	if !bytes.ContainsRune(data, '\n') {
		return bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	}
	return bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
}

// RequireUTF8 reports the first byte of text that is not UTF-8.
func RequireUTF8(file string, text []byte) error {
	if utf8.Valid(text) {
		return nil
	}
	offset := 0
	for {
		r, size := utf8.DecodeRune(text[offset:])
		if r == utf8.RuneError && size <= 1 {
			return PositionAt(file, text, offset).Errorf("this is not UTF-8 text; save the file as UTF-8")
		}
		offset += size
	}
}

// Newline returns the line end that text uses.
func Newline(text []byte) string {
	if i := bytes.IndexByte(text, '\n'); i > 0 && text[i-1] == '\r' {
		return "\r\n"
	}
	return "\n"
}

// IsUTF16 reports whether data starts with a UTF-16 byte order mark.
func IsUTF16(data []byte) bool { return utf16Order(data) != nil }

func utf16Order(data []byte) binary.ByteOrder {
	switch {
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}):
		return binary.LittleEndian
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}):
		return binary.BigEndian
	}
	return nil
}
