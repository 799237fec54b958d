package configedit

import (
	"bytes"
	"encoding/json"
	"strings"
)

// maxJSONDepth bounds recursion. Real configs stay under 20.
const maxJSONDepth = 1000

// scanner validates JSON with comments, and finds an object's members. It builds
// no tree: ~/.claude.json reaches tens of megabytes, and is read at every launch.
type scanner struct {
	text           []byte
	at             int
	trailingCommas bool
	firstComment   int // one past its offset; 0 if there is none
	problem        string
}

type jsonObject struct {
	open, close int
	members     []jsonMember
}

type jsonMember struct {
	key                    string
	start, valueStart, end int
	comma                  int // the offset of the comma after it; 0 if there is none
}

func (s *scanner) fail(problem string) bool {
	if s.at >= len(s.text) {
		problem = "the file ends early"
	}
	if s.problem == "" {
		s.problem = problem
	}
	return false
}

// peek skips white space and comments, and returns the next byte, or 0 at the end.
func (s *scanner) peek() byte {
	for s.at < len(s.text) {
		switch c := s.text[s.at]; c {
		case ' ', '\t', '\n', '\r':
			s.at++
		case '/':
			if !s.comment() {
				return c
			}
		default:
			return c
		}
	}
	return 0
}

func (s *scanner) comment() bool {
	rest, length := s.text[s.at:], 0
	if bytes.HasPrefix(rest, []byte("//")) {
		if length = bytes.IndexByte(rest, '\n'); length < 0 {
			length = len(rest)
		}
	} else if bytes.HasPrefix(rest, []byte("/*")) {
		if end := bytes.Index(rest[2:], []byte("*/")); end >= 0 {
			length = end + len("/**/")
		}
	}
	if length > 0 && s.firstComment == 0 {
		s.firstComment = s.at + 1
	}
	s.at += length
	return length > 0
}

func (s *scanner) value(depth int) bool {
	switch c := s.peek(); {
	case c == '"':
		return s.string()
	case depth > maxJSONDepth:
		return s.fail("nested more than 1000 deep")
	case c == '{':
		return s.object(depth, nil)
	case c == '[':
		return s.items(']', func() bool { return s.value(depth + 1) }, nil)
	}
	end := s.at
	for end < len(s.text) && strings.IndexByte(",]} \t\r\n/", s.text[end]) < 0 {
		end++
	}
	if !isLiteral(s.text[s.at:end]) {
		return s.fail("a value should start here")
	}
	s.at = end
	return true
}

func isLiteral(word []byte) bool {
	if string(word) == "true" || string(word) == "false" || string(word) == "null" {
		return true
	}
	return len(word) > 0 && (word[0] == '-' || '0' <= word[0] && word[0] <= '9') && json.Valid(word)
}

func (s *scanner) string() bool {
	text := s.text
	for at := s.at + 1; at < len(text); at++ {
		switch c := text[at]; {
		case c == '"':
			s.at = at + 1
			return true
		case c < ' ':
			s.at = at
			return s.fail("the string is not closed before this line break or control character")
		case c == '\\' && at+1 < len(text):
			at++
			isUnicode := text[at] == 'u' && at+4 < len(text) && len(bytes.Trim(text[at+1:at+5], "0123456789abcdefABCDEF")) == 0
			if !isUnicode && strings.IndexByte(`"\/bfnrt`, text[at]) < 0 {
				s.at = at - 1
				return s.fail(`this backslash starts no escape; write \\`)
			}
		}
	}
	s.at = len(text)
	return s.fail("")
}

// items scans from an opening bracket to the closing one.
func (s *scanner) items(closing byte, item func() bool, sawComma func(at int)) bool {
	s.at++
	for s.peek() != closing {
		if !item() {
			return false
		}
		if s.peek() == closing {
			break
		}
		if s.peek() != ',' {
			return s.fail("a comma or " + string(closing) + " should come here")
		}
		comma := s.at
		if s.at++; sawComma != nil {
			sawComma(comma)
		}
		if s.peek() == closing && !s.trailingCommas {
			s.at = comma
			return s.fail("this comma has nothing after it")
		}
	}
	s.at++
	return true
}

// object scans an object, and describes it in found unless that is nil.
func (s *scanner) object(depth int, found *jsonObject) bool {
	var sawComma func(int)
	if found != nil {
		found.open = s.at
		sawComma = func(at int) { found.members[len(found.members)-1].comma = at }
		defer func() { found.close = s.at - 1 }()
	}
	return s.items('}', func() bool {
		start := s.at
		if s.peek() != '"' {
			return s.fail("a key in double quotes should start here")
		}
		if !s.string() {
			return false
		}
		keyEnd := s.at
		if s.peek() != ':' {
			return s.fail("a colon should come here")
		}
		s.at++
		s.peek()
		valueStart := s.at
		if !s.value(depth + 1) {
			return false
		}
		if found != nil {
			found.members = append(found.members, jsonMember{key: unquote(s.text[start:keyEnd]), start: start, valueStart: valueStart, end: s.at})
		}
		return true
	}, sawComma)
}

// array describes one that was scanned already.
func (s *scanner) array(found *jsonObject) {
	found.open = s.at
	s.items(']', func() bool {
		start := s.at
		isValid := s.value(0)
		found.members = append(found.members, jsonMember{key: Index(len(found.members)), start: start, valueStart: start, end: s.at})
		return isValid
	}, func(at int) { found.members[len(found.members)-1].comma = at })
	found.close = s.at - 1
}

// unquote reads a string that was scanned already.
func unquote(literal []byte) (text string) {
	if !bytes.ContainsRune(literal, '\\') {
		return string(literal[1 : len(literal)-1])
	}
	_ = json.Unmarshal(literal, &text)
	return text
}
