package workspace

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"rolekit/internal/textfile"
)

// MaxTextSize bounds a file that is read.
const MaxTextSize = 32 << 20

// ErrBinary says that a file is not text.
var ErrBinary = errors.New("it is not text")

// ReadText returns a file below the root as clean UTF-8, in buffer if that is large enough.
func ReadText(root *os.Root, name string, buffer []byte) ([]byte, error) {
	const sniffed = 8 << 10
	file, err := Open(root, name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	size := int(min(info.Size(), MaxTextSize+1))
	if size > 64*sniffed { // most large files are binary, and their start shows it
		head := make([]byte, sniffed)
		if n, _ := file.ReadAt(head, 0); !textfile.IsUTF16(head[:n]) && bytes.IndexByte(head[:n], 0) >= 0 {
			return nil, ErrBinary
		}
	}
	if size > MaxTextSize {
		return nil, fmt.Errorf("it is larger than %d MiB", MaxTextSize>>20)
	}
	if cap(buffer) < size {
		buffer = make([]byte, size)
	}
	n, err := io.ReadFull(file, buffer[:size])
	if err != nil && !errors.Is(err, io.ErrUnexpectedEOF) && !errors.Is(err, io.EOF) { // it may shrink under us, and is then read again
		return nil, err
	}
	text := textfile.Clean(buffer[:n])
	if bytes.IndexByte(text, 0) >= 0 {
		return nil, ErrBinary
	}
	return text, nil
}
