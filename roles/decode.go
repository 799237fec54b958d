package roles

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"rolekit/internal/suggest"
	"rolekit/internal/textfile"
	"rolekit/internal/tomlspan"
)

// positions maps each key to where it is written.
type positions map[string]place

type place struct {
	textfile.Position
	order int // of the key's first appearance, base roles first
}

// foldKey spells a key so that case and the choice of - or _ do not matter.
func foldKey(key ...string) string {
	return strings.ToLower(strings.ReplaceAll(strings.Join(key, "\x00"), "-", "_"))
}

func (p positions) find(key ...string) place {
	for ; len(key) > 0; key = key[:len(key)-1] {
		if found, ok := p[foldKey(key...)]; ok {
			return found
		}
	}
	return place{}
}

// overlay adds the positions of a file that is laid over the ones before it.
func (p positions) overlay(top positions) {
	base := len(p)
	for key, found := range top {
		found.order += base
		if earlier, ok := p[key]; ok {
			found.order = earlier.order
		}
		p[key] = found
	}
}

// document is one TOML file. It decodes on top of a struct's present content,
// which is how a role extends another, and names a place for every mistake.
type document struct {
	file      string
	values    map[string]any
	positions positions
}

func parseDocument(file string, text []byte) (*document, error) {
	parsed, err := tomlspan.Parse(file, text)
	if err != nil {
		return nil, err
	}
	doc := &document{file: file, values: parsed.Values, positions: positions{}}
	line, lineStart := 0, 0 // spans come in order, so lines are counted once
	tomlspan.Walk(parsed.Spans, func(span tomlspan.Span) {
		for i, start := range span.KeyStarts {
			key := foldKey(span.Path[:len(span.Scope())+i+1]...)
			if _, seen := doc.positions[key]; seen {
				continue
			}
			position := textfile.PositionAt(file, text[lineStart:], start-lineStart)
			line += position.Line - 1
			lineStart += strings.LastIndexByte(string(text[lineStart:start]), '\n') + 1
			position.Line = line + 1
			doc.positions[key] = place{position, len(doc.positions)}
		}
	})
	return doc, doc.checkSchema()
}

// checkSchema comes before any other check: a newer file's keys are not mistakes.
func (d *document) checkSchema() error {
	switch version := lookup(d.values, "schema"); version {
	case int64(schema):
		return nil
	case nil:
		return d.at().Errorf("the key \"schema\" is missing; start the file with `schema = %d`", schema)
	default:
		if number, ok := version.(int64); ok && number > schema {
			return d.at("schema").Errorf("schema %d is newer than this rolekit, which reads %d; upgrade rolekit", number, schema)
		}
		return d.at("schema").Errorf("unknown schema %#v; write `schema = %d`", version, schema)
	}
}

func lookup(table map[string]any, key string) any {
	for written, value := range table {
		if foldKey(written) == key {
			return value
		}
	}
	return nil
}

func (d *document) at(key ...string) textfile.Position {
	if found := d.positions.find(key...); found.File != "" {
		return found.Position
	}
	return textfile.Position{File: d.file, Line: 1, Column: 1}
}

func (d *document) decode(value any, into reflect.Value, key []string) error {
	given := reflect.ValueOf(value)
	table, isTable := value.(map[string]any)
	switch kind := into.Kind(); {
	case kind == reflect.Pointer:
		next := reflect.New(into.Type().Elem())
		if !into.IsNil() {
			next.Elem().Set(into.Elem())
		}
		into.Set(next)
		return d.decode(value, next.Elem(), key)
	case kind == reflect.Struct && isTable:
		return d.decodeStruct(table, into, key)
	case kind == reflect.Map && isTable:
		return d.decodeMap(table, into, key)
	case kind == reflect.Slice && given.Kind() == reflect.Slice:
		into.Set(reflect.MakeSlice(into.Type(), given.Len(), given.Len()))
		for i := range given.Len() {
			if err := d.decode(given.Index(i).Interface(), into.Index(i), key); err != nil {
				return err
			}
		}
		return nil
	case kind == reflect.String && strings.ContainsRune(fmt.Sprint(value), 0):
		return d.at(key...).Errorf("%s holds a NUL character; remove it", toml.Key(key))
	case kind == given.Kind() && !isTable, kind == reflect.Int && given.Kind() == reflect.Int64:
		if given.CanConvert(into.Type()) {
			into.Set(given.Convert(into.Type()))
			return nil
		}
	}
	return d.at(key...).Errorf("%s takes %s, not %s", toml.Key(key), describe(into.Kind()), show(value))
}

func (d *document) decodeStruct(table map[string]any, into reflect.Value, key []string) error {
	fields := map[string]reflect.StructField{}
	for field := range into.Type().Fields() {
		if name := field.Tag.Get("toml"); name != "" && name != "-" {
			fields[name] = field
		}
	}
	var problems []error
	seen := map[string]bool{}
	for _, name := range d.inOrder(table, key) {
		inner := append(slices.Clone(key), name)
		field, known := fields[foldKey(name)]
		switch {
		case !known:
			problems = append(problems, d.at(inner...).Errorf("unknown key %q%s%s", name, within(key), suggest.Hint(name, slices.Collect(maps.Keys(fields)))))
		case seen[field.Name]:
			problems = append(problems, d.at(inner...).Errorf("%q is given twice%s, in two spellings; keep one", name, within(key)))
		default:
			seen[field.Name] = true
			problems = append(problems, d.decodeField(table[name], into.FieldByIndex(field.Index), field.Tag, inner))
		}
	}
	return errors.Join(problems...)
}

func (d *document) decodeField(value any, into reflect.Value, tag reflect.StructTag, key []string) error {
	inherited := reflect.ValueOf(into.Interface())
	if err := d.decode(value, into, key); err != nil {
		return err
	}
	if tag.Get("fold") == "lower" {
		for _, item := range into.Seq2() {
			item.SetString(strings.ToLower(strings.TrimSpace(item.String())))
		}
	}
	if tag.Get("merge") == "append" {
		into.Set(reflect.AppendSlice(inherited.Slice3(0, inherited.Len(), inherited.Len()), into))
	}
	return nil
}

func (d *document) decodeMap(table map[string]any, into reflect.Value, key []string) error {
	merged := reflect.MakeMap(into.Type()) // a copy, so that the base role stays as it is
	for name, item := range into.Seq2() {
		merged.SetMapIndex(name, item)
	}
	into.Set(merged)
	var problems []error
	for _, name := range d.inOrder(table, key) {
		index, item := reflect.ValueOf(name).Convert(into.Type().Key()), reflect.New(into.Type().Elem()).Elem()
		if inherited := merged.MapIndex(index); inherited.IsValid() {
			item.Set(inherited)
		}
		problems = append(problems, d.decode(table[name], item, append(slices.Clone(key), name)))
		merged.SetMapIndex(index, item)
	}
	return errors.Join(problems...)
}

func (d *document) inOrder(table map[string]any, key []string) []string {
	names := slices.Sorted(maps.Keys(table))
	order := func(name string) int { return d.positions.find(append(slices.Clone(key), name)...).order }
	slices.SortStableFunc(names, func(a, b string) int { return order(a) - order(b) })
	return names
}

func within(key []string) string {
	if len(key) == 0 {
		return ""
	}
	return fmt.Sprintf(" in [%s]", toml.Key(key))
}

func describe(kind reflect.Kind) string {
	switch kind {
	case reflect.String:
		return "a string in quotes"
	case reflect.Bool:
		return "true or false"
	case reflect.Int:
		return "a whole number"
	case reflect.Slice:
		return "a list in [brackets]"
	default:
		return "a table"
	}
}

func show(value any) string {
	switch value.(type) {
	case string:
		return fmt.Sprintf("the string %.40q", value)
	case map[string]any:
		return "a table"
	case []any, []map[string]any:
		return "a list"
	}
	return fmt.Sprint(value)
}
