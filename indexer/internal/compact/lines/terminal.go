package lines

import "bytes"

const escape = 0x1b

// AsSeen returns a line as a terminal would leave it: with no colours, and only the last state of a progress bar.
// A state that reports trouble is not lost under the next.
func AsSeen(line []byte) []byte {
	if line = WithoutEscapes(line); bytes.IndexByte(line, '\r') < 0 {
		return line
	}
	states := bytes.Split(bytes.TrimRight(line, "\r"), []byte("\r"))
	var kept [][]byte
	for i, state := range states {
		if i == len(states)-1 || IsTrouble(state) {
			kept = append(kept, state)
		}
	}
	return bytes.Join(kept, []byte(" "))
}

// WithoutEscapes drops colours, links and cursor moves.
func WithoutEscapes(line []byte) []byte {
	if bytes.IndexByte(line, escape) < 0 {
		return line
	}
	plain := make([]byte, 0, len(line))
	for i := 0; i < len(line); i++ {
		if line[i] != escape || i+1 == len(line) {
			plain = append(plain, line[i])
			continue
		}
		switch rest := line[i+2:]; line[i+1] {
		case '[': // parameters, then a letter
			i += 2 + max(bytes.IndexFunc(rest, func(c rune) bool { return c >= '@' }), 0)
		case ']': // a title or a link, up to a bell or the next escape
			end := bytes.IndexAny(rest, "\a\x1b")
			if i += 2 + end; end >= 0 && rest[end] == escape {
				i++
			}
		case '(':
			i += 2
		default:
			i++
		}
	}
	return plain
}
