package guidance

import (
	"bytes"
	"slices"
	"strings"

	"rolekit/internal/textfile"
)

// The markers are part of the guidance itself. A copy is then recognised as
// ours with no record of it, and a user can add text around it at any time.
const (
	markerStem  = "<!-- rolekit:"
	beginMarker = markerStem + "begin -->"
	endMarker   = markerStem + "end -->"
)

// File is the content of a runtime's guidance path: our block, if it is there, and the user's text.
type File struct {
	before, block, after []byte
}

// Split finds our block in the content of the named file.
func Split(name string, content []byte) (File, error) {
	if textfile.IsUTF16(content) {
		return File{}, textfile.Position{File: name, Line: 1, Column: 1}.Errorf("this is UTF-16, which agents do not read; save the file as UTF-8")
	}
	start, end, offset := -1, -1, 0
	for line := range bytes.Lines(content) {
		bare := bytes.TrimPrefix(line, []byte(textfile.BOM))
		switch marker := string(bytes.TrimSpace(bare)); {
		case marker == beginMarker && start < 0:
			start = offset + len(line) - len(bare)
		case marker == endMarker && start >= 0 && end < 0:
			end = offset + len(line)
		case marker == beginMarker || marker == endMarker:
			return File{}, textfile.PositionAt(name, content, offset).Errorf("this marker is outside rolekit's one block; delete it")
		}
		offset += len(line)
	}
	switch {
	case start < 0:
		return File{before: content}, nil
	case end < 0:
		return File{}, textfile.PositionAt(name, content, start).Errorf("rolekit's block never ends; add a line %s after it, or delete this one", endMarker)
	}
	return File{content[:start], content[start:end], content[end:]}, nil
}

// Holds reports whether the block is text, whatever line ends an editor gave it.
func (f File) Holds(text string) bool {
	return strings.TrimSpace(string(textfile.Clean(f.block))) == strings.TrimSpace(text)
}

// HasBlock reports whether any version of our block is there.
func (f File) HasBlock() bool { return f.block != nil }

// HasUserText reports whether the file holds more than our block.
func (f File) HasUserText() bool { return len(bytes.TrimSpace(textfile.Clean(f.Without()))) > 0 }

// With returns the content with text as our block.
func (f File) With(text string) []byte {
	if f.Holds(text) {
		return slices.Concat(f.before, f.block, f.after)
	}
	gap := ""
	if !f.HasBlock() && f.HasUserText() {
		gap = textfile.Newline(f.before)
		if !bytes.HasSuffix(f.before, []byte("\n")) {
			gap += gap
		}
	}
	return slices.Concat(f.before, []byte(gap+text), f.after)
}

// Without returns the content with our block, and the blank line that set it off, taken out.
func (f File) Without() []byte {
	before, newline := f.before, textfile.Newline(f.before)
	if f.HasBlock() && bytes.HasSuffix(before, []byte(newline+newline)) {
		before = before[:len(before)-len(newline)]
	}
	return slices.Concat(before, f.after)
}
