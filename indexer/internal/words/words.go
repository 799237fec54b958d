// Package words splits code and prose into the words that people search for.
package words

import (
	"slices"
	"strings"
)

type class uint8

const (
	separator class = iota
	lower
	upper
	digit
)

func classOf(c byte) class {
	switch {
	case c-'a' < 26 || c >= 0x80:
		return lower
	case c-'A' < 26:
		return upper
	case c-'0' < 10:
		return digit
	}
	return separator
}

// Split returns the words of a text in lower case: parse, http and header for parseHTTPHeader or parse_http_header.
func Split(text string) []string { return strings.Fields(Spaced(text)) }

// Spaced is Split, with blanks between the words.
func Spaced(text string) string {
	spaced := make([]byte, 0, len(text)+len(text)/4)
	last := separator
	for i := range len(text) {
		c, this := text[i], classOf(text[i])
		startsWord := last == separator || this == upper && (last != upper || i+1 < len(text) && classOf(text[i+1]) == lower)
		if last = this; this == separator {
			continue
		}
		if startsWord && len(spaced) > 0 {
			spaced = append(spaced, ' ')
		}
		if this == upper {
			c |= 0x20
		}
		spaced = append(spaced, c)
	}
	return string(spaced)
}

// IsCommon knows the words of prose and of signatures that say nothing of a symbol.
func IsCommon(word string) bool {
	switch word {
	case "a", "an", "and", "are", "as", "at", "be", "by", "for", "from", "if", "in", "is", "it", "its", "of", "on", "or", "that", "the", "this", "to", "when", "which", "with",
		"const", "def", "export", "fn", "func", "function", "mut", "private", "pub", "public", "self", "static", "unsafe", "void":
		return true
	}
	return len(word) == 1
}

// Telling is Spaced without the common words, and without those that come twice.
func Telling(text string) string {
	var buffer [48]string
	kept := buffer[:0]
	for word := range strings.FieldsSeq(Spaced(text)) {
		if !IsCommon(word) && !slices.Contains(kept, word) {
			kept = append(kept, word)
		}
	}
	return strings.Join(kept, " ")
}
