package configedit

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"rolekit/internal/quote"
	"rolekit/internal/textfile"
	"rolekit/internal/tomlspan"
)

type tomlDocument struct {
	source
	parsed *tomlspan.Document
}

func (d *tomlDocument) parse() (err error) {
	d.parsed, err = tomlspan.Parse(d.name, d.text)
	return err
}

func (d *tomlDocument) Warning() error { return nil }

func (d *tomlDocument) Get(path ...string) Value {
	var value any = d.parsed.Values
	for _, key := range path {
		table, _ := value.(map[string]any)
		if value = table[key]; value == nil {
			return nil
		}
	}
	return fromTOML(value)
}

func fromTOML(value any) Value {
	switch value := value.(type) {
	case string:
		return String(value)
	case bool:
		return Bool(value)
	case []any:
		list := List{}
		for _, item := range value {
			text, ok := item.(string)
			if !ok {
				return Other{}
			}
			list = append(list, text)
		}
		return list
	case map[string]any:
		object := Object{}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			object = append(object, Field{key, fromTOML(value[key])})
		}
		return object
	}
	return Other{}
}

func hasPrefix(path, prefix []string) bool {
	return len(path) >= len(prefix) && slices.Equal(path[:len(prefix)], prefix)
}

// last returns the last span that matches, inline members included.
func (d *tomlDocument) last(matches func(tomlspan.Span) bool) (found tomlspan.Span, ok bool) {
	tomlspan.Walk(d.parsed.Spans, func(span tomlspan.Span) {
		if matches(span) {
			found, ok = span, true
		}
	})
	return found, ok
}

func (d *tomlDocument) At(path ...string) textfile.Position {
	span, _ := d.last(func(s tomlspan.Span) bool { return hasPrefix(s.Path, path) })
	return d.position(span.Start)
}

// Set writes the value in the style of its neighbours, since TOML lets no table be defined in two ways.
func (d *tomlDocument) Set(value Value, path ...string) error {
	holder, isHeld := d.last(func(s tomlspan.Span) bool { return !s.IsHeader && hasPrefix(path, s.Path) })
	switch {
	case isHeld && (len(holder.Path) == len(path) || !holder.IsInline):
		d.splice(holder.ValueStart, holder.End, formatTOML(nest(value, path[len(holder.Path):])))
	case d.Get(path...) != nil: // a table of several lines
		if err := d.Delete(path...); err != nil {
			return err
		}
		return d.Set(value, path...)
	case isHeld:
		d.addInline(holder, assignment(path[len(holder.Path):], value))
	default:
		d.addLine(value, path)
	}
	if err := d.parse(); err != nil {
		return err
	}
	if !Equal(d.Get(path...), value) {
		return d.At(path...).Errorf("%s is written in a form that rolekit cannot edit; make it a plain table", quote.TOMLKey(path...))
	}
	return nil
}

func (d *tomlDocument) addInline(table tomlspan.Span, member string) {
	if len(table.Members) > 0 {
		end := table.Members[len(table.Members)-1].End
		d.splice(end, end, ", "+member)
	} else {
		d.splice(table.ValueStart+1, table.ValueStart+1, member)
	}
}

func (d *tomlDocument) addLine(value Value, path []string) {
	parent := path[:len(path)-1]
	object, isTable := value.(Object)
	// A key goes after the last one of its table, be that a section or dotted keys.
	sibling, hasSibling := d.last(func(s tomlspan.Span) bool {
		if s.IsHeader {
			return slices.Equal(s.Path, parent)
		}
		return len(s.Path) > len(parent) && hasPrefix(s.Path, parent) && len(s.Scope()) <= len(parent)
	})
	switch {
	case isTable && len(path) <= 2:
		d.addSection(path, object)
	case hasSibling:
		scope := sibling.Scope()
		if sibling.IsHeader {
			scope = sibling.Path
		}
		sibling, _ = d.last(func(s tomlspan.Span) bool {
			return s.Start <= sibling.Start && s.End >= sibling.End && d.isStatement(s)
		})
		end := d.lineEnd(sibling.End)
		d.splice(end, end, d.newline+d.indentAt(sibling.Start)+assignment(path[len(scope):], value))
	case len(parent) == 0:
		d.splice(0, 0, assignment(path, value)+d.newline)
	default:
		d.addSection(parent, Object{{path[len(path)-1], value}})
	}
}

func (d *tomlDocument) isStatement(span tomlspan.Span) bool {
	return slices.ContainsFunc(d.parsed.Spans, func(s tomlspan.Span) bool { return s.Start == span.Start })
}

// addSection appends to the file. One that lacked a final line end still does, so that Delete can undo this.
func (d *tomlDocument) addSection(path []string, object Object) {
	lines := []string{"[" + quote.TOMLKey(path...) + "]"}
	for _, field := range object {
		lines = append(lines, assignment([]string{field.Key}, field.Value))
	}
	section := strings.Join(lines, d.newline)
	switch {
	case len(d.text) == 0:
		section += d.newline
	case bytes.HasSuffix(d.text, []byte("\n")):
		section = d.newline + section + d.newline
	default:
		section = d.newline + d.newline + section
	}
	d.splice(len(d.text), len(d.text), section)
}

// lineEnd returns where the line of offset ends, before its line break.
func (d *tomlDocument) lineEnd(offset int) int {
	if i := bytes.IndexAny(d.text[offset:], "\r\n"); i >= 0 {
		return offset + i
	}
	return len(d.text)
}

func assignment(key []string, value Value) string {
	return quote.TOMLKey(key...) + " = " + formatTOML(value)
}

func formatTOML(value Value) string {
	object, isObject := value.(Object)
	if !isObject {
		return formatLeaf(value)
	}
	members := make([]string, len(object))
	for i, field := range object {
		members[i] = assignment([]string{field.Key}, field.Value)
	}
	return "{ " + strings.Join(members, ", ") + " }"
}

// Delete removes every line and inline member that defines part of the value. Comments on lines of their own stay.
func (d *tomlDocument) Delete(path ...string) error {
	for {
		span, ok := d.last(func(s tomlspan.Span) bool {
			return hasPrefix(s.Path, path) && (len(s.Scope()) < len(path) || d.isStatement(s))
		})
		if !ok {
			return nil
		}
		if d.isStatement(span) {
			d.removeLine(span)
		} else {
			d.removeInline(span)
		}
		if err := d.parse(); err != nil {
			return err
		}
	}
}

func (d *tomlDocument) removeLine(span tomlspan.Span) {
	start, end := d.lineStart(span.Start), d.lineEnd(span.End)
	if start == 0 {
		d.splice(0, min(d.skipOn(end, "\r")+1, len(d.text)), "")
		return
	}
	start = d.skipBack(start-1, "\r")
	if span.IsHeader && start > 0 && d.text[start-1] == '\n' { // the blank line that set the section off
		start = d.skipBack(start-1, "\r")
	}
	d.splice(start, end, "")
}

func (d *tomlDocument) removeInline(member tomlspan.Span) {
	start, end := member.Start, member.End
	before, after := d.skipBack(start, " \t"), d.skipTrivia(end)
	switch {
	case d.text[before-1] == ',':
		start = before - 1
	case d.text[after] == ',':
		d.splice(after, d.skipOn(after+1, " \t"), "")
	}
	d.splice(start, end, "")
}

// skipTrivia skips the white space and comments that TOML 1.1 allows in an inline table.
func (d *tomlDocument) skipTrivia(offset int) int {
	for offset = d.skipOn(offset, whiteSpace); d.text[offset] == '#'; {
		offset = d.skipOn(d.lineEnd(offset), whiteSpace)
	}
	return offset
}
