package configedit

import (
	"bytes"
	"slices"
	"strings"

	"rolekit/internal/quote"
	"rolekit/internal/textfile"
)

const whiteSpace = " \t\r\n"

type jsonDocument struct {
	source
	dialect      Dialect
	root         *jsonObject // nil in a file with no value yet
	firstComment int
}

func (d *jsonDocument) scanAt(offset int) *scanner {
	return &scanner{text: d.text, at: offset, trailingCommas: d.dialect == JSONC}
}

func (d *jsonDocument) parse() error {
	s := d.scanAt(0)
	if d.root = nil; s.peek() == '{' {
		d.root = &jsonObject{}
		s.object(0, d.root)
	}
	if s.problem == "" {
		if s.peek(); s.at < len(d.text) {
			s.fail("the file should hold one object in {braces}, and nothing else")
		}
	}
	if d.firstComment = s.firstComment; s.problem != "" {
		return d.position(s.at).Errorf("not valid JSON: %s", s.problem)
	}
	return nil
}

func (d *jsonDocument) Warning() error {
	if d.dialect == JSON && d.firstComment > 0 {
		return d.position(d.firstComment - 1).Errorf("the runtime reads no comments in this file; remove this one")
	}
	return nil
}

// descend follows a path as far as it exists. It returns the innermost object
// reached, the rest of the path, and that object's member for rest[0], if any.
func (d *jsonDocument) descend(path []string) (parent *jsonObject, rest []string, member int) {
	for parent = d.root; parent != nil; path = path[1:] {
		member = -1
		for i, candidate := range parent.members {
			if candidate.key == path[0] {
				member = i
			}
		}
		if member < 0 || len(path) == 1 || d.text[parent.members[member].valueStart] != opening(path[1]) {
			return parent, path, member
		}
		parent = d.objectAt(parent.members[member].valueStart)
	}
	return nil, path, -1
}

func opening(key string) byte {
	if isIndex(key) {
		return '['
	}
	return '{'
}

// objectAt takes an array for an object whose keys are each an Index.
func (d *jsonDocument) objectAt(offset int) *jsonObject {
	object := &jsonObject{}
	if d.text[offset] == '[' {
		d.scanAt(offset).array(object)
	} else {
		d.scanAt(offset).object(0, object)
	}
	return object
}

func (d *jsonDocument) Get(path ...string) Value {
	if len(path) == 0 {
		if d.root == nil {
			return Object{}
		}
		return d.read(d.root.open)
	}
	if parent, rest, i := d.descend(path); i >= 0 && len(rest) == 1 {
		return d.read(parent.members[i].valueStart)
	}
	return nil
}

func (d *jsonDocument) At(path ...string) textfile.Position {
	if parent, _, i := d.descend(path); i >= 0 {
		return d.position(parent.members[i].start)
	}
	return d.position(0)
}

func (d *jsonDocument) read(offset int) Value {
	s := d.scanAt(offset)
	switch d.text[offset] {
	case '"':
		s.string()
		return String(unquote(d.text[offset:s.at]))
	case 't', 'f':
		return Bool(d.text[offset] == 't')
	case 'n':
		return Null{}
	case '{':
		object := Object{}
		for _, member := range d.objectAt(offset).members {
			object = append(object, Field{member.key, d.read(member.valueStart)})
		}
		return object
	case '[':
		list, array := List{}, Array{}
		for _, member := range d.objectAt(offset).members {
			item := d.read(member.valueStart)
			if text, isString := item.(String); isString {
				list = append(list, string(text))
			}
			array = append(array, item)
		}
		if len(list) == len(array) {
			return list
		}
		return array
	}
	return Other{}
}

func (d *jsonDocument) Set(value Value, path ...string) error {
	if d.root == nil {
		if len(d.text) > 0 && !bytes.HasSuffix(d.text, []byte("\n")) {
			d.splice(len(d.text), len(d.text), d.newline)
		}
		d.splice(len(d.text), len(d.text), "{}"+d.newline)
		if err := d.parse(); err != nil {
			return err
		}
	}
	parent, rest, i := d.descend(path)
	if value = nest(value, rest[1:]); i < 0 {
		d.insert(parent, rest[0], value)
	} else {
		member := parent.members[i]
		d.splice(member.valueStart, member.end, d.format(value, d.indentAt(member.start), d.isSpread(parent)))
	}
	return d.parse()
}

// isSpread reports whether an object's members go on lines of their own.
func (d *jsonDocument) isSpread(object *jsonObject) bool {
	if len(object.members) == 0 {
		return object.open == d.root.open || d.isSpread(d.root) || bytes.ContainsRune(d.text[object.open:object.close], '\n')
	}
	last := object.members[len(object.members)-1]
	return bytes.ContainsRune(d.text[object.open:object.members[0].start], '\n') || bytes.ContainsRune(d.text[last.end:object.close], '\n')
}

// indentStep returns one level of the file's own indentation.
func (d *jsonDocument) indentStep() string {
	if len(d.root.members) > 0 && d.indentAt(d.root.members[0].start) != "" {
		return d.indentAt(d.root.members[0].start)
	}
	return "  "
}

// insert adds a last member, after any comments.
func (d *jsonDocument) insert(object *jsonObject, key string, value Value) {
	spread, outer := d.isSpread(object), d.indentAt(object.open)
	indent, before, after := outer+d.indentStep(), "", ""
	at := d.skipBack(object.close, whiteSpace)
	var last jsonMember
	if len(object.members) > 0 {
		last, before = object.members[len(object.members)-1], " "
		if d.lineStart(last.start) > object.open {
			indent = d.indentAt(last.start)
		}
	}
	if spread {
		before = d.newline + indent
	}
	if last.comma > 0 {
		after = ","
	} else if spread && last.end == 0 && !bytes.ContainsRune(d.text[at:object.close], '\n') {
		after = d.newline + outer
	}
	d.splice(at, at, before+label(key)+d.format(value, indent, spread)+after)
	if last.end > 0 && last.comma == 0 {
		d.splice(last.end, last.end, ",")
	}
}

func label(key string) string {
	if isIndex(key) {
		return ""
	}
	return quote.String(key) + ": "
}

func (d *jsonDocument) format(value Value, indent string, spread bool) string {
	inner, open, closing := indent+d.indentStep(), "{", "}"
	var members []string
	switch value := value.(type) {
	case Object:
		for _, field := range value {
			members = append(members, label(field.Key)+d.format(field.Value, inner, spread))
		}
	case Array:
		open, closing = "[", "]"
		for _, item := range value {
			members = append(members, d.format(item, inner, spread))
		}
	default:
		return formatLeaf(value)
	}
	if !spread || len(members) == 0 {
		return open + strings.Join(members, ", ") + closing
	}
	return open + d.newline + inner + strings.Join(members, ","+d.newline+inner) + d.newline + indent + closing
}

func (d *jsonDocument) Delete(path ...string) error {
	for { // until no duplicate is left
		parent, rest, i := d.descend(path)
		if i < 0 || len(rest) > 1 {
			return nil
		}
		d.remove(parent, i)
		if err := d.parse(); err != nil || isIndex(rest[0]) {
			return err
		}
	}
}

// remove undoes insert. Comments around the member stay.
func (d *jsonDocument) remove(object *jsonObject, i int) {
	member, length := object.members[i], len(d.text)
	if member.comma > 0 {
		d.splice(member.comma, member.comma+1, "")
	}
	start, end := d.skipBack(member.start, whiteSpace), member.end
	next := d.skipOn(end, " \t")
	endsLine := d.text[next] == '\r' || d.text[next] == '\n'
	// The line break before the member may be what ends a comment.
	if start == member.start || !endsLine && bytes.ContainsRune(d.text[start:member.start], '\n') && bytes.Contains(d.text[d.lineStart(start):start], []byte("//")) {
		start, end = member.start, next
	}
	d.splice(start, end, "")
	if i > 0 && member.comma == 0 {
		comma := object.members[i-1].comma
		d.splice(comma, comma+1, "")
	}
	closing := object.close - (length - len(d.text))
	if !slices.ContainsFunc(d.text[object.open+1:closing], func(c byte) bool { return c > ' ' }) {
		d.splice(object.open+1, closing, "")
	}
}
