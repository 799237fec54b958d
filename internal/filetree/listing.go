package filetree

import (
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
)

const listingHeader = "rolekit-files 1\n"

// Listing returns the tree as text: a line for each file, with kind, mode, uid,
// gid, size, SHA-256, path and link target between tabs. Equal trees have equal listings.
func (t Tree) Listing() []byte { return t.list(false) }

func (t Tree) list(withOffsets bool) []byte {
	const fixedPart = 110 // of a line, with room to spare
	size := len(listingHeader)
	for name, file := range t {
		size += fixedPart + len(name) + len(file.Link)
	}
	out := append(make([]byte, 0, size), listingHeader...)
	for _, name := range t.Paths() {
		file := t[name]
		out = append(out, byte(file.Kind), '\t')
		out = append(strconv.AppendUint(out, uint64(file.Mode), 8), '\t')
		for _, number := range [...]int64{int64(file.UID), int64(file.GID), file.Size} {
			out = append(strconv.AppendInt(out, number, 10), '\t')
		}
		out = append(append(out, file.SHA256...), '\t')
		out = append(appendQuoted(out, name), '\t')
		out = appendQuoted(out, file.Link)
		if withOffsets {
			out = strconv.AppendInt(append(out, '\t'), file.offset, 10)
		}
		out = append(out, '\n')
	}
	return out
}

// appendQuoted is strconv.AppendQuoteToASCII, with a short cut for the usual path.
func appendQuoted(out []byte, text string) []byte {
	for i := range len(text) {
		if c := text[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			return strconv.AppendQuoteToASCII(out, text)
		}
	}
	return append(append(append(out, '"'), text...), '"')
}

// ParseListing reads a listing. The files have no content.
func ParseListing(listing []byte) (Tree, error) { return parseListing(string(listing), "") }

func parseListing(listing, store string) (Tree, error) {
	body, ok := strings.CutPrefix(listing, listingHeader)
	if !ok {
		return nil, errors.New("not a file listing that this rolekit reads")
	}
	tree := make(Tree, strings.Count(body, "\n"))
	for line := range strings.Lines(body) {
		rest, valid := strings.TrimSuffix(line, "\n"), true
		field := func() (text string) {
			text, rest, _ = strings.Cut(rest, "\t")
			return text
		}
		number := func(base int) int64 {
			value, err := strconv.ParseInt(field(), base, 64)
			valid = valid && err == nil
			return value
		}
		quoted := func() string {
			text, err := strconv.Unquote(field())
			valid = valid && err == nil
			return text
		}
		file := File{Kind: Kind(line[0]), store: store}
		field()
		file.Mode, file.UID, file.GID, file.Size = uint32(number(8)), int(number(10)), int(number(10)), number(10)
		file.SHA256 = field()
		name := quoted()
		file.Link = quoted()
		if store != "" {
			file.offset = number(10)
		}
		if !valid || !fs.ValidPath(strings.ToValidUTF8(name, "?")) {
			return nil, fmt.Errorf("the file listing is damaged at %.60q", line)
		}
		tree[name] = file
	}
	return tree, nil
}
