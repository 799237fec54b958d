// Package configedit changes one value of a JSON or TOML file and no other byte.
package configedit

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"rolekit/internal/quote"
	"rolekit/internal/textfile"
)

// Dialect is a file's syntax.
type Dialect string

// The dialects. Comments are kept in all of them, even where the runtime would not read one.
const (
	JSON         Dialect = "json"
	JSONComments Dialect = "json-comments"
	JSONC        Dialect = "jsonc" // comments and trailing commas
	TOML         Dialect = "toml"
)

// Value is a String, Bool, Integer, List, Array, Object, Null or Other.
type Value interface{ isValue() }

// String is text.
type String string

// Bool is true or false.
type Bool bool

// Integer is written, and read back as Other.
type Integer int

// List is an array of strings.
type List []string

// Array is a JSON array that holds something else.
type Array []Value

// Index names an item of a JSON array in a path. Setting the one past the last appends it.
func Index(i int) string { return indexMark + strconv.Itoa(i) }

const indexMark = "\x00"

func isIndex(key string) bool { return strings.HasPrefix(key, indexMark) }

// Object is a table, in the order that it is written.
type Object []Field

// Null is JSON's null.
type Null struct{}

// Other is what rolekit never writes, and so never needs to read.
type Other struct{}

// Field is one member of an Object.
type Field struct {
	Key   string
	Value Value
}

func (String) isValue()  {}
func (Bool) isValue()    {}
func (Integer) isValue() {}
func (List) isValue()    {}
func (Array) isValue()   {}
func (Object) isValue()  {}
func (Null) isValue()    {}
func (Other) isValue()   {}

// Get returns the value of a key, or nil. Of duplicates the last counts.
func (o Object) Get(key string) Value {
	for _, field := range slices.Backward(o) {
		if field.Key == key {
			return field.Value
		}
	}
	return nil
}

// Equal compares values, in whatever order their objects are written.
func Equal(a, b Value) bool {
	switch a := a.(type) {
	case List:
		other, ok := b.(List)
		return ok && slices.Equal(a, other)
	case Array:
		other, ok := b.(Array)
		return ok && slices.EqualFunc(a, other, Equal)
	case Object:
		other, ok := b.(Object)
		return ok && len(a) == len(other) && !slices.ContainsFunc(a, func(f Field) bool { return !Equal(f.Value, other.Get(f.Key)) })
	}
	return a == b
}

// Document is a file being edited. After an error it must be dropped.
type Document interface {
	// Get returns the value at a path, or nil.
	Get(path ...string) Value
	// At returns where the value at a path is written.
	At(path ...string) textfile.Position
	// Set replaces or adds a value, adding the tables above it where they are missing.
	Set(value Value, path ...string) error
	// Delete removes a value, if it is there.
	Delete(path ...string) error
	// Bytes returns the file's content.
	Bytes() []byte
	// Warning says what in the file its runtime may not read, or returns nil.
	Warning() error
}

// Parse reads a file. An error names its line and column.
func Parse(name string, content []byte, dialect Dialect) (Document, error) {
	if textfile.IsUTF16(content) {
		return nil, textfile.Position{File: name, Line: 1, Column: 1}.Errorf("this is UTF-16; save the file as UTF-8")
	}
	text, hasBOM := bytes.CutPrefix(content, []byte(textfile.BOM))
	file := source{name: name, text: text, hasBOM: hasBOM, newline: textfile.Newline(text)}
	if dialect == TOML {
		document := &tomlDocument{source: file}
		return document, document.parse()
	}
	document := &jsonDocument{source: file, dialect: dialect}
	return document, document.parse()
}

// source is the text of a document.
type source struct {
	name    string
	text    []byte
	hasBOM  bool
	newline string
}

func (s *source) Bytes() []byte {
	if s.hasBOM {
		return append([]byte(textfile.BOM), s.text...)
	}
	return s.text
}

func (s *source) position(offset int) textfile.Position {
	return textfile.PositionAt(s.name, s.text, offset)
}

func (s *source) splice(start, end int, replacement string) {
	s.text = slices.Concat(s.text[:start], []byte(replacement), s.text[end:])
}

func (s *source) lineStart(offset int) int { return bytes.LastIndexByte(s.text[:offset], '\n') + 1 }

// indentAt returns the white space that starts the line of offset.
func (s *source) indentAt(offset int) string {
	line := s.text[s.lineStart(offset):offset]
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}

// skipBack returns the offset of the run of these characters that ends at offset.
func (s *source) skipBack(offset int, characters string) int {
	return len(bytes.TrimRight(s.text[:offset], characters))
}

// skipOn returns the offset after the run of these characters that starts at offset.
func (s *source) skipOn(offset int, characters string) int {
	return len(s.text) - len(bytes.TrimLeft(s.text[offset:], characters))
}

// nest wraps a value in one object or array for each key.
func nest(value Value, keys []string) Value {
	for _, key := range slices.Backward(keys) {
		if isIndex(key) {
			value = Array{value}
		} else {
			value = Object{{key, value}}
		}
	}
	return value
}

// formatLeaf writes what JSON and TOML spell alike.
func formatLeaf(value Value) string {
	switch value := value.(type) {
	case String:
		return quote.String(string(value))
	case Bool:
		return strconv.FormatBool(bool(value))
	case Integer:
		return strconv.Itoa(int(value))
	case List:
		return quote.List(value)
	}
	return "null"
}
