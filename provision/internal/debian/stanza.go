package debian

import (
	"bufio"
	"io"
	"strings"
)

// stanza is one paragraph of a control file, as written. An index has 70,000 of
// them and a resolution reads a few fields of a few hundred, so none is split up front.
type stanza string

// get returns a field's value, continuation lines included.
func (s stanza) get(name string) string {
	var value strings.Builder
	found := false
	for line := range strings.Lines(string(s)) {
		continues := line[0] == ' ' || line[0] == '\t'
		switch {
		case found && !continues:
			return strings.TrimSpace(value.String())
		case found:
			value.WriteString(line)
		case len(line) > len(name) && line[len(name)] == ':' && strings.EqualFold(line[:len(name)], name):
			found = true
			value.WriteString(line[len(name)+1:])
		}
	}
	return strings.TrimSpace(value.String())
}

// only returns the stanza with just the named fields, each cut to its first line.
func (s stanza) only(names ...string) stanza {
	var kept strings.Builder
	for line := range strings.Lines(string(s)) {
		for _, name := range names {
			if len(line) > len(name) && line[len(name)] == ':' && line[:len(name)] == name {
				kept.WriteString(line)
			}
		}
	}
	return stanza(kept.String())
}

func eachStanza(text io.Reader, visit func(stanza)) error {
	lines := bufio.NewScanner(text)
	lines.Buffer(nil, 4<<20)
	var current []byte
	flush := func() {
		if len(current) > 0 {
			visit(stanza(current))
			current = current[:0]
		}
	}
	for lines.Scan() {
		if line := lines.Bytes(); strings.TrimSpace(string(line)) == "" {
			flush()
		} else if line[0] != '#' {
			current = append(append(current, line...), '\n')
		}
	}
	flush()
	return lines.Err()
}
