package sources

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"rolekit/internal/filetree"
	"rolekit/roles"
)

// condaPath is an entry of info/paths.json. A file with a placeholder holds the folder that it was built in.
type condaPath struct {
	Path        string `json:"_path"`
	Placeholder string `json:"prefix_placeholder"`
	Mode        string `json:"file_mode"`
}

type condaInfo struct {
	Paths  []condaPath `json:"paths"`
	Noarch struct {
		Type        string   `json:"type"`
		EntryPoints []string `json:"entry_points"`
	} `json:"noarch"`
}

// linkConda returns a package's files as they must be at the request's prefix.
func linkConda(ctx context.Context, r Request, pin roles.Pin, files filetree.Tree, pythonLib string) (filetree.Tree, error) {
	var info condaInfo
	for _, name := range []string{"info/paths.json", "info/link.json"} {
		if content, err := files[name].Read(); err != nil {
			return nil, err
		} else if err := json.Unmarshal(content, &info); err != nil && len(content) > 0 {
			return nil, fmt.Errorf("%s in %s: %w", name, pin.File, err)
		}
	}
	relocated, err := r.Cache.Pack(ctx, []string{pin.SHA256, "conda at", r.Prefix}, func(pack *filetree.Pack) error {
		for _, entry := range info.Paths {
			if file := files[entry.Path]; entry.Placeholder != "" && file.Kind == filetree.Regular {
				if err := addRelocated(pack, entry, file, r.Prefix); err != nil {
					return fmt.Errorf("%s in %s: %w", entry.Path, pin.File, err)
				}
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	files.Graft(".", relocated)
	linked := filetree.Tree{}
	for name, file := range files {
		switch top, below, _ := strings.Cut(name, "/"); {
		case top == "info":
		case info.Noarch.Type == "python" && top == "site-packages":
			linked[pythonLib+name] = file
		case info.Noarch.Type == "python" && top == "python-scripts":
			linked[strings.TrimSuffix("bin/"+below, "/")] = file
		default:
			linked[name] = file
		}
	}
	for _, entryPoint := range info.Noarch.EntryPoints {
		command, target, _ := strings.Cut(strings.ReplaceAll(entryPoint, " ", ""), "=")
		module, function, _ := strings.Cut(target, ":")
		if strings.Contains(command, "/") {
			return nil, fmt.Errorf("the entry point %q of %s is not a command's name", command, pin.File)
		}
		imported, _, _ := strings.Cut(function, ".")
		script := fmt.Sprintf("#!%s/bin/python\nimport sys\nfrom %s import %s\nsys.exit(%s())\n", r.Prefix, module, imported, function)
		linked["bin/"+command] = filetree.Bytes([]byte(script), 0o755)
	}
	return linked, nil
}

// pythonLib returns the folder that holds site-packages, such as "lib/python3.13/".
func pythonLib(pins []roles.Pin) string {
	for _, pin := range pins {
		if parts := strings.Split(pin.Version, "."); pin.Name == "python" && len(parts) > 1 {
			return "lib/python" + parts[0] + "." + parts[1] + "/"
		}
	}
	return ""
}

func addRelocated(pack *filetree.Pack, entry condaPath, file filetree.File, prefix string) error {
	binary := entry.Mode == "binary"
	if binary && len(prefix) > len(entry.Placeholder) {
		return fmt.Errorf("it has room for a folder of %d characters, and %s is longer; use a shorter home", len(entry.Placeholder), prefix)
	}
	original, sink := io.Pipe()
	defer original.Close()
	go func(file filetree.File) {
		_, err := file.WriteTo(sink)
		sink.CloseWithError(err)
	}(file)
	file.Size = 0 // text changes its length
	return pack.Add(entry.Path, file, &relocator{in: bufio.NewReader(original), from: []byte(entry.Placeholder), to: []byte(prefix), binary: binary})
}

// relocator replaces a folder's name in a stream: line by line in text, and in a
// binary string by string, each padded with NULs so that no offset moves.
type relocator struct {
	in       *bufio.Reader
	from, to []byte
	binary   bool
	pending  []byte
}

func (r *relocator) Read(out []byte) (n int, err error) {
	for n < len(out) {
		if len(r.pending) == 0 {
			if r.pending, err = r.next(); len(r.pending) == 0 || err != nil && !errors.Is(err, io.EOF) {
				return n, err
			}
		}
		copied := copy(out[n:], r.pending)
		n, r.pending = n+copied, r.pending[copied:]
	}
	return n, nil
}

func (r *relocator) next() ([]byte, error) {
	end := byte('\n')
	if r.binary {
		end = 0
	}
	piece, err := r.in.ReadSlice(end)
	if errors.Is(err, bufio.ErrBufferFull) {
		var rest []byte
		piece = bytes.Clone(piece)
		rest, err = r.in.ReadBytes(end)
		piece = append(piece, rest...)
	}
	if !bytes.Contains(piece, r.from) {
		return piece, err
	}
	replaced := bytes.ReplaceAll(piece, r.from, r.to)
	if r.binary {
		replaced = append(replaced, make([]byte, len(piece)-len(replaced))...)
	}
	return replaced, err
}
